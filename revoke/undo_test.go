package revoke

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"golang.org/x/crypto/ssh"

	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

func TestUndoOverwritesNoLaterEdit(t *testing.T) {
	const edited, rotated, login = "/home/agent/a.env", "/home/agent/b.env", "/home/agent/.vault-token"
	b := newBench(t, deleteKey, map[string]string{edited: withKey, rotated: withKey, dotenv: withKey, history: "echo <KEY>\n", login: "<KEY>"})
	run := b.apply(b.planned(Request{}, "blank "+history, "edit "+edited, "edit "+rotated, "edit "+dotenv, "remove "+login), Done, "")
	later := map[string]string{edited: "# new\n" + withoutKey, rotated: withoutKey + "GITHUB_TOKEN=another\n", history: "ls\n", login: "another"}
	for name, text := range later {
		b.write(name, text)
	}
	b.Must(os.Remove(b.Path(dotenv)))
	var results []string
	for _, step := range b.undo(run.Run, Incomplete).Steps {
		results = append(results, step.Result)
	}
	if got := strings.Join(results, " "); got != "left left left restored left" {
		t.Error(got)
	}
	later[edited], later[dotenv] = "# new\n"+withKey, ""
	for name, text := range later {
		b.is(name, text)
	}
}

func TestOnlyARecipientCanUndo(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
	public, private, _ := ed25519.GenerateKey(nil)
	recipient, _ := ssh.NewPublicKey(public)
	identity, err := agessh.NewEd25519Identity(private)
	b.Must(err)
	outcome, err := b.Apply(t.Context(), b.planned(Request{}, "edit "+dotenv), ApplyOptions{UndoTo: []string{string(ssh.MarshalAuthorizedKey(recipient))}})
	run := b.ends(outcome, err, Done, "").Run

	if reminders := Reminders(b.Sweep.StateDir, false, time.Now().Add(oldUndoFile+time.Hour)); len(reminders) != 1 || len(Reminders(b.Sweep.StateDir, false, time.Now())) > 0 {
		t.Errorf("reminders: %q", reminders)
	}
	agree := func([]string) bool { return true }
	if _, err := b.Undo(t.Context(), run, []age.Identity{b.identity}, agree); err == nil || !strings.Contains(err.Error(), "not encrypted to this key") {
		t.Errorf("with another key: %v", err)
	}
	identities := []age.Identity{identity}
	outcome, err = b.Undo(t.Context(), run, identities, func([]string) bool { return false })
	b.ends(outcome, err, Refused, "did not confirm")
	b.is(dotenv, withoutKey)
	for range 2 {
		outcome, err = b.Undo(t.Context(), run, identities, agree)
		b.ends(outcome, err, Undone, "")
	}
	if b.is(dotenv, withKey); len(undofile.Paths(filepath.Join(b.Sweep.StateDir, "runs", run))) > 0 {
		t.Error("the undo file has outlasted the undo")
	}
}

func TestATornLineEndsTheJournalAndADamagedOneIsAnError(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: withKey})
	plan := b.planned(Request{}, "edit "+dotenv)
	name := filepath.Join(b.Sweep.StateDir, "runs", b.apply(plan, Done, "").Run, "journal.jsonl")
	whole, err := os.ReadFile(name)
	b.Must(err)
	b.Must(os.WriteFile(name, whole[:len(whole)-5], 0o600))
	if unfinished, err := b.Unfinished(); unfinished == nil {
		t.Fatalf("no unfinished run: %v", err)
	}
	b.apply(plan, Done, "")
	b.apply(plan, Done, "")
	b.Must(os.WriteFile(name, []byte(strings.Replace(string(whole), `"event":"intent"`, "?", 1)), 0o600))
	if _, err := b.Apply(t.Context(), plan, ApplyOptions{}); err == nil || !strings.Contains(err.Error(), "line 3 of") {
		t.Errorf("got %v", err)
	}
}
