package cli

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/testkit/packtest"
	"github.com/keysweep/keysweep/inventory"
)

const appLog = "/home/agent/app.log"

func (m *machine) declareIssuer(url string) {
	m.Must(os.WriteFile(m.file("default-inventory.yaml"), fmt.Appendf(nil,
		"version: 1\nissuers: {github: {url: %q}}\nagents: [{name: bot, user: agent, %s, keys: [{name: GITHUB_TOKEN, action: delete}]}]", url, acceptRoot), 0o600))
}

// onlyInARotatedLog returns a machine on which a live key to delete has one packed copy left.
func onlyInARotatedLog(t *testing.T) (m *machine, server *issuertest.Server, key string) {
	m, server = newMachine(t, ""), issuertest.New("github")
	key = server.Issue().Value.Reveal()
	m.secrets = append(m.secrets, key)
	m.declareIssuer(m.Serve(server.ServeHTTP))
	m.Write(dotenv, "GITHUB_TOKEN="+key+"\n")
	m.Write(appLog+".1.gz", packtest.Gzip("using "+key))
	m.has(m.revokeNow(1), "incomplete: only packed copies are left", "rm -f -- "+appLog+".1.gz", "plan again with --at-issuer")
	return m, server, key
}

func TestARevokedKeyInAPackedCopyIsNoFinding(t *testing.T) {
	m, server, key := onlyInARotatedLog(t)
	m.has(m.run(1, "verify"), "pending", "remove the packed copies or revoke their keys")
	m.alerted("1 new")
	m.has(m.run(1, "scan", "--online"), "1 live")
	server.Kill(key)
	m.has(m.run(0, "scan", "--online"), "1 revoked", "1 dead")

	m.run(0, "verify", "--metrics", "keysweep.prom")
	m.alerted("0 new, 1 resolved, 0 open", "revoked at its issuer, and still here in packed copies; was pending: GITHUB_TOKEN")
	metrics, err := os.ReadFile(m.file("keysweep.prom"))
	m.Must(err)
	m.has(string(metrics), `keysweep_revoked_keys{sweep="usual"} 1`)
	m.has(m.run(0, "plan"), "There is nothing to remove.")
	for format, want := range map[string]string{
		"json": `"status": "revoked"`, "csv": ",revoked,", "markdown": "| yes | revoked<br>", "html": "revoked, with packed copies left", "sarif": `"results": []`,
	} {
		m.has(m.run(0, "verify", "--format", format), want)
	}

	pid := m.order(order{Args: []string{"holder"}, Env: []string{"ANY_NAME=" + key}})
	m.has(m.run(1, "verify"), "reappeared", fmt.Sprint("pid ", pid))
	m.alerted("1 new", "reappeared: GITHUB_TOKEN")
}

func TestARefusalByAnotherInstanceSettlesNothing(t *testing.T) {
	m, _, _ := onlyInARotatedLog(t)
	m.has(m.run(1, "scan", "--online"), "1 live")
	m.declareIssuer(m.Serve(issuertest.New("github").ServeHTTP))
	m.has(m.run(1, "scan", "--online"), "1 dead", "never seen to accept")
	m.has(m.run(1, "verify"), "pending")
}

func TestARevokedKeyThatIsAcceptedAgainIsAFinding(t *testing.T) {
	m, accepting, _ := onlyInARotatedLog(t)
	var answering atomic.Pointer[issuertest.Server]
	answering.Store(accepting)
	m.declareIssuer(m.Serve(func(w http.ResponseWriter, r *http.Request) { answering.Load().ServeHTTP(w, r) }))
	m.run(1, "scan", "--online")
	answering.Store(issuertest.New("github"))
	m.run(0, "scan", "--online")
	m.silent()
	answering.Store(accepting)
	m.has(m.run(1, "scan", "--online"), "reappeared", "1 live")
	m.has(m.run(1, "verify"), "reappeared")
}

func TestCompressingALogIsNeitherARecoveryNorNews(t *testing.T) {
	m, key := removed(t)
	m.Write(appLog, "using "+key+"\n")
	m.run(1, "verify")
	m.alerted("1 new", appLog)
	packed := packtest.Gzip("using " + key + "\n")
	for _, stage := range []struct {
		name string
		do   func()
	}{
		{"renamed", func() { m.Must(os.Rename(m.Path(appLog), m.Path(appLog+".1"))) }},
		{"half compressed", func() { m.Write(appLog+".1.gz", packed[:20]) }},
		{"in both files", func() { m.Write(appLog+".1.gz", packed) }},
		{"compressed", func() { m.Must(os.Remove(m.Path(appLog + ".1"))) }},
		{"rotated again", func() { m.Must(os.Rename(m.Path(appLog+".1.gz"), m.Path(appLog+".2.gz"))) }},
	} {
		stage.do()
		if m.run(1, "verify"); len(m.messages) > 0 {
			t.Fatalf("%s: got the alert %q, want none", stage.name, <-m.messages)
		}
	}
	m.Must(os.Remove(m.Path(appLog + ".2.gz")))
	m.silent()
	m.alerted("recovered")
}

func TestASweepThatMissesARenamedLogIsNotBelieved(t *testing.T) {
	m, key := removed(t)
	m.Write(appLog+".1.gz", packtest.Gzip(key))
	s := &sweeper{sharedFlags: &sharedFlags{root: m.Root, processTree: m.top, stateDir: m.file("state")}}
	inv, err := inventory.Load(m.file("default-inventory.yaml"))
	m.Must(err)
	seen, err := s.takeSweep(t.Context(), inv)
	m.Must(err)
	var open alert.Tracker
	open.Update(alert.Run{Report: seen.Diff(inventory.DiffOptions{})}, "")

	// The next sweep finds the log under neither name.
	m.Must(os.Remove(m.Path(appLog + ".1.gz")))
	s.inDoubt = func(report *inventory.Report) bool {
		m.Write(appLog+".2.gz", packtest.Gzip(key))
		return open.LosesSightOfKey(report)
	}
	seen, err = s.sweepTwiceIfInDoubt(t.Context(), inv)
	m.Must(err)
	if change := open.Update(alert.Run{Report: seen.Diff(inventory.DiffOptions{})}, ""); !change.Empty() {
		t.Errorf("app.log.1.gz to app.log.2.gz: got %q, want no change", change.Message())
	}
}
