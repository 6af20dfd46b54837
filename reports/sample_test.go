package reports

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func render(t testing.TB, f *Fleet, format string) string {
	t.Helper()
	var out strings.Builder
	must(t, f.Write(&out, format, TableOptions{}))
	return out.String()
}

func saveAll(t testing.TB, reports ...*inventory.Report) (dir string) {
	dir = t.TempDir()
	for i, report := range reports {
		data, err := json.MarshalIndent(report, "", "  ")
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.json", i)), data, 0o600))
	}
	return dir
}

// migrated is the saved report on another machine, once its keys have been dealt with.
func migrated(t testing.TB, host, agent string) *inventory.Report {
	report, _ := version1(t)
	report.Host, report.Verdict, report.Gaps = host, inventory.Clean, []scan.Gap{}
	report.Keys = slices.DeleteFunc(report.Keys, func(row inventory.Row) bool { return row.Action == "" })
	for i := range report.Keys {
		row := &report.Keys[i]
		if row.Agent, row.Notes = agent, nil; row.Action == "keep" {
			row.Status, row.Count, row.Sightings = inventory.Expected, 1, filter(row.Sightings, false)[:1]
			continue
		}
		removed := report.Started.Add(-time.Hour)
		*row = inventory.Row{
			Fingerprint: row.Fingerprint, Name: row.Name, Kind: row.Kind, Agent: agent, Owner: row.Owner, Action: row.Action, Status: inventory.Gone,
			FirstSeen: removed.AddDate(0, 0, -7), Removed: removed, Revocation: "not-revoked",
			Runs: []inventory.Run{{ID: "20261225-195500-001", Command: "revoke", Time: removed, Result: "done", Operator: "root (uid 0)", Requester: "oncall", Approvers: []string{"security"}}},
		}
		if row.Action == "delete" {
			row.Revocation, row.Revoked = "revoked", removed.Add(time.Minute)
		}
	}
	return report
}

// sampleFleet has a machine with findings, three clean ones, a stale one and a missing one.
func sampleFleet(t testing.TB) *Fleet {
	dirty, _ := version1(t)
	stale := migrated(t, "agent-05", "bot")
	stale.Started = stale.Started.AddDate(0, 0, -3)
	dir := saveAll(t, dirty, migrated(t, "agent-02", "bot"), migrated(t, "agent-03", "support-bot"), migrated(t, "agent-04", "support-bot"), stale)
	f, err := Load([]string{dir}, LoadOptions{Hosts: strings.Fields("agent-01 agent-02 agent-03 agent-04 agent-05 agent-06"), MaxAge: 24 * time.Hour, Now: dirty.Started.Add(time.Hour)})
	must(t, err)
	return f
}

// largeFleet gives each machine 42 keys, of which a tenth are on all.
func largeFleet(t testing.TB, machines int) (dir string) {
	reports := make([]*inventory.Report, machines)
	for i := range reports {
		report, _ := version1(t)
		report.Host, report.Keys = fmt.Sprintf("agent-%04d", i), slices.Repeat(report.Keys, 6)
		for j := range report.Keys {
			report.Keys[j].Fingerprint, report.Keys[j].Claims = fmt.Sprintf("%08x%08x", j, i*min(j%10, 1)), report.Keys[j].AllClaims()
		}
		reports[i] = report
	}
	return saveAll(t, reports...)
}

// hostileFleet has text in every field that a machine, or an edit of its report, can fill.
func hostileFleet(t testing.TB, text string) *Fleet {
	var reports []*inventory.Report
	for i, age := range []time.Duration{time.Hour, 0, 0} {
		report := &inventory.Report{}
		fillWith(reflect.ValueOf(report).Elem(), text)
		report.Schema, report.Verdict, report.Started = inventory.Schema, inventory.Findings, report.Started.Add(-age)
		report.Keys = slices.Repeat(report.Keys, 2)
		report.Host += fmt.Sprint(i / 2)
		report.Keys[1].Fingerprint, report.Keys[1].Action = text+fmt.Sprint(i), "keep"
		reports = append(reports, report)
	}
	dir := saveAll(t, reports[1:]...)
	must(t, os.WriteFile(filepath.Join(dir, "x"+strings.NewReplacer("/", "", "\x00", "", "\xff", "").Replace(text[:min(len(text), 100)])+".json"), nil, 0o600))
	audit := &logaudit.Result{}
	fillWith(reflect.ValueOf(audit).Elem(), text)
	audit.Schema, audit.Verdict = logaudit.Schema, inventory.Findings
	f, err := Load([]string{dir, saveAudit(t, audit)}, LoadOptions{Since: []string{saveAll(t, reports[0])}, Now: reports[1].Started})
	must(t, err)
	return f
}

func fillWith(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(text)
	case reflect.Int:
		value.SetInt(1)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillWith(value.Elem(), text)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fillWith(value.Index(0), text)
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[time.Time]() {
			value.Set(reflect.ValueOf(time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)))
			return
		}
		for i := range value.NumField() {
			if value.Field(i).CanSet() { // no format can see the others
				fillWith(value.Field(i), text)
			}
		}
	}
}

// hostileTexts each try to be more than text in some format.
var hostileTexts = []string{
	`</script></td></template><img src=x onerror="document.title='run'"><script>document.title='run'</script><!--`,
	`" onmouseover="document.title='run'" x="`,
	"a\n# heading\n\n| x | y |\r\n\x1b[2J\u202e\u009b\u2028",
	"[link](http://example.test) ![i](x) <http://example.test> www.example.test a@example.test @team #12 :smile: $x$ **b** _i_ ~~s~~ &amp; {0}",
	"` `` ``` | \\| \\\\| \\", "`", "|", "\\", "1. x", "---", "- [ ] x", ", ;",
	"=1+1", " +1", "-1", "@SUM(A1)", "\t=1", `x;=1;"=1`, "＝1",
}
