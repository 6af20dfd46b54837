// Package extract finds the credentials in one file, environment or command
// line, and the paths that it points at. It opens no path itself.
package extract

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
)

// An Extractor is safe for concurrent use.
type Extractor struct {
	Rules *rules.Set
	// Known, if set, holds the values that were found elsewhere. A file that
	// has none of them then gives an empty Result: it has been read before.
	Known *rules.Known
	// KnownOnly leaves out the rules, even in a file that has a Known value. It is for installed code, which is full of test keys.
	KnownOnly bool
	// Watched, if set, is searched for along with the rules. That adds nothing to a Result: Spotted is
	// called, perhaps from several cores, if a reading with those as its Known values might find one.
	Watched *rules.Known
	Spotted func()
	// Memo, if set, is of the one text that Large is given.
	Memo ChunkMemo
	// Sought, if set, says that a named value is wanted though no rule calls it a credential.
	Sought func(name string, value secret.Value) bool
	// Wanted, if set, returns the declared or removed key that a value may be, or "".
	Wanted func(name string, value secret.Value) string
}

// A Result is what one source holds.
type Result struct {
	Values   []*FoundValue
	Pointers []Pointer
	// Users are the accounts that a unit or a crontab runs as.
	Users []string
	Clues fallback.Clues
	// Project and Config are set where Doppler has named them.
	Project, Config string

	byValue map[string]*FoundValue
	// reserved counts, for each wanted key, the values that were taken past the limit.
	reserved map[string]int
	pointed  map[Pointer]bool
	// cuts is set by all the cores that search a stream.
	cuts atomic.Uint32
}

// IsBlank reports whether the source has nothing at all to tell.
func (r *Result) IsBlank() bool {
	return len(r.Values)+len(r.Pointers)+len(r.Users) == 0 && r.Cuts() == 0 && r.Clues.IsEmpty()
}

// FoundValue is one value in one source.
type FoundValue struct {
	Value secret.Value
	// Kind is empty for a value that is only known from elsewhere, or sought.
	Kind string
	// Exact says that it was looked for as it is, so its start and end are no guess.
	Exact bool
	// Wanted is what the Extractor said of it. Reserved keeps Trim from taking it.
	Wanted    string
	Reserved  bool
	Locations []Location
	// Count includes the locations past limits.Locations.
	Count int
	last  Location
	// ByRule is where a rule first saw it, if it had been seen as a known value before.
	ByRule *Location
}

// A Location is a line or a field.
type Location struct {
	Line                  int
	Field, Name, Encoding string
	// Packing and Member are as in a sweep's Sighting.
	Packing, Member string
}

func betterKind(old, offered string) string {
	if old == "" || classify.IsGenericKind(old) && !classify.IsGenericKind(offered) {
		return offered
	}
	return old
}

func (r *Result) entryFor(value secret.Value, kind, wanted string) *FoundValue {
	found := r.byValue[value.Reveal()]
	if found == nil {
		if !r.admits(kind, wanted) {
			r.cut(tooManyValues)
			return nil
		}
		if r.byValue == nil {
			r.byValue = map[string]*FoundValue{}
		}
		found = &FoundValue{Value: value}
		r.byValue[value.Reveal()], r.Values = found, append(r.Values, found)
	}
	found.Kind, found.Exact = betterKind(found.Kind, kind), found.Exact || kind == ""
	found.Wanted = cmp.Or(found.Wanted, wanted)
	return found
}

// admits keeps a flood of tokens from burying one that is being looked for.
func (r *Result) admits(kind, wanted string) bool {
	if len(r.Values) < limits.Values || kind == "" && len(r.Values) < limits.Copies {
		return true
	}
	if wanted == "" || r.reserved[wanted] == limits.ReserveInSource {
		return false
	}
	if r.reserved == nil {
		r.reserved = map[string]int{}
	}
	r.reserved[wanted]++
	return true
}

// Add records a value at a location. Twice in one line and field counts once.
func (r *Result) Add(value secret.Value, kind string, location Location) {
	r.add(value, kind, "", location)
}

func (r *Result) add(value secret.Value, kind, wanted string, location Location) {
	if known := r.byValue[value.Reveal()]; known != nil && known.Kind == "" && kind != "" {
		known.ByRule = new(location)
	}
	found := r.entryFor(value, kind, wanted)
	samePlace := func(other Location) bool {
		return other.Line == location.Line && other.Field == location.Field && other.Member == location.Member
	}
	if found == nil || found.Count > 0 && samePlace(found.last) || slices.ContainsFunc(found.Locations, samePlace) {
		return
	}
	if found.Count, found.last = found.Count+1, location; len(found.Locations) < limits.Locations {
		found.Locations = append(found.Locations, location)
	}
}

// Merge takes in another reading of the same source: for each value, the one that saw more of it.
func (r *Result) Merge(other *Result) {
	r.cut(other.Cuts())
	for _, offered := range other.Values {
		if offered.Exact {
			r.entryFor(offered.Value, "", offered.Wanted)
		}
		found := r.entryFor(offered.Value, offered.Kind, offered.Wanted)
		if found != nil && (offered.Count > found.Count || offered.Count == found.Count && found.Locations[0].Field == "" && offered.Locations[0].Field != "") {
			found.Locations, found.Count, found.ByRule = offered.Locations, offered.Count, offered.ByRule
		}
	}
}

// Drop removes the values for which unwanted is true.
func (r *Result) Drop(unwanted func(value string) bool) {
	r.Values = slices.DeleteFunc(r.Values, func(found *FoundValue) bool { return unwanted(found.Value.Reveal()) })
	maps.DeleteFunc(r.byValue, func(value string, _ *FoundValue) bool { return unwanted(value) })
}

// Include adds what a file within this source holds. within has that file's name as its Field, and how it was packed.
func (r *Result) Include(inner *Result, within Location) {
	r.cut(inner.Cuts())
	r.Clues.Merge(&inner.Clues)
	for _, found := range inner.Values {
		for _, location := range found.Locations {
			location.Field, location.Encoding = strings.TrimSpace(within.Field+" "+location.Field), cmp.Or(within.Encoding, location.Encoding)
			location.Packing, location.Member = within.Packing, within.Member
			r.add(found.Value, found.Kind, found.Wanted, location)
		}
		if added := r.byValue[found.Value.Reveal()]; added != nil {
			added.Count += found.Count - len(found.Locations)
		}
	}
}
