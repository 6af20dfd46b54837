package watch

import (
	"path"
	"slices"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// A baseline is what the sweeps so far have shown. It has fingerprints and places, and no value.
type baseline struct {
	swept bool
	// seen has each status that a value had in the last full sweep, or in a quick look since.
	seen map[string]inventory.Status
	// logins has the folder and kind of each login that was as declared, where a refreshed token will appear.
	logins map[[2]string]bool
	// paths and pids hold findings, which a change to them may end.
	paths map[string]bool
	pids  map[int]bool
}

func (k *baseline) learn(report *inventory.Report) {
	if report == nil {
		return
	}
	*k = baseline{true, map[string]inventory.Status{}, map[[2]string]bool{}, map[string]bool{}, map[int]bool{}}
	for _, row := range report.Keys {
		k.note(row)
	}
}

func (k *baseline) note(row inventory.Row) {
	if len(row.Sightings) > 0 {
		k.seen[row.Fingerprint] = row.Status
	}
	for _, s := range row.Sightings {
		if row.Status.IsFinding() && (row.Status != inventory.Misplaced || s.Misplaced) {
			if k.paths[s.Path], k.pids[s.PID] = true, true; s.PID != 0 && s.Path != "" {
				k.paths[procs.PathThrough(s.PID, s.Path)] = true
			}
		} else if s.Role == places.Login {
			k.logins[[2]string{path.Dir(s.Path), row.Kind}] = true
		}
	}
}

func (k *baseline) affectedBy(changed map[string]bool, ended []int) bool {
	for name := range k.paths {
		for ; len(name) > 1; name = path.Dir(name) { // its folder may have been moved
			if changed[name] {
				return true
			}
		}
	}
	return slices.ContainsFunc(ended, func(pid int) bool { return k.pids[pid] })
}

// keepCertain leaves in a quick look's report the findings that a full sweep
// would agree with, and reports whether there were no others. A quick look
// follows few pointers, so it does not know whose a file is, nor Doppler's tokens.
func (k *baseline) keepCertain(report *inventory.Report) (allCertain bool) {
	allCertain = len(report.Gaps) == 0
	report.Gaps = nil
	report.Keys = slices.DeleteFunc(report.Keys, func(row inventory.Row) bool {
		if !row.Status.IsFinding() || len(row.Sightings) == 0 {
			return true
		}
		certain := k.isCertain(row)
		if allCertain = allCertain && certain; certain && k.swept {
			k.note(row)
		}
		return !certain
	})
	return allCertain
}

func (k *baseline) isCertain(row inventory.Row) bool {
	anywhere := func(test func(inventory.Sighting) bool) bool { return slices.ContainsFunc(row.Sightings, test) }
	asBefore := k.seen[row.Fingerprint] == "" || k.seen[row.Fingerprint] == row.Status
	switch row.Status {
	case inventory.Reappeared, inventory.Pending:
		return true
	case inventory.Mismatched:
		return asBefore
	case inventory.Unexpected:
		return k.swept && asBefore && row.Kind != scan.KindSealedCache &&
			anywhere(func(s inventory.Sighting) bool {
				return !k.logins[[2]string{path.Dir(s.Path), row.Kind}]
			})
	}
	return anywhere(func(s inventory.Sighting) bool {
		return s.Misplaced && (s.PID != 0 || !slices.Contains([]string{places.Config, places.Login, places.Cache}, s.Role))
	})
}
