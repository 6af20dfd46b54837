package inventory

import (
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

// A guessable value to remove is pending under its declared name, and also in a file under "in"
// where it is not another variable's value. In that second case its removal is a step by hand.
// Ignoring it under another name does not hide it if it returns under the removed name.

// A value is a key of the sweep, with the entries that locate it.
type value struct {
	scan.Key
	entries []*entry
	record  *ledger.Key
	// removed is when the value was, or its name if newValue is set.
	removed  time.Time
	newValue bool
	// namesakeOf has the entries to remove that locate it, and are about other values.
	namesakeOf []*entry
	// sameAs is the entry to remove that has this guessable value under another name.
	sameAs *entry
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

// isGeneric is false for an entry that declares no kind.
func isGeneric(kind string) bool { return kind != "" && classify.IsGenericKind(kind) }

// hasKind takes the generic kinds for one, since a value's name alone decides between them.
func (v *value) hasKind(kind string) bool {
	return slices.Contains(v.Kinds, kind) || isGeneric(kind) && (len(v.Kinds) == 0 || isGeneric(v.Kinds[0]))
}

// locate binds each entry to its values: by fingerprint, by name, and then by
// place for the values that no entry has taken.
func (d *differ) locate() {
	found := map[*entry]bool{}
	bind := func(locates func(*entry, *value) bool) {
		var newly []*entry
		for _, v := range d.values {
			matched := slices.DeleteFunc(d.entries(), func(e *entry) bool { return slices.Contains(v.entries, e) || !locates(e, v) })
			for _, e := range matched {
				if v.offer(e) {
					newly = append(newly, e)
				}
			}
		}
		for _, e := range newly {
			found[e] = true
		}
	}
	bind(func(e *entry, v *value) bool { return slices.Contains(e.Fingerprint, v.Fingerprint) })
	bind(func(e *entry, v *value) bool {
		return classify.IsEnvName(e.Name) && d.named(e, v) || len(v.entries) == 0 && !found[e] && d.namedAsField(e, v)
	})
	// A kept entry goes first, lest an entry for the rest of its file take its key.
	for _, kept := range []bool{true, false} {
		bind(func(e *entry, v *value) bool {
			return (e.Action == keep) == kept && len(v.entries) == 0 && !v.Sought &&
				((e.Rotates && len(e.In) > 0 || !found[e]) && d.placed(e, v) || d.superseded(e, v))
		})
	}
}

func calls(s scan.Sighting, name string) bool {
	return declared.Key{Name: name}.Names(s.Name, s.Field)
}

func (d *differ) named(e *entry, v *value) bool {
	return v.anywhere(func(s scan.Sighting) bool { return calls(s, e.Name) && d.within(e, s) })
}

// namedAsField is for a name such as "token", which many tools use. It counts
// only together with all else that the entry says.
func (d *differ) namedAsField(e *entry, v *value) bool {
	if len(e.In) > 0 {
		return (e.Action == keep || e.Kind == "" || v.hasKind(e.Kind)) && v.anywhere(func(s scan.Sighting) bool { return calls(s, e.Name) && e.lists(s) })
	}
	return (e.Kind == "" || v.hasKind(e.Kind)) && (e.Action == keep || len(e.Fingerprint) == 0) && d.named(e, v)
}

// placed reports whether e, whose name is then only a label, means v by its place and kind.
func (d *differ) placed(e *entry, v *value) bool {
	if e.Kind != "" && !v.hasKind(e.Kind) || e.Kind == "" && len(e.Fingerprint) > 0 {
		return false
	}
	if e.Rotates && len(e.In) == 0 {
		return !isGeneric(e.Kind) && !classify.IsEnvName(e.Name) && v.anywhere(func(s scan.Sighting) bool { return s.Source == scan.SourceLogin && d.allows(e, s) })
	}
	return v.anywhere(e.hasInItsFile)
}

// hasInItsFile does not let an entry for one variable stand for the other variables there.
func (e *entry) hasInItsFile(s scan.Sighting) bool {
	return e.lists(s) && (!classify.IsEnvName(e.Name) || !classify.IsEnvName(s.Name))
}

// superseded recognises the earlier tokens of a login that rotates, which stay in its agent's memory.
func (d *differ) superseded(e *entry, v *value) bool {
	return e.Rotates && v.hasKind(e.Kind) && (!isGeneric(e.Kind) || d.named(e, v)) &&
		!v.anywhere(func(s scan.Sighting) bool {
			return s.Source != scan.SourceMemory || !d.allows(e, s) || e.agent == nil && !d.holdersOf(e)[s.PID]
		})
}

// holdersOf returns the processes that have the key which is now in e's place. A key of the host has no agent, so only they can have had an earlier one.
func (d *differ) holdersOf(e *entry) map[int]bool {
	if d.holders[e] == nil {
		d.holders[e] = map[int]bool{}
		for _, v := range d.values {
			if !d.placed(e, v) {
				continue
			}
			for _, s := range v.Sightings {
				d.holders[e][s.PID] = d.holders[e][s.PID] || inProcess(s)
			}
		}
	}
	return d.holders[e]
}
