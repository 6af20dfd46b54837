package cli

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
)

// addRuns gives each row what the audit log has on it. A fault in the log is no fault of the machine's keys.
func (s *sweeper) addRuns(report *inventory.Report) {
	log, err := audit.Read(s.stateDir)
	if err != nil {
		report.Notes = append(report.Notes, "The audit log cannot be read, so this report does not show who removed each key: "+err.Error())
		return
	}
	if len(log.Faults) > 0 {
		report.Notes = append(report.Notes, `The audit log has been changed, so do not trust what this report says about approvals. See "keysweep log --check".`)
	}
	acts := log.Acts()
	if len(acts) == 0 {
		return
	}
	history := &ledger.Ledger{}
	if store, err := s.openState(); err == nil { // the sweep has just read both, and would have failed
		loaded, _ := store.Load()
		history = cmp.Or(loaded, history)
	}
	for i := range report.Keys {
		row := &report.Keys[i]
		about := slices.Clone(acts[row.Fingerprint])
		// An absent key's row stands for each value that it has had, and a new value is back only as the earlier ones were removed.
		if row.Action != declared.Keep && len(row.Sightings) == 0 || row.Status == inventory.Reappeared && len(about) == 0 {
			for _, key := range history.Keys {
				if key.WasOf(ledger.Declaration{Agent: row.Agent, Name: row.Name}) {
					about = append(about, acts[key.Fingerprint]...)
				}
			}
		}
		slices.SortFunc(about, func(a, b *audit.Act) int { return a.Sequence - b.Sequence })
		var runs []inventory.Run
		for _, act := range slices.Compact(about) {
			runs = append(runs, inventory.Run{
				ID: act.Run, Command: act.Command, Time: act.Time, Result: act.Result,
				Operator: act.Operator, Requester: act.Requester, Approvers: append([]string{}, act.Approvers...),
			})
		}
		row.SetRuns(runs)
	}
}
