package revoke

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// This file follows the processes that hold a value too short for the ledger's search.
// Once its files have gone no sweep can see it, so only the end of the process shows it gone.

// untraceableProcesses go into the journal before the first change.
func (r *run) untraceableProcesses() (holders []journal.Process) {
	for _, j := range r.jobs {
		for _, p := range r.fresh.seen.Result.Processes {
			untraceable := func(s placeToClear) bool {
				return s.PID == p.PID && s.Source == scan.SourceMemory && s.row.Action != declared.Keep &&
					rules.Trace(r.Sweep.FingerprintKey, r.fresh.seen.Values[s.row.Fingerprint]) == ""
			}
			// Process 1 never ends, and keysweep ends by itself.
			if j.task != nil && p.PID != 1 && p.PID != os.Getpid() && slices.ContainsFunc(j.task.copies, untraceable) {
				holders = append(holders, journal.Process{Step: j.number, PID: p.PID, StartTicks: p.StartTicks})
			}
		}
	}
	return holders
}

// survivors returns those of any attempt that a sweep has seen running.
func (r *run) survivors(seen *scan.Result) (alive []journal.Process) {
	for _, record := range r.journal.Records {
		for _, h := range record.Processes {
			running := slices.ContainsFunc(seen.Processes, func(p scan.Process) bool { return p.PID == h.PID && p.StartTicks == h.StartTicks })
			if running && h.Step >= 1 && h.Step <= len(r.plan.Steps) && !slices.Contains(alive, h) {
				alive = append(alive, h)
			}
		}
	}
	return alive
}

// outlived words the survivors of steps that keysweep takes, and says whether a step by hand has one.
func (r *run) outlived(seen *scan.Result) (byHand bool, err error) {
	alive, worded := r.survivors(seen), map[int]bool{}
	for _, h := range alive {
		if r.plan.Steps[h.Step-1].Action == Manual {
			byHand, worded[h.PID] = true, true
		}
	}
	for _, h := range alive {
		if !worded[h.PID] {
			worded[h.PID] = true
			err = errors.Join(err, fmt.Errorf("pid %d is still running after step %d, and may still hold a value that is too short to search for", h.PID, h.Step))
		}
	}
	return byHand, err
}
