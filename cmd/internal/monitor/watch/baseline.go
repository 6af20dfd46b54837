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

// A spot is a file, a process, or a file as a process sees it.
type spot struct {
	path string
	pid  int
}

// paths returns the names by which a change to it may be known.
func (s spot) paths() []string {
	if s.pid != 0 && s.path != "" {
		return []string{s.path, procs.PathThrough(s.pid, s.path)}
	}
	return []string{s.path}
}

func spotsOf(rows ...inventory.Row) (spots []spot) {
	for _, row := range rows {
		for _, s := range row.Sightings {
			spots = append(spots, spot{s.Path, s.PID})
		}
	}
	return spots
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
			k.pids[s.PID] = true
			for _, name := range (spot{s.Path, s.PID}).paths() {
				k.paths[name] = true
			}
		} else if s.Role == places.Login {
			k.logins[[2]string{path.Dir(s.Path), row.Kind}] = true
		}
	}
}

// affectedBy returns the changed paths that hold a finding.
func (k *baseline) affectedBy(changed map[string]bool) (names []string) {
	for name := range k.paths {
		for ; len(name) > 1; name = path.Dir(name) { // its folder may have been moved
			if changed[name] {
				names = append(names, name)
			}
		}
	}
	return names
}

func (k *baseline) heldBy(ended []int) bool {
	return slices.ContainsFunc(ended, func(pid int) bool { return k.pids[pid] })
}

// keepCertain leaves in a quick look's report the findings that a full sweep
// would agree with, and returns where the others and its gaps are. A quick look
// follows few pointers, so it does not know whose a file is, nor Doppler's tokens.
func (k *baseline) keepCertain(report *inventory.Report) (unsettled []spot) {
	for _, gap := range report.Gaps {
		unsettled = append(unsettled, spot{gap.Path, gap.PID})
	}
	report.Gaps = nil
	report.Keys = slices.DeleteFunc(report.Keys, func(row inventory.Row) bool {
		if !row.Status.IsFinding() || len(row.Sightings) == 0 {
			return true
		}
		certain := k.isCertain(row)
		if !certain {
			unsettled = append(unsettled, spotsOf(row)...)
		} else if k.swept {
			k.note(row)
		}
		return !certain
	})
	return unsettled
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
