package cli

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const (
	deleteNotion = "{name: NOTION_API_TOKEN, action: delete}"
	dotenv       = "/home/agent/bot/.env"
)

// keyLingersAndReturns tells the whole story with one program as the agent, which gets the path of its dotenv file.
func keyLingersAndReturns(t *testing.T, program ...string) {
	m := newMachine(t, deleteNotion)
	key := m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	agent := m.order(order{Args: append(program, m.Path(dotenv))})
	m.has(m.run(1, "scan"), "pending")

	m.Write(dotenv, "")
	m.has(m.run(0, "scan", "--memory=false"), "unseen", "did not read the memory")
	m.has(m.run(1, "verify"), "pending", "NOTION_API_TOKEN", fmt.Sprintf("memory of pid %d ", agent), "The key is in no file.")
	m.alerted("1 new", "pending: NOTION_API_TOKEN", fmt.Sprintf("memory of pid %d ", agent))

	m.order(order{End: agent})
	m.silent()
	m.alerted("recovered")

	m.Write("/home/agent/notes.txt", "in case we need it: "+key)
	m.has(m.run(1, "verify"), "reappeared", "/home/agent/notes.txt:1", "This value was recorded as removed on", "here again since")
	m.alerted("reappeared: NOTION_API_TOKEN", "/home/agent/notes.txt")
}

func TestAKeyLingersInMemoryAndComesBack(t *testing.T) { keyLingersAndReturns(t, "holder") }

// removed returns a machine from which a key has been seen to go.
func removed(t *testing.T) (m *machine, key string) {
	m = newMachine(t, deleteNotion)
	key = m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	m.run(1, "scan")
	m.Write(dotenv, "")
	m.silent()
	return m, key
}

func TestWhatCountsAsComingBack(t *testing.T) {
	m, key := removed(t)
	m.Write("/tmp/blob", "\x00"+base64.StdEncoding.EncodeToString(append(mint.Bytes(31), key...)))
	m.Write("/etc/systemd/system/bot.service", "[Service]\nEnvironment=OTHER="+key)
	m.Write("/home/agent/.pm2/dump.pm2", `[{"env": {"X": "`+key+`"}}]`)
	m.has(m.run(1, "verify"), "reappeared", "/tmp/blob", "the unit bot.service, at its next start", "the pm2 dump")
	for _, name := range []string{"/tmp/blob", "/etc/systemd", "/home/agent/.pm2"} {
		m.Must(os.RemoveAll(m.Path(name)))
	}

	// The history holds after the entry is dropped, and beats a keep.
	fingerprint := strings.TrimSpace(m.feed(key, 0, "fingerprint"))
	m.declare("{name: NOTION_API_TOKEN, action: keep, reason: r, fingerprint: " + fingerprint + "}")
	m.Write(dotenv, "NOTION_API_TOKEN="+key)
	m.has(m.run(1, "verify"), "reappeared", "--forget "+fingerprint)

	// A new value under the name is back too, unless a keep pins it.
	pinned := m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	m.declare("{name: NOTION_API_TOKEN, action: keep, reason: r, fingerprint: " + strings.TrimSpace(m.feed(pinned, 0, "fingerprint")) + "}")
	m.silent()
	m.declare("")
	m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	m.has(m.run(1, "verify"), "reappeared", "A key with this name was recorded as removed")
	m.has(m.run(1, "verify"), "reappeared", "A key with this name was recorded as removed")
	m.declare("{name: NOTION_API_TOKEN, action: keep, reason: r, fingerprint: " + strings.TrimSpace(m.feed(m.secrets[len(m.secrets)-1], 0, "fingerprint")) + "}")
	m.run(0, "verify")
}

func TestRetiringTheOldValueOfAKeptKeyLeavesTheNewOneAlone(t *testing.T) {
	m := newMachine(t, "{name: GITHUB_TOKEN, action: keep, reason: r, kind: github-pat}")
	m.plant(dotenv, "GITHUB_TOKEN=<GH>")
	m.feed(mint.GitHub(), 0, "fingerprint", "--retire", "GITHUB_TOKEN")
	m.silent()
}

func TestRetireAndForget(t *testing.T) {
	m := newMachine(t, "")
	key := m.plant("/tmp/note", "it was <OPAQUE>")
	m.Write("/tmp/story", "the hunter left")
	m.silent()
	m.has(m.feed("hunter\n", 0, "fingerprint", "--retire", "DB_PASSWORD"), "only where it is used as a secret")
	m.silent()
	fingerprint := strings.Fields(m.feed(key+"\n", 0, "fingerprint", "--retire", "OLD_TOKEN"))[5]
	m.Write("/home/agent/.netrc", "password hunter")
	m.has(m.run(1, "verify"), "1 reappeared, 1 unexpected", "OLD_TOKEN", `This has the same value as "DB_PASSWORD"`)
	m.Write("/home/agent/.netrc", "")
	m.Write(dotenv, "DB_PASSWORD=hunter")
	m.has(m.run(1, "verify"), "2 reappeared", "DB_PASSWORD", "only where it is used as a secret")
	m.Write(dotenv, "")
	m.has(m.run(0, "fingerprint", "--forget", fingerprint), "logged")
	m.silent()
	m.has(m.run(2, "fingerprint", "--forget", fingerprint), "has no key")
}

func TestAKeyIsNotRecordedAsGoneOnWeakGrounds(t *testing.T) {
	m := newMachine(t, deleteNotion)
	m.plant("/data/app/.env", "NOTION_API_TOKEN=<OPAQUE>\n")
	agent := m.order(order{Args: []string{"holder"}, Dir: m.Path("/data/app")})
	m.has(m.run(1, "scan"), "pending")

	// Only the process led to the file.
	m.order(order{End: agent})
	m.has(m.run(1, "verify"), "pending", "/data/app/.env")

	// Neither a sweep with a gap nor one without memory records it.
	m.Must(os.Rename(m.Path("/data/app"), m.Path("/usr/share/away")))
	m.run(0, "scan", "--memory=false")
	m.Write("/home/agent/.doppler/fallback/.secrets-1.json", "garbage")
	m.has(m.run(3, "verify"), "malformed Doppler cache")
	m.Must(os.Rename(m.Path("/usr/share/away"), m.Path("/data/app")))
	m.has(m.run(1, "verify"), "1 pending")
}

func TestAlertsAreSentOnChangeOnly(t *testing.T) {
	m := newMachine(t, "")
	const login = "/home/agent/.claude/<!channel>.json"
	m.plant(login, `{"accessToken": "<OPAQUE>"}`)
	m.run(1, "verify", "--metrics", "keysweep.prom")
	m.alerted("1 new", "&lt;!channel&gt;")
	metrics, _ := os.ReadFile(m.file("keysweep.prom"))
	m.has(string(metrics), `keysweep_findings{sweep="usual",status="unexpected"} 1`, `keysweep_last_complete_timestamp_seconds{sweep="usual"} 1`)

	m.plant(login, `{"accessToken": "<OPAQUE>"}`)
	m.has(m.run(1, "verify"), "Since ")
	m.run(1, "verify", "--timeout", "1h", "--format", "json")
	m.notAlerted()
	m.run(1, "verify", "--remind", "1ns")
	m.alerted("still 1 finding")

	// A sweep that is cut short ends no finding.
	m.run(3, "verify", "--timeout", "1ns")
	m.alerted("1 new, 0 resolved, 2 open", "time limit")

	m.webhookDown.Store(true)
	m.Write(login, "{}")
	m.has(m.run(0, "verify"), "the alert was not sent", "503")
	m.webhookDown.Store(false)
	m.silent()
	m.alerted("recovered")
	m.has(m.run(0, "verify", "--format", "table"), "clean")
	m.notAlerted()
}

func TestVerifyWaitsToSendAllOfABacklog(t *testing.T) {
	m := newMachine(t, "")
	m.plant("/home/agent/.env", "A=<GH>")
	m.webhookDown.Store(true)
	m.run(1, "verify")
	m.webhookDown.Store(false)
	m.Write("/home/agent/.env", "")
	m.silent()
	m.alerted("1 new")
	m.alerted("recovered")
}

func TestARunByHandLeavesAScheduledJobsAlertsAlone(t *testing.T) {
	m := newMachine(t, "")
	m.Must(os.Rename(m.file("state/webhook"), m.file("hook")))
	m.plant("/data/w/.env", "X=<GH>")
	agent := m.order(order{Args: []string{"holder"}, Dir: m.Path("/data/w")})
	m.run(1, "verify")
	m.run(1, "verify", "--webhook-file", "hook")
	m.alerted("1 new")

	// Only the process led to the file, which is still there.
	m.order(order{End: agent})
	m.run(1, "verify", "--webhook-file", "hook")
	m.notAlerted()
}

func TestADamagedLedgerIsAnErrorAndAnAlert(t *testing.T) {
	m, _ := removed(t)
	m.Must(os.Truncate(m.file("state/ledger.json"), 100))
	m.has(m.run(2, "verify"), "is damaged")
	m.alerted("error: the ledger")
	m.Must(os.Remove(m.file("state/ledger.json")))
	m.has(m.run(2, "scan"), "is missing")
}

func TestRunsDoNotPileUp(t *testing.T) {
	m := newMachine(t, "")
	lock, err := state.Lock(m.file("state"), "verify", false)
	m.Must(err)
	m.has(m.run(2, "verify"), "still running")
	m.Must(lock.Close())
	m.silent()
}
