package revoke

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

const withKey, withoutKey = "A=1\nGITHUB_TOKEN=<KEY>\nB=2\n", "A=1\nB=2\n"

func TestEachFormatLosesOneEntryAndGetsItBack(t *testing.T) {
	// What stands between the marks goes.
	files := map[string]string{
		dotenv:                                     "\ufeff# mine\r\n«GITHUB_TOKEN='<KEY>'\r\n»SLACK_BOT_TOKEN=<KEPT>",
		"/home/agent/.bashrc":                      "alias l=ls\n«export GH=<KEY>\n»",
		"/home/agent/.claude.json":                 "{\n  // mine\n«  \"token\": \"<KEY>\",\n»  \"b\": 1\n}\n",
		"/home/agent/.aider.conf.yml":              "a:\n«  token: <KEY>\n»  b: 1 # mine\n",
		"/home/agent/.codex/config.toml":           "[a]\n«token = \"<KEY>\"\n»b = 1\n",
		"/home/agent/.npmrc":                       "«//r.example/:_authToken=<KEY>\n»b=1\n",
		"/home/agent/caf\xe9.env":                  "«GH=<KEY>\n»b=1\n",
		"/etc/systemd/system/a.service":            "[Service]\nUser=agent\nEnvironment=A=1« GH=<KEY>»\nEnvironmentFile=/data/vars\n",
		"/data/vars":                               "B=1\n«gh=<KEY>\n»",
		"/home/agent/Library/LaunchAgents/a.plist": "<plist><dict><key>EnvironmentVariables</key><dict>\n«  <key>GH</key>\n  <string><KEY></string>\n»  <key>b</key><true/>\n</dict></dict></plist>\n",
	}
	b, unmarked := newBench(t, deleteKey+", "+keepSlack, nil), strings.NewReplacer("«", "", "»", "")
	for name, text := range files {
		b.write(name, unmarked.Replace(text))
	}
	b.Must(os.Chmod(b.Path(dotenv), 0o440))
	plan, err := b.Plan(t.Context(), Request{})
	b.Must(err)
	run := b.apply(plan, Done, "")
	for name, text := range files {
		b.is(name, regexp.MustCompile("(?s)«.*»").ReplaceAllString(text, ""))
	}
	if info, _ := os.Stat(b.Path(dotenv)); info.Mode() != 0o440 || run.Verdict != inventory.Clean {
		t.Errorf("mode %v, verdict %s", info.Mode(), run.Verdict)
	}
	b.write("/home/agent/note", "<KEY>")
	if status := b.status("GITHUB_TOKEN"); status != inventory.Reappeared {
		t.Errorf("after the run a copy is %s", status)
	}
	b.undo(run.Run, Undone)
	for name, text := range files {
		b.is(name, unmarked.Replace(text))
	}
	if status := b.status("GITHUB_TOKEN"); status != inventory.Pending {
		t.Errorf("after undo the key is %s", status)
	}
}

func TestAPlaceThatHoldsAnotherValueStopsTheRun(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, history: "echo <KEY>\n"})
	plan := b.planned(Request{}, "blank "+history, "edit "+dotenv)
	b.write(dotenv, "GITHUB_TOKEN="+mint.GitHub())
	if outcome := b.apply(plan, Refused, "holds another value"); outcome.Changed || outcome.Run != "" {
		t.Errorf("%+v", outcome)
	}
	b.is(history, "echo <KEY>\n")
}

func TestAnEditedPlanCannotDoMore(t *testing.T) {
	b := newBench(t, deleteKey+", "+keepSlack, map[string]string{dotenv: withKey, "/home/agent/kept.env": "SLACK_BOT_TOKEN=<KEPT>\n"})
	plan := b.planned(Request{}, "edit "+dotenv)
	seen, err := b.takeSweep(t.Context(), false, nil, nil)
	b.Must(err)
	kept := []string{seen.Report.Keys[1].Fingerprint}
	edited := *plan
	edited.Steps = append(slices.Clone(plan.Steps), Step{Action: Remove, Path: "/home/agent/kept.env", Fingerprints: kept})
	b.apply(&edited, Refused, "step 2: the inventory does not call for it")
	plan.Steps = append(plan.Steps, Step{Action: Remove, Path: "/etc/passwd"},
		Step{Action: Restart, Agent: "bot", Command: []string{"/absent"}}, Step{Action: Signal, PID: os.Getpid()})
	for _, step := range b.apply(plan, Done, "").Steps[1:] {
		if step.Result != stepUnneeded {
			t.Errorf("%+v", step)
		}
	}
	b.is("/home/agent/kept.env", "SLACK_BOT_TOKEN=<KEPT>\n")
}

func TestWhatTurnsUpIsReportedAndLeft(t *testing.T) {
	for _, rollBack := range []bool{false, true} {
		b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
		plan := b.planned(Request{RollbackOnFailure: rollBack}, "edit "+dotenv)
		b.write("/home/agent/note", "<KEY>")
		b.apply(plan, map[bool]Status{false: Stopped, true: RolledBack}[rollBack], `has turned up in "/home/agent/note"`)
		b.is("/home/agent/note", "<KEY>")
		b.is(dotenv, map[bool]string{false: withoutKey, true: withKey}[rollBack])
	}
}

func TestAnEditDuringTheRunIsKept(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
	plan := b.planned(Request{}, "edit "+dotenv)
	b.when("Run ", func() { b.write(dotenv, withKey+"C=3\n") })
	run := b.apply(plan, Done, "")
	b.is(dotenv, withoutKey+"C=3\n")
	b.undo(run.Run, Undone)
	b.is(dotenv, withKey+"C=3\n")
}

func TestAProgramThatStillAppendsLosesNothing(t *testing.T) {
	const transcript, output = "/home/agent/.claude/projects/a/b.jsonl", "/home/agent/bot/output"
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, transcript: `{"text": "<KEY>"}` + "\n", output: "got <KEY>\n"})
	var writers []*os.File
	for _, name := range []string{transcript, output} {
		file, err := os.OpenFile(b.Path(name), os.O_WRONLY|os.O_APPEND, 0)
		b.Must(err)
		defer file.Close()
		writers = append(writers, file)
	}
	run := b.apply(b.planned(Request{}, "blank "+transcript, "edit "+dotenv, "edit "+output), Done, "")
	for _, file := range writers {
		b.Must(second(file.WriteString("{}\n")))
	}
	b.undo(run.Run, Undone)
	b.is(transcript, `{"text": "<KEY>"}`+"\n{}\n")
	b.is(output, "got <KEY>\n{}\n")
}

func TestLinksLeadRootToNoOtherFile(t *testing.T) {
	const other = "/data/gateway.env"
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, other: withKey})
	b.Must(os.Link(b.Path(other), b.Path(history)))
	plan := b.planned(Request{}, "edit "+history, "edit "+dotenv, "manual "+other, "manual "+history)
	b.when("Run ", func() {
		b.Must(os.Remove(b.Path(dotenv)))
		b.Link(dotenv, b.Path(other))
	})
	b.apply(plan, Stopped, "symbolic link")
	b.is(other, withKey)
}

func TestAnInterruptedRunIsFinished(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, history: "echo <KEY>\n"})
	plan, another := b.planned(Request{}, "blank "+history, "edit "+dotenv), b.planned(Request{}, "blank "+history, "edit "+dotenv)
	ctx, interrupt := context.WithCancel(t.Context())
	b.when("1. done", interrupt)
	outcome, err := b.Apply(ctx, plan, ApplyOptions{})
	first := b.ends(outcome, err, Interrupted, "")
	b.is(dotenv, withKey)
	b.apply(another, Refused, "was interrupted")
	unfinished, err := b.Unfinished()
	b.Must(err)
	for range 2 {
		if again := b.apply(unfinished, Done, ""); again.Run != first.Run {
			t.Errorf("run %s became %s", first.Run, again.Run)
		}
	}
	b.undo(first.Run, Undone)
	b.is(dotenv, withKey)
	b.is(history, "echo <KEY>\n")
}

func TestWhatMustHoldBeforeAnyChange(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
	plan := b.planned(Request{}, "edit "+dotenv)
	if _, err := b.Apply(t.Context(), plan, ApplyOptions{UndoTo: []string{b.identity.String()}}); err == nil || strings.Contains(err.Error(), b.identity.String()[20:]) {
		t.Errorf("a private key as the recipient: %v", err)
	}
	b.write("/etc/hostname", "another")
	b.apply(plan, Refused, "for the host")
	b.Must(os.Remove(b.Path("/etc/hostname")))
	b.declare(oneAgentOf + deleteKey + "], probes: [{name: p, command: [/absent]}]}]")
	b.apply(plan, Refused, "the probe p of bot failed")
	b.is(dotenv, withKey)
}
