package revoke

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const (
	dotenv     = "/home/agent/bot/.env"
	history    = "/home/agent/.bash_history"
	deleteKey  = "{name: GITHUB_TOKEN, action: delete}"
	keepSlack  = "{name: SLACK_BOT_TOKEN, action: keep, reason: r, kind: slack-bot-token}"
	oneAgentOf = "agents: [{name: bot, user: agent, keys: ["
)

// A bench is a machine with files and no process. In a file's text, KEY stands for the key to delete and KEPT for one to keep.
type bench struct {
	*fixture.Host
	*Machine
	t         *testing.T
	key, kept string
	identity  *age.X25519Identity
}

func newBench(t *testing.T, entries string, files map[string]string) *bench {
	b := &bench{Host: fixture.New(t), t: t, key: mint.GitHub(), kept: mint.SlackBot()}
	b.identity, _ = age.GenerateX25519Identity()
	b.Machine = &Machine{Sweep: scan.Options{FingerprintKey: mint.Bytes(secret.KeySize), StateDir: t.TempDir(), Root: b.Root}}
	b.Show = b.noLeak
	b.declare(oneAgentOf + entries + "]}]")
	for name, text := range files {
		b.write(name, text)
	}
	return b
}

func (b *bench) declare(text string) {
	name := filepath.Join(b.t.TempDir(), "inventory.yaml")
	b.Must(os.WriteFile(name, []byte("version: 1\nundo_to: ["+b.identity.Recipient().String()+"]\n"+text), 0o600))
	var err error
	b.Inventory, err = inventory.Load(name)
	b.Must(err)
}

func (b *bench) fill(text string) string {
	return strings.NewReplacer("<KEY>", b.key, "<KEPT>", b.kept).Replace(text)
}

func (b *bench) write(name, text string) { b.Write(name, b.fill(text)) }

func (b *bench) read(name string) string {
	data, _ := os.ReadFile(b.Path(name))
	return strings.NewReplacer(b.key, "<KEY>", b.kept, "<KEPT>").Replace(string(data))
}

func (b *bench) is(name, want string) {
	b.t.Helper()
	if got := b.read(name); got != want {
		b.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func (b *bench) noLeak(text string) {
	if fixture.Leaked(text, b.key) || fixture.Leaked(text, b.kept) {
		b.t.Error("a value was leaked")
	}
}

// planned returns the plan as it comes back from a file, and checks its steps, each as "action path".
func (b *bench) planned(request Request, want ...string) *Plan {
	b.t.Helper()
	plan, err := b.Plan(b.t.Context(), request)
	b.Must(err)
	var text strings.Builder
	b.Must(plan.WriteText(&text))
	data, _ := json.Marshal(plan)
	b.noLeak(text.String() + string(data))
	var got []string
	for _, step := range plan.Steps {
		got = append(got, string(step.Action)+" "+step.Path)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		b.t.Fatalf("want %q, got:\n%s", want, &text)
	}
	plan, err = ReadPlan(strings.NewReader("\ufeff" + string(data) + "\r\n"))
	b.Must(err)
	return plan
}

func (b *bench) ends(outcome *Outcome, err error, status Status, cause string) *Outcome {
	b.t.Helper()
	b.Must(err)
	data, _ := json.Marshal(outcome)
	if b.noLeak(string(data)); outcome.Status != status || !strings.Contains(outcome.Cause, cause) {
		b.t.Fatalf("want %s with %q, got %s", status, cause, data)
	}
	b.Must(filepath.WalkDir(b.Sweep.StateDir, func(name string, _ fs.DirEntry, err error) error {
		stored, _ := os.ReadFile(name) // a folder has no content
		b.noLeak(string(stored))
		return err
	}))
	return outcome
}

func (b *bench) apply(plan *Plan, status Status, cause string) *Outcome {
	b.t.Helper()
	outcome, err := b.Apply(b.t.Context(), plan, ApplyOptions{})
	return b.ends(outcome, err, status, cause)
}

func (b *bench) undo(run string, status Status) *Outcome {
	b.t.Helper()
	outcome, err := b.Undo(b.t.Context(), run, []age.Identity{b.identity}, func([]string) bool { return true })
	return b.ends(outcome, err, status, "")
}

// when calls do as a run shows a line with this text, once.
func (b *bench) when(text string, do func()) {
	b.Show = func(line string) {
		if b.noLeak(line); strings.Contains(line, text) {
			b.Show = b.noLeak
			do()
		}
	}
}

func (b *bench) status(name string) inventory.Status {
	seen, err := b.takeSweep(b.t.Context(), false, nil, nil)
	b.Must(err)
	for _, row := range seen.Report.Keys {
		if row.Name == name {
			return row.Status
		}
	}
	return ""
}

func answerOK(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "fine") }
