package inventory

import (
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

// This file keeps an entry to remove from taking what only resembles its key:
// another value under its name, or its guessable value under another name.

// spares reports whether e is to remove the values that it pins, and v is none of them.
func (e *entry) spares(v *value) bool {
	return declared.Key{Action: e.Action, Fingerprints: e.Fingerprint}.Spares(v.Fingerprint)
}

// standsFor reports whether a guessable value in this place can be e's key. A label with no "in" rules no place out.
func (e *entry) standsFor(s scan.Sighting) bool {
	return calls(s, e.Name) || e.hasInItsFile(s) || len(e.In) == 0 && declared.Key{Name: e.Name}.IsLabel()
}

// hasOnlyOtherNames reports whether e is to remove a guessable value that is nowhere its key.
func (e *entry) hasOnlyOtherNames(v *value) bool {
	return e.Action != keep && v.Guessable && !v.anywhere(e.standsFor)
}

// offer binds an entry that has located v, unless v only resembles its key, and reports whether it did.
func (v *value) offer(e *entry) bool {
	switch {
	case e.spares(v):
		v.namesakeOf = append(v.namesakeOf, e)
	case e.hasOnlyOtherNames(v):
		v.sameAs = e
	default:
		v.entries = append(v.entries, e)
		return true
	}
	return false
}

// splitOffOtherNames makes a key of its own of the places where a guessable value to remove has another name.
func (d *differ) splitOffOtherNames() {
	for _, v := range d.values {
		if !v.Guessable || v.removal() == nil {
			continue
		}
		v.sameAs = nil
		rest := &value{Key: v.Key, sameAs: v.removal()}
		rest.Sightings = takeOut(&v.Sightings, func(s scan.Sighting) bool {
			return !slices.ContainsFunc(v.entries, func(e *entry) bool { return e.Action != keep && e.standsFor(s) })
		})
		if len(rest.Sightings) == 0 {
			continue
		}
		rest.entries = slices.DeleteFunc(slices.Clone(v.entries), func(e *entry) bool { return e.Action != keep || !rest.anywhere(e.standsFor) })
		// An entry that keeps the value under the very name that is to go is still at odds with the removal.
		v.entries = slices.DeleteFunc(v.entries, func(e *entry) bool {
			return slices.Contains(rest.entries, e) && !v.anywhere(func(s scan.Sighting) bool { return calls(s, e.Name) })
		})
		d.values = append(d.values, rest)
	}
}

// noteSpared says why a value that resembles a key to remove is not removed, and how to end the finding.
func (v *value) noteSpared(row *Row) {
	row.OtherName = v.sameAs != nil
	if row.Status != Unexpected && row.Status != Reappeared {
		return
	}
	for _, e := range slices.Concat(v.namesakeOf, v.entries) {
		if e.spares(v) {
			row.note(`The entry %s at %s has another fingerprint, so this value will not be removed. To remove it too, add its fingerprint to that entry. To keep it, add a "keep" entry with its fingerprint.`,
				shown(e.Name), e.position)
			break
		}
	}
	if row.OtherName {
		row.note(`This has the same value as %s. That value is easy to guess, so it is removed only under that name. If this is a copy, declare it too; if not, "keep" or "ignore" it.`, shown(v.sameAs.Name))
	}
}

func (d *differ) spared() (spared ledger.Spared) {
	for _, v := range d.values {
		for _, e := range v.namesakeOf {
			if !slices.Contains(v.entries, e) {
				spared.Namesakes = append(spared.Namesakes, d.namesake(e, v))
			}
		}
		if v.sameAs != nil {
			spared.UnderOtherNames = append(spared.UnderOtherNames, v.Fingerprint)
		}
	}
	return spared
}

func (d *differ) namesake(e *entry, v *value) ledger.Namesake {
	return ledger.Namesake{Fingerprint: v.Fingerprint, Agent: e.declaration().Agent, Name: e.Name, Root: d.coverage.Root}
}
