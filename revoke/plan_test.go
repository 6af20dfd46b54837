package revoke

import (
	"encoding/base64"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestWhatAPlanTakes(t *testing.T) {
	b := newBench(t, deleteKey+", "+keepSlack+", {name: DD_API_KEY, action: delete}", map[string]string{
		dotenv:                         "GITHUB_TOKEN=<KEY>\nSLACK_BOT_TOKEN=<KEPT>\n",
		history:                        "echo <KEPT>\n",
		"/home/agent/bot/other.env":    "DD_API_KEY=" + mint.Hex(32) + "\nSTRIPE_SECRET=" + mint.Opaque(32) + "\n",
		"/home/agent/.vault-token":     "<KEY>\n",
		"/home/agent/.aws/cli/cache/a": `{"SessionToken": "<KEY>", "Expiration": 1}`,
	})
	plan := b.planned(Request{}, "blank "+history, "edit "+dotenv, "edit /home/agent/bot/other.env", "remove /home/agent/.aws/cli/cache/a", "remove /home/agent/.vault-token")
	if len(plan.Keys) != 3 || len(plan.Undecided) != 1 || plan.Undecided[0].Name != "STRIPE_SECRET" {
		t.Errorf("keys %v, undecided %v", plan.Keys, plan.Undecided)
	}
	b.planned(Request{Only: []string{"SLACK_BOT_TOKEN", "DD_API_KEY"}}, "blank "+history, "edit /home/agent/bot/other.env")
	if _, err := b.Plan(t.Context(), Request{Only: []string{"STRIPE_SECRET"}}); err == nil {
		t.Error("an undeclared key was accepted")
	}
}

func TestWhatAPlanRefuses(t *testing.T) {
	for entries, want := range map[string]string{
		"{name: GITHUB_TOKEN, action: move}":                                        "no probe shows",
		deleteKey + ", {name: CI_TOKEN, action: keep, reason: r, kind: github-pat}": "the same value is kept as CI_TOKEN of bot",
	} {
		b := newBench(t, entries, map[string]string{dotenv: "GITHUB_TOKEN=<KEY>\nCI_TOKEN=<KEY>\n"})
		if refusal, _ := errors.AsType[Refusal](second(b.Plan(t.Context(), Request{}))); !strings.Contains(string(refusal), want) {
			t.Errorf("got %q, want %q", refusal, want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestAnAgentCannotBlockAPlanByPuttingTheKeyUnderAPinnedName(t *testing.T) {
	b := newBench(t, deleteKey+", {name: CI_TOKEN, action: keep, reason: r, fingerprint: 0123456789abcdef}", map[string]string{dotenv: "GITHUB_TOKEN=<KEY>\nCI_TOKEN=<KEY>\n"})
	b.planned(Request{}, "edit "+dotenv)
}

func TestAPlanForOneAgentLeavesAnothersFiles(t *testing.T) {
	b := newBench(t, "", map[string]string{dotenv: "GITHUB_TOKEN=<KEY>\nA=1\n", "/home/deploy/.env": "GITHUB_TOKEN=<KEY>\nA=1\n"})
	b.declare(oneAgentOf + deleteKey + "]}, {name: other, user: deploy, keys: [" + deleteKey + "]}]")
	b.apply(b.planned(Request{Agent: "other"}, "edit /home/deploy/.env", "manual "+dotenv), Incomplete, "by hand")
	b.is(dotenv, "GITHUB_TOKEN=<KEY>\nA=1\n")
}

func TestTheOnlyFileOfAKeptKeyIsNeverEdited(t *testing.T) {
	b := newBench(t, "", map[string]string{dotenv: "SLACK_BOT_TOKEN=<KEPT>\n", "/etc/monitor.env": "GITHUB_TOKEN=<KEY>\n"})
	b.declare("keys: [{name: GITHUB_TOKEN, action: keep, reason: r, kind: github-pat, in: /etc/monitor.env}]\n" +
		oneAgentOf + "{name: SLACK_BOT_TOKEN, action: keep, reason: r, kind: slack-bot-token, in: /home/agent/misspelt}]}]")
	b.Must(os.Chmod(b.Root, 0o755))
	b.planned(Request{}, "manual /etc/monitor.env", "manual "+dotenv)
}

func TestWhereNoSafeEditExistsTheRunIsNotComplete(t *testing.T) {
	const container, database = "/var/lib/docker/containers/abc/config.v2.json", "/home/agent/app.db"
	b := newBench(t, deleteKey, map[string]string{
		dotenv: "GITHUB_TOKEN=<KEY>\nA=1\n", container: `{"Config": {"Env": ["GITHUB_TOKEN=<KEY>"]}}`,
		database: "SQLite format 3\x00" + strings.Repeat("\x00", 100) + "<KEY>", "/home/agent/it's.bin": "\x00\x01\x02\x03\xff\xfe\x00\x00\x07<KEY>\x00\x01\x00\x02",
	})
	b.write(b.fill("/home/agent/<KEY>"), "x")
	plan := b.planned(Request{}, "edit "+dotenv, "manual /home/agent/[redacted]", "manual "+database, "manual /home/agent/it's.bin", "manual "+container)
	for i, want := range []string{"Rename", "sqlite3 " + database, "only if nothing needs it", "docker rm --force abc"} {
		if note := plan.Steps[i+1].Notes[0]; !strings.Contains(note, want) {
			t.Errorf("no %q in %q", want, note)
		}
	}
	first := b.apply(plan, Incomplete, "by hand")
	for _, name := range []string{container, database, "/home/agent/it's.bin", "/home/agent/<KEY>"} {
		b.Must(os.Remove(b.Path(b.fill(name))))
	}
	if again := b.apply(plan, Done, ""); again.Run != first.Run || len(first.Remaining) != 1 {
		t.Errorf("runs %s and %s, with %d keys remaining", first.Run, again.Run, len(first.Remaining))
	}
}

func TestABadPlanIsRefusedWithoutBeingQuoted(t *testing.T) {
	token := mint.GitHub()
	const start = `{"schema": "keysweep.plan/1", "keys": [], "probed": [], `
	for text, want := range map[string]string{
		"": "not a plan", "A=" + token: "not a plan", `{"schema": "keysweep.report/1"}`: "not a plan", start + `"steps": []} x`: "not a plan",
		start + `"steps": [], "` + token + `": 1}`: "not a plan", start + `"steps": [{"action": "` + token + `"}]}`: "step 1", `{"schema": "keysweep.plan/2"}`: "upgrade",
	} {
		if _, err := ReadPlan(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAKeptKeyThatContainsTheValueIsLeftToAPerson(t *testing.T) {
	old := mint.Opaque(36)
	for _, kept := range []string{"client7:" + old, base64.StdEncoding.EncodeToString([]byte("client7:" + old))} {
		b := newBench(t, "", map[string]string{dotenv: "A=1\nNEW_API_KEY=" + kept + "\nOLD_API_KEY=" + old + "\n"})
		b.declare(oneAgentOf + "{name: OLD_API_KEY, action: delete}, {name: NEW_API_KEY, action: keep, reason: r, fingerprint: '" +
			secret.Fingerprint(b.Sweep.FingerprintKey, secret.New(kept)) + "'}]}]")
		if note := b.planned(Request{}, "edit "+dotenv, "manual "+dotenv).Steps[1].Notes[0]; !strings.Contains(note, "Replace that credential") || strings.Contains(note, "rm --") {
			t.Errorf("got %q", note)
		}
	}
}
