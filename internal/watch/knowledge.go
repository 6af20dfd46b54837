package watch

import (
	"slices"

	"github.com/keysweep/keysweep/internal/alert"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// A knowledge is what the sweeps so far have shown. It has fingerprints and places, and no value.
type knowledge struct {
	swept bool
	// seen has each status that a value had in the last full sweep, or in a quick look since.
	seen map[string]inventory.Status
	// slots has the place and kind of each key that was as declared.
	slots map[[2]string]bool
	// paths and pids hold findings, which a change to them may end.
	paths map[string]bool
	pids  map[int]bool
}

func (k *knowledge) learn(report *inventory.Report) {
	if report == nil {
		return
	}
	*k = knowledge{true, map[string]inventory.Status{}, map[[2]string]bool{}, map[string]bool{}, map[int]bool{}}
	for _, row := range report.Keys {
		k.note(row)
	}
}

func (k *knowledge) note(row inventory.Row) {
	if len(row.Sightings) > 0 {
		k.seen[row.Fingerprint] = row.Status
	}
	for _, s := range row.Sightings {
		if !row.Status.IsFinding() || row.Status == inventory.Misplaced && !s.Misplaced {
			k.slots[[2]string{alert.PlaceOf(s.Sighting), row.Kind}] = true
		} else {
			k.paths[s.Path], k.pids[s.PID] = true, true
		}
	}
}

func (k *knowledge) affectedBy(changed map[string]bool, ended []int) bool {
	for path := range k.paths {
		if changed[path] {
			return true
		}
	}
	return slices.ContainsFunc(ended, func(pid int) bool { return k.pids[pid] })
}

// keepCertain leaves in a quick look's report the new findings that a full sweep
// would agree with, and reports whether there were no others. A quick look
// follows no pointer, so it does not know whose a file is, nor Doppler's tokens.
func (k *knowledge) keepCertain(report *inventory.Report) (allCertain bool) {
	allCertain = len(report.Gaps) == 0
	report.Gaps = nil
	report.Keys = slices.DeleteFunc(report.Keys, func(row inventory.Row) bool {
		if !row.Status.IsFinding() || len(row.Sightings) == 0 || k.seen[row.Fingerprint] == row.Status {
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

func (k *knowledge) isCertain(row inventory.Row) bool {
	anywhere := func(test func(inventory.Sighting) bool) bool { return slices.ContainsFunc(row.Sightings, test) }
	switch row.Status {
	case inventory.Reappeared, inventory.Pending:
		return true
	case inventory.Mismatched:
		return k.seen[row.Fingerprint] == ""
	case inventory.Unexpected:
		return k.swept && k.seen[row.Fingerprint] == "" && row.Kind != scan.KindSealedCache &&
			anywhere(func(s inventory.Sighting) bool {
				return s.Role != places.Login || !k.slots[[2]string{s.Path, row.Kind}]
			})
	}
	return anywhere(func(s inventory.Sighting) bool {
		return s.Misplaced && (s.PID != 0 || !slices.Contains([]string{places.Config, places.Login, places.Cache}, s.Role))
	})
}
