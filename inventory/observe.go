package inventory

import (
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

// Refresh reads the ledger again, so that Diff and Record go by what issuers have said since the sweep.
func (s *Sweep) Refresh() error {
	history, err := s.store.Load()
	if err == nil {
		s.setHistory(history)
	}
	return err
}

// observe says what the ledger is to learn from a table of all agents.
func observe(report *Report, result *scan.Result, started time.Time) ledger.Observation {
	o := ledger.Observation{
		Root: report.Coverage.Root, Started: started, Present: map[string]bool{}, Kept: map[string]bool{}, Reappeared: map[string]bool{},
		Conclusive: report.Inventory != "" && report.Coverage.Memory && len(report.KeyGaps()) == 0,
		Namesakes:  report.spared.Namesakes,
	}
	keys := map[string]scan.Key{}
	for _, key := range result.Keys {
		keys[key.Fingerprint], o.Present[key.Fingerprint] = key, true
	}
	for _, fingerprint := range report.spared.UnderOtherNames {
		o.Present[fingerprint] = false // unless the key's own row says so
	}
	for _, row := range report.Keys {
		if row.OtherName {
			continue
		}
		declared := ledger.Declaration{Agent: row.Agent, Name: row.Name, Action: row.Action}
		switch row.Status {
		case Pending, Reappeared, Ignored, Revoked:
			key := keys[row.Fingerprint]
			o.ToRemove = append(o.ToRemove, ledger.Key{Fingerprint: row.Fingerprint, Declaration: declared, Also: removalsOf(row), Kind: row.Kind, Trace: key.Trace, Paths: filesOf(key)})
			o.Present[row.Fingerprint] = row.Status.IsFinding() // a copy that nobody can edit does not hold the record up
			o.Reappeared[row.Fingerprint] = row.Status == Reappeared
		case Expected, Misplaced, Expired:
			o.Kept[row.Fingerprint] = true
		}
		if row.Status == Gone || row.Status == Revoked {
			o.Gone = append(o.Gone, declared)
		}
	}
	return o
}

func filesOf(key scan.Key) (paths []string) {
	for _, s := range key.Sightings {
		if s.PID == 0 {
			paths = append(paths, s.Path)
		}
	}
	return slices.Compact(paths)
}
