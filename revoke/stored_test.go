package revoke

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/agessh"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// version1 is a state folder with one run that was cut short, its plan, and the outcome of another.
const version1 = "testdata/version-1"

// sampleKey is worked out, so that no private key stands in the repository.
func sampleKey() ed25519.PrivateKey {
	seed := sha256.Sum256([]byte("the key of keysweep's saved samples"))
	return ed25519.NewKeyFromSeed(seed[:])
}

// keepsEveryField checks that what was read has all that was stored.
func keepsEveryField(t *testing.T, stored []byte, read any) {
	t.Helper()
	var before, after any
	again, _ := json.Marshal(read)
	if json.Unmarshal(stored, &before) != nil || json.Unmarshal(again, &after) != nil || !within(before, after) {
		t.Errorf("%s\nwas read as\n%s", stored, again)
	}
}

// within lets a later release add fields.
func within(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for name := range part {
			if !within(part[name], fields[name]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		for i := range part {
			if len(items) != len(part) || !within(part[i], items[i]) {
				return false
			}
		}
		return items != nil
	}
	return reflect.DeepEqual(part, whole)
}

func TestWhatVersion1StoredOpensWhole(t *testing.T) {
	b := newBench(t, deleteKey, nil)
	read := func(name string) []byte {
		data, err := os.ReadFile(name)
		b.Must(err)
		return data
	}
	stored := read(version1 + "/plan.json")
	plan, err := ReadPlan(bytes.NewReader(stored))
	b.Must(err)
	keepsEveryField(t, stored, plan)
	var outcome Outcome
	b.Must(json.Unmarshal(read(version1+"/outcome.json"), &outcome))
	keepsEveryField(t, read(version1+"/outcome.json"), outcome)

	b.Sweep.StateDir = version1
	unfinished, err := b.Unfinished()
	b.Must(err)
	keepsEveryField(t, stored, unfinished)
	runs, err := journal.All(version1)
	b.Must(err)
	for i, line := range strings.Split(strings.TrimSpace(string(read(filepath.Join(runs[0].Dir, "journal.jsonl")))), "\n") {
		keepsEveryField(t, []byte(line), runs[0].Records[i])
	}

	identity, err := agessh.NewEd25519Identity(sampleKey())
	b.Must(err)
	part, err := undofile.Read(runs[0].Dir, 1, []age.Identity{identity})
	b.Must(err)
	plain, err := age.Decrypt(bytes.NewReader(read(undofile.Path(runs[0].Dir, 1))), identity)
	b.Must(err)
	var decrypted bytes.Buffer
	_, err = decrypted.ReadFrom(plain)
	b.Must(err)
	if keepsEveryField(t, decrypted.Bytes(), part); part.Entries[0].Secret == nil || len(part.Entries) < 4 {
		t.Errorf("the undo file has %d entries", len(part.Entries))
	}
}

func TestWhatAnApprovedRunOfVersion1StoredStillHolds(t *testing.T) {
	b, dir := newBench(t, deleteKey, nil), t.TempDir()
	b.Must(os.CopyFS(dir, os.DirFS(version1+"-approved")))
	plan, err := LoadPlan(dir + "/plan.json")
	b.Must(err)
	keepsEveryField(t, plan.File(), plan)
	inv, err := inventory.Load(dir + "/inventory.yaml")
	b.Must(err)
	decision := approval.Decide(approval.Case{
		Policy: *declared.SettingsOf(inv).Approval, Machine: plan.Machine, Inventory: declared.SettingsOf(inv).Digest, Now: plan.Created,
		Plan: plan.File(), Claim: plan.claim(), Signatures: plan.signatures,
	})
	if !decision.Allowed {
		t.Errorf("%+v", decision)
	}

	log, err := audit.Read(dir)
	b.Must(err)
	lines, err := os.ReadFile(dir + "/audit.jsonl")
	b.Must(err)
	for i, line := range bytes.Split(bytes.TrimSpace(lines), []byte("\n")) {
		keepsEveryField(t, line, log.Records[i])
	}
	if entries := log.Entries(); len(log.Faults) > 0 || len(entries) != 2 || entries[0].State != audit.Refused || entries[1].State != audit.Ran {
		t.Errorf("faults %v, entries %v", log.Faults, entries)
	}

	runs, err := journal.All(dir)
	b.Must(err)
	identity, err := agessh.NewEd25519Identity(sampleKey())
	b.Must(err)
	part, err := undofile.Read(runs[0].Dir, 1, []age.Identity{identity})
	b.Must(err)
	saved, _ := runs[0].Latest(journal.Saved, 0)
	if key := part.Entries[len(part.Entries)-1].Key; key.Fingerprint != plan.Keys[0].Fingerprint || saved.KeyTypes[key.Fingerprint].Issuer != "github" {
		t.Error("the run could not be finalized")
	}
}
