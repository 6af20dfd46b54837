package inventory

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/naming"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// A value is a key of the sweep, with the entries that locate it.
type value struct {
	scan.Key
	entries []*entry
}

func (v *value) anywhere(test func(scan.Sighting) bool) bool {
	return slices.ContainsFunc(v.Sightings, test)
}

func (v *value) removal() *entry {
	if i := slices.IndexFunc(v.entries, func(e *entry) bool { return e.Action != keep }); i >= 0 {
		return v.entries[i]
	}
	return nil
}

func isGeneric(kind string) bool { return kind == rules.KindSecret || kind == rules.KindPassword }

// hasKind takes the generic kinds for one, since a value's name alone decides between them.
func (v *value) hasKind(kind string) bool {
	return slices.Contains(v.Kinds, kind) || isGeneric(kind) && (len(v.Kinds) == 0 || isGeneric(v.Kinds[0]))
}

// locate binds each entry to its values: by fingerprint and name, and then by
// place for the values that no entry has taken.
func (d *differ) locate() {
	found := map[*entry]bool{}
	for _, e := range d.entries() {
		for _, v := range d.values {
			if slices.Contains(e.Fingerprint, v.Fingerprint) || d.named(e, v) {
				v.entries, found[e] = append(v.entries, e), true
			}
		}
	}
	// A kept entry goes first, lest an entry for the rest of its file take its key.
	for _, kept := range []bool{true, false} {
		for _, v := range d.values {
			if len(v.entries) > 0 || v.Sought {
				continue
			}
			for _, e := range d.entries() {
				if (e.Action == keep) == kept && (e.Rotates || !found[e]) && d.placed(e, v) {
					v.entries = append(v.entries, e)
				}
			}
		}
	}
}

func (d *differ) named(e *entry, v *value) bool {
	// Two logins can have the same field names, and are then told apart by kind and place.
	if e.Action != keep && (e.Kind != "" && !v.hasKind(e.Kind) && !naming.EnvStyle(e.Name)) {
		return false
	}
	return v.anywhere(func(s scan.Sighting) bool {
		called := s.Name == e.Name || s.Field == e.Name || strings.HasSuffix(s.Field, "."+e.Name)
		return called && (naming.EnvStyle(e.Name) || len(e.In) == 0 || e.lists(s)) && d.within(e, s)
	})
}

// placed reports whether e, whose name is then only a label, means v by its place and kind.
func (d *differ) placed(e *entry, v *value) bool {
	if e.Kind != "" && !v.hasKind(e.Kind) || e.Kind == "" && len(e.Fingerprint) > 0 {
		return false
	}
	if e.Rotates && len(e.In) == 0 {
		return !isGeneric(e.Kind) && v.anywhere(func(s scan.Sighting) bool { return !inProcess(s) && d.allows(e, s) })
	}
	return v.anywhere(func(s scan.Sighting) bool {
		// An entry for one variable does not stand for the other variables in its file.
		return e.lists(s) && (e.Rotates || !naming.EnvStyle(e.Name) || !naming.EnvStyle(s.Name))
	})
}
