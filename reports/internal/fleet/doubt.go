package fleet

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file says what a later report can vouch for. Not seen is not gone.

// doubt says why a key that was here may still be, though its row in the later report, if any, has no place.
func doubt(was, row *inventory.Row, old, now *inventory.Report) string {
	anywhere := func(holds func(inventory.Sighting) bool) bool { return slices.ContainsFunc(was.Sightings, holds) }
	inProcess := anywhere(func(s inventory.Sighting) bool { return s.PID != 0 })
	// The ledger has each sweep return to the files of a key to remove, wherever they are.
	revisited := (row.Status == inventory.Gone || row.Status == inventory.Revoked) && was.Action != "" && was.Action != declared.Keep
	switch c := now.Coverage; {
	case len(now.KeyGaps()) > 0:
		return "it may be in one of the gaps"
	case anywhere(func(s inventory.Sighting) bool { return inAcceptedGap(s, now) }):
		return `its place could not be read, and "ignore" accepts that`
	case now.Agent != "" && !revisited:
		return "the report is of one agent only"
	case inProcess && (!c.Whole || lostProcesses(old.Coverage, c)):
		return "it was in a process, and not all were read this time"
	case !c.Memory && (inProcess && old.Coverage.Memory || anywhere(func(s inventory.Sighting) bool { return s.Source == scan.SourceMemory })):
		return "it was in memory, which was not read this time"
	case revisited:
	case old.Coverage.Deep && !c.Deep:
		return "it was found by a deep sweep, and this one was not deep"
	case anywhere(func(s inventory.Sighting) bool { return s.PID == 0 && !walked(s.Path, old.Coverage, c) }):
		return "it was outside the folders that were read this time"
	case row.Status == inventory.Unseen && c.Whole:
		return "the sweep itself does not call it gone"
	}
	return ""
}

func inAcceptedGap(s inventory.Sighting, r *inventory.Report) bool {
	return slices.ContainsFunc(r.Ignored, func(item inventory.IgnoreItem) bool {
		return slices.ContainsFunc(item.Gaps, func(gap scan.Gap) bool {
			return gap.PID != 0 && gap.PID == s.PID || gap.Unit != "" && gap.Unit == s.Unit || gap.Path != "" && places.Within(s.Path, gap.Path)
		})
	})
}

// lostProcesses reports whether a sweep read no process, or one tree, where the earlier one read more.
func lostProcesses(old, now scan.Coverage) bool {
	return slices.ContainsFunc(now.NotCovered, func(what string) bool {
		return strings.HasPrefix(what, "processes") && !slices.Contains(old.NotCovered, what)
	})
}

// walked is false for a process's working folder, which is read only while that runs.
func walked(path string, old, now scan.Coverage) bool {
	within := func(folder string) bool { return places.Within(path, folder) }
	skips := func(skip scan.Skip) bool { return slices.ContainsFunc(skip.Paths, within) }
	// What the earlier sweep passed over too did not keep it from finding the key.
	return slices.ContainsFunc(now.Folders, within) && (!slices.ContainsFunc(now.Skipped, skips) || slices.ContainsFunc(old.Skipped, skips))
}

func isIgnored(fingerprint string, r *inventory.Report) bool {
	return slices.ContainsFunc(r.Ignored, func(item inventory.IgnoreItem) bool {
		return slices.ContainsFunc(item.Keys, func(key inventory.IgnoredKey) bool { return key.Fingerprint == fingerprint })
	})
}

// covers reports whether a sweep was asked to look at all that another was.
func covers(r, other *inventory.Report) bool {
	c, o := r.Coverage, other.Coverage
	return (c.Whole || !o.Whole && len(o.Folders) > 0 && slices.Equal(c.Folders, o.Folders)) && (c.Memory || !o.Memory) && (c.Deep || !o.Deep) &&
		(r.Agent == "" || r.Agent == other.Agent) && (r.Inventory != "" || other.Inventory == "")
}

// mayHide reports whether a later report could lack a finding of an earlier one only for not having looked.
func mayHide(later, earlier *Host) bool {
	now, old := later.Report, earlier.Report
	if earlier.Left.FailedProbes > 0 && len(now.Probes) == 0 || len(now.Gaps) > 0 && earlier.Verdict == inventory.Findings && later.Verdict != inventory.Findings {
		return true
	}
	rows := index(now)
	for i := range old.Keys {
		was := &old.Keys[i]
		switch row := rows.counterpart(was); {
		case !was.Status.IsFinding() || !isHere(was) || isIgnored(was.Fingerprint, now):
		case (!isHere(row) || row.Status == inventory.Revoked) && doubt(was, row, old, now) != "":
			return true
		case was.Status == inventory.Excessive && row.Rights != nil && row.Rights.Verdict == inventory.RightsUnverified:
			return true
		}
	}
	return false
}
