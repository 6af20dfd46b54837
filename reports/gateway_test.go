package reports

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/inventory"
)

// failingAudit has an agent's tool that keeps failing.
func failingAudit(agent string) *logaudit.Result {
	now := time.Now()
	return &logaudit.Result{
		Schema: logaudit.Schema, Host: "gateway", Verdict: inventory.Findings, Started: now, From: now.Add(-24 * time.Hour), To: now, Gaps: []logaudit.Gap{}, Coverage: logaudit.Coverage{Lines: 5210},
		Findings: []logaudit.Finding{{Kind: logaudit.FailingTool, Agent: agent, Tool: "list_issues", Count: 7, Detail: "its last 7 calls failed"}},
		Calls:    []logaudit.Calls{{Requester: "dana", Agent: agent, Tool: "list_issues", Approver: "lee", Allowed: 12, Denied: 1, Failed: 7, Last: now}},
	}
}

func saveAudit(t testing.TB, audit *logaudit.Result) (file string) {
	data, err := json.Marshal(audit)
	must(t, err)
	file = filepath.Join(t.TempDir(), "audit.json")
	must(t, os.WriteFile(file, data, 0o600))
	return file
}

func TestAGatewayAuditAmongTheReports(t *testing.T) {
	clean := saveAll(t, keeper(t, 100, false))
	passing := func(a *logaudit.Result) { a.Verdict, a.Findings = inventory.Clean, []logaudit.Finding{} }
	for name, test := range map[string]struct {
		edit    func(*logaudit.Result)
		verdict inventory.Verdict
		want    string
	}{
		"a finding":              {func(*logaudit.Result) {}, inventory.Findings, "its last 7 calls failed"},
		"a finding called clean": {func(a *logaudit.Result) { a.Verdict = inventory.Clean }, inventory.Findings, "its last 7 calls failed"},
		"findings taken out":     {func(a *logaudit.Result) { a.Findings = []logaudit.Finding{} }, inventory.Findings, "what it lists does not"},
		"clean":                  {passing, inventory.Clean, ""},
		"a gap":                  {func(a *logaudit.Result) { passing(a); a.Gaps = []logaudit.Gap{{Reason: "the log is cut short"}} }, inventory.Incomplete, "the log is cut short"},
		"too old":                {func(a *logaudit.Result) { passing(a); a.Started = a.Started.AddDate(0, 0, -2) }, inventory.Incomplete, "is too old"},
		"no list of findings":    {func(a *logaudit.Result) { a.Findings = nil }, inventory.Incomplete, "a gateway audit lacks"},
		"a newer schema":         {func(a *logaudit.Result) { a.Schema += "0" }, inventory.Incomplete, "newer keysweep"},
	} {
		audit := failingAudit("bot")
		test.edit(audit)
		file := saveAudit(t, audit)
		f, err := Load([]string{clean, file}, LoadOptions{MaxAge: 24 * time.Hour})
		must(t, err)
		saved := filepath.Join(t.TempDir(), "merged.json")
		must(t, os.WriteFile(saved, []byte(render(t, f, "json")), 0o600))
		again, err := Load([]string{saved}, LoadOptions{})
		must(t, err)
		if f.Verdict() != test.verdict || again.Verdict() != test.verdict {
			t.Errorf("%s: the verdict is %s, and %s through a merged report, want %s", name, f.Verdict(), again.Verdict(), test.verdict)
		}
		for _, format := range []string{"table", "markdown", "csv", "sarif", "html"} {
			expectTexts(t, name+" in "+format, render(t, again, format), test.want)
		}
	}
}
