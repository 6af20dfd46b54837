package inventory

import (
	"slices"

	"github.com/keysweep/keysweep/scan"
)

// This file judges the copies that nobody can edit: those in archives, git's objects and the journal.

func isPacked(s scan.Sighting) bool { return s.Packing != "" && !inProcess(s) }

// OnlyPacked reports whether the key is here, and only in archives, git's objects or the journal.
func (r *Row) OnlyPacked() bool {
	return len(r.Sightings) > 0 && !slices.ContainsFunc(r.Sightings, func(s Sighting) bool { return !isPacked(s.Sighting) })
}

func (v *value) onlyPacked() bool {
	return !v.anywhere(func(s scan.Sighting) bool { return !isPacked(s) })
}

// isRevoked is false for a value that an entry keeps, as that agent would be left with a dead key and no finding.
func (v *value) isRevoked() bool {
	return v.record.ProvedRevoked() && v.onlyPacked() && !slices.ContainsFunc(v.entries, func(e *entry) bool { return e.Action == keep })
}

// notePacked gives the way out for a key to remove that has only packed copies.
func notePacked(row *Row, v *value) {
	const onlyPacked = "Only packed copies are left, which cannot be edited. "
	switch {
	case !v.onlyPacked():
	case row.Status == Revoked:
		row.note(onlyPacked + "They no longer work, so they can stay.")
	case row.Revocation == "revoked" && !v.record.ProvedRevoked():
		row.note(onlyPacked + `That issuer was never seen to accept the key, so it may still work at another instance. "keysweep plan" says how to remove the copies.`)
	default:
		row.note(onlyPacked + `"keysweep plan" says how to remove them, or how to settle them by revoking the key.`)
	}
}
