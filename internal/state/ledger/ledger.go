// Package ledger remembers the keys that are to be removed or have been, without their values.
package ledger

import (
	"slices"
	"time"
)

// A Ledger is the history of one state folder. The zero value is an empty one.
type Ledger struct {
	Keys      []*Key     `json:"keys"`
	Names     []*Name    `json:"names"`
	Namesakes []Namesake `json:"namesakes,omitempty"`
}

// A Declaration names an entry of the inventory. Agent is empty for the host's.
type Declaration struct {
	Agent  string `json:"agent,omitempty"`
	Name   string `json:"name"`
	Action string `json:"action"`
}

// Is compares the entries that two declarations name.
func (d Declaration) Is(other Declaration) bool {
	return d.Agent == other.Agent && d.Name == other.Name
}

// A Key is one value.
type Key struct {
	Fingerprint string `json:"fingerprint"`
	Declaration
	// Also has the other entries that were to remove it.
	Also []Declaration `json:"also,omitempty"`
	Kind string        `json:"kind,omitempty"`
	// Trace is empty for a guessable value, and for a short one that an earlier release recorded. Guessable tells them apart.
	Trace     string `json:"trace,omitempty"`
	Guessable bool   `json:"guessable,omitempty"`
	// Root is the --root of the sweep that saw it. Only such a sweep can see it gone.
	Root string `json:"root,omitempty"`
	// Paths are the files that have held it.
	Paths     []string  `json:"paths,omitempty"`
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
	// Removed is when it was first seen gone, or retired.
	Removed time.Time `json:"removed,omitzero"`
	// Back is when it was first seen again, if it has not been seen gone since.
	Back time.Time `json:"back,omitzero"`
	// Revoked is when its issuer was first seen to refuse it.
	Revoked time.Time `json:"revoked,omitzero"`
	// AcceptedBy is the issuer that last accepted it, and RefusedBy the one that has refused it since.
	AcceptedBy string `json:"accepted_by,omitempty"`
	RefusedBy  string `json:"refused_by,omitempty"`
}

// WasOf reports whether the value has been that of an entry.
func (k *Key) WasOf(d Declaration) bool { return k.Is(d) || slices.ContainsFunc(k.Also, d.Is) }

// A Name is an entry that has been seen with no value at all.
type Name struct {
	Declaration
	Root    string    `json:"root,omitempty"`
	Removed time.Time `json:"removed"`
}

// Key returns the record of a fingerprint, or nil.
func (l *Ledger) Key(fingerprint string) *Key {
	if i := slices.IndexFunc(l.Keys, func(k *Key) bool { return k.Fingerprint == fingerprint }); i >= 0 {
		return l.Keys[i]
	}
	return nil
}

// Name returns the record of an entry under one root, or nil.
func (l *Ledger) Name(d Declaration, root string) *Name {
	if i := slices.IndexFunc(l.Names, func(n *Name) bool { return n.Is(d) && n.Root == root }); i >= 0 {
		return l.Names[i]
	}
	return nil
}

// An Observation is what one sweep says.
type Observation struct {
	Root    string
	Started time.Time
	// Conclusive says that the sweep was whole, read memory and left no gap.
	Conclusive bool
	// ToRemove are the values seen that should not be here. Reappeared has the fingerprints of those that are back.
	ToRemove   []Key
	Reappeared map[string]bool
	// Present has every value seen, and Kept those that are now declared to stay.
	Present, Kept map[string]bool
	// Gone are the entries to remove that had no value.
	Gone      []Declaration
	Namesakes []Namesake
}

// maxPaths bounds the files that are remembered for one key.
const maxPaths = 1000

// Observe brings the ledger up to date with a sweep.
func (l *Ledger) Observe(o Observation) {
	for _, n := range o.Namesakes {
		l.noteNamesake(n)
	}
	for _, seen := range o.ToRemove {
		k := l.Key(seen.Fingerprint)
		if k == nil {
			k = &Key{Fingerprint: seen.Fingerprint, Declaration: seen.Declaration, Root: o.Root}
			l.Keys = append(l.Keys, k)
		}
		k.see(seen, o)
		if o.Reappeared[k.Fingerprint] && k.Back.IsZero() {
			k.Back = o.Started
		}
	}
	// Until a key is removed, a team can change its mind and keep it.
	l.Keys = slices.DeleteFunc(l.Keys, func(k *Key) bool { return k.Removed.IsZero() && o.Kept[k.Fingerprint] })
	if !o.Conclusive {
		return
	}
	for _, k := range l.Keys {
		// Another sweep may have seen it since this one began.
		if k.Root == o.Root && !o.Present[k.Fingerprint] && !k.LastSeen.After(o.Started) {
			if k.Back = (time.Time{}); k.Removed.IsZero() {
				k.Removed = o.Started
			}
		}
	}
	for _, d := range o.Gone {
		if !slices.ContainsFunc(l.Keys, func(k *Key) bool { return k.Is(d) && k.Root == o.Root && k.Removed.IsZero() }) {
			l.removeName(d, o.Root, o.Started)
		}
	}
}

func (k *Key) see(seen Key, o Observation) {
	if k.FirstSeen.IsZero() {
		k.FirstSeen, k.Kind = o.Started, seen.Kind
	}
	for _, d := range seen.Also {
		if !k.WasOf(d) {
			k.Also = append(k.Also, d)
		}
	}
	if k.Trace, k.Guessable = seen.Trace, seen.Trace == ""; k.Root != o.Root {
		return
	}
	if o.Started.After(k.LastSeen) {
		k.LastSeen = o.Started
	}
	earlier := slices.DeleteFunc(k.Paths, func(path string) bool { return slices.Contains(seen.Paths, path) })
	k.Paths = slices.Concat(seen.Paths, earlier)
	k.Paths = k.Paths[:min(len(k.Paths), maxPaths)]
}

func (l *Ledger) removeName(d Declaration, root string, at time.Time) {
	if l.Name(d, root) == nil {
		l.Names = append(l.Names, &Name{d, root, at})
	}
}

// Retire records a value as removed, whether or not a sweep has seen it, and
// its name too unless that is still in use.
func (l *Ledger) Retire(retired Key, nameInUse bool, now time.Time) {
	k := l.Key(retired.Fingerprint)
	if k == nil {
		k = &retired
		l.Keys = append(l.Keys, k)
	}
	if k.Removed.IsZero() {
		k.Removed = now
	}
	if !nameInUse {
		l.removeName(retired.Declaration, retired.Root, now)
	}
}

// Reinstate takes back the removal of a key, and of its name: it is to be removed, and not yet.
func (l *Ledger) Reinstate(fingerprint string, d Declaration, root string) {
	if k := l.Key(fingerprint); k != nil {
		k.Removed, k.Back = time.Time{}, time.Time{}
	}
	l.Names = slices.DeleteFunc(l.Names, func(n *Name) bool { return n.Is(d) && n.Root == root })
}

// Forget takes a key out, and its name too unless another key has it.
func (l *Ledger) Forget(fingerprint string) {
	k := l.Key(fingerprint)
	if k == nil {
		return
	}
	l.Keys = slices.DeleteFunc(l.Keys, func(other *Key) bool { return other == k })
	if !slices.ContainsFunc(l.Keys, func(other *Key) bool { return other.Is(k.Declaration) }) {
		l.Names = slices.DeleteFunc(l.Names, func(n *Name) bool { return n.Is(k.Declaration) })
		l.Namesakes = slices.DeleteFunc(l.Namesakes, func(n Namesake) bool { return n.isOf(k.Declaration) })
	}
}
