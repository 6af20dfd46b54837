package inventory

import (
	"testing"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

func TestWhenAKeyIsRevoked(t *testing.T) {
	fingerprint := key(1, "").Fingerprint
	pack := func(s *scan.Sighting) { s.Packing = "git" }
	packed, heldOpen := with(file("/home/agent/.git/objects/ab/cd", "other", ""), pack), with(process(scan.SourceOpenFile, 11, ""), pack)
	const deleted = "{name: A_KEY, action: delete}"
	for name, test := range map[string]struct {
		acceptedBy, refusedBy, entries string
		sightings                      []scan.Sighting
		want                           Status
	}{
		"accepted, then refused":      {"a", "a", deleted, []scan.Sighting{packed}, Revoked},
		"its entry dropped":           {"a", "a", "", []scan.Sighting{packed}, Revoked},
		"never accepted":              {"", "a", deleted, []scan.Sighting{packed}, Reappeared},
		"never refused":               {"a", "", deleted, []scan.Sighting{packed}, Reappeared},
		"refused by another":          {"a", "b", deleted, []scan.Sighting{packed}, Reappeared},
		"in a config too":             {"a", "a", deleted, []scan.Sighting{packed, dotenv("A_KEY")}, Reappeared},
		"in memory too":               {"a", "a", deleted, []scan.Sighting{packed, process(scan.SourceMemory, 11, "")}, Reappeared},
		"in a deleted, open archive":  {"a", "a", deleted, []scan.Sighting{heldOpen}, Reappeared},
		"an entry still wants it now": {"a", "a", "{name: B_KEY, action: keep, reason: r, fingerprint: '" + fingerprint + "'}", []scan.Sighting{packed}, Reappeared},
	} {
		history := &ledger.Ledger{Keys: []*ledger.Key{{
			Fingerprint: fingerprint, Declaration: ledger.Declaration{Agent: "bot", Name: "A_KEY", Action: "delete"}, Removed: today, AcceptedBy: test.acceptedBy, RefusedBy: test.refusedBy,
		}}}
		result := &scan.Result{Keys: []scan.Key{key(1, "jwt", test.sightings...)}, Processes: processes, Coverage: scan.Coverage{Whole: true}, Readers: map[string]string{"agent": "agent"}}
		report := mustLoad(t, "version: 1\n"+bot(test.entries)).diff(result, history, DiffOptions{Now: today})
		if got := report.Keys[0].Status; got != test.want || (report.Verdict == Findings) == (got == Revoked) {
			t.Errorf("%s: got %s with the verdict %s, want %s", name, got, report.Verdict, test.want)
		}
	}
}
