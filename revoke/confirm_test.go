package revoke

import (
	"os"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/inventory"
)

func TestAHardLinkOutOfSightIsAStepByHand(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
	b.Must(os.Link(b.Path(dotenv), b.Path("/usr/share/snapshot/env")))
	plan := b.planned(Request{}, "edit "+dotenv, "manual "+dotenv)
	if note := plan.Steps[1].Notes[0]; !strings.Contains(note, "find / -inum ") {
		t.Error(note)
	}
	b.apply(plan, Incomplete, "by hand")
	b.is(dotenv, withoutKey)
}

func TestAGuessableValueIsTakenOnlyFromTheAgentsOwnPlaces(t *testing.T) {
	const text, other = "A=1\nDB_PASSWORD=postgres\n", "/home/deploy/.env"
	b := newBench(t, "{name: DB_PASSWORD, action: delete}", map[string]string{dotenv: text, other: text})
	b.planned(Request{}, "edit "+dotenv, "manual "+other)
	b.declare(oneAgentOf + "{name: DB_PASSWORD, action: delete, in: " + other + "}]}]")
	b.planned(Request{}, "edit "+dotenv, "edit "+other)
}

func TestANewPlanContinuesTheRunThatStopped(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
	first := b.planned(Request{}, "edit "+dotenv)
	b.write("/home/agent/note", "<KEY>")
	stopped := b.apply(first, Stopped, "has turned up")
	wider := b.planned(Request{}, "blank /home/agent/note")
	if plan, err := b.Continuation(wider); plan != wider || err != nil {
		t.Errorf("a plan with another step was not a run of its own: %v", err)
	}
	b.Must(os.Remove(b.Path("/home/agent/note")))
	plan, err := b.Continuation(b.planned(Request{}))
	if b.Must(err); b.apply(plan, Done, "").Run != stopped.Run {
		t.Error("the run was not taken up")
	}
}

func TestAGapInTheAgentsHomeKeepsTheKeyFromBeingRecordedAsRemoved(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, "/home/agent/cut-short.gz": "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xff\xff"})
	if run := b.apply(b.planned(Request{Deep: true}, "edit "+dotenv), Done, ""); len(run.Gaps) != 1 {
		t.Fatalf("gaps: %v", run.Gaps)
	}
	b.write("/home/agent/note", "<KEY>")
	if status := b.status("GITHUB_TOKEN"); status != inventory.Pending {
		t.Errorf("the key is %s", status)
	}
}

func TestAConfigTooLargeToParseStopsOnlyTheRunForAGuessableValue(t *testing.T) {
	const config = "/home/agent/.codex/config.toml"
	large := `token = "<KEY>"` + strings.Repeat("\n", limits.ParseSize)
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, config: large})
	b.apply(b.planned(Request{}, "blank "+config, "edit "+dotenv), Done, "")
	if strings.Contains(b.read(config), "<KEY>") {
		t.Error("the key is still there")
	}
	b = newBench(t, deleteKey+", {name: DB_PASSWORD, action: delete}", map[string]string{dotenv: withKey + "DB_PASSWORD=postgres\n", config: large})
	b.apply(b.planned(Request{}, "blank "+config, "edit "+dotenv), Stopped, "too large to parse")
}

func TestAKeyInALargeConfigIsTakenOutAsInASmallOne(t *testing.T) {
	const config = "/home/agent/.claude.json"
	rest := `{"notes": [` + strings.Repeat(`"`+strings.Repeat("and so on ", 1000)+`",`, 550) + `""]`
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey, config: rest + `, "env": {"GITHUB_TOKEN": "<KEY>"}}`})
	b.apply(b.planned(Request{}, "edit "+config, "edit "+dotenv), Done, "")
	if got := b.read(config); !strings.HasPrefix(got, rest) || strings.Contains(got, "<KEY>") {
		t.Errorf("the file ends with %q, want it without the key and otherwise as it was", got[max(len(got)-100, 0):])
	}
}
