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
	"github.com/keysweep/keysweep/rules"
)

// An Extractor is safe for concurrent use.
type Extractor struct {
	Rules *rules.Set
	// Known, if set, holds the values that were found elsewhere. A file that
	// has none of them then gives an empty Haul: it has been read before.
	Known *rules.Known
	// Hurried leaves out the parsing in pieces, for a look at changes that a whole sweep follows.
	Hurried bool
	// Sought, if set, says that a named value is wanted though no rule calls it a credential.
	Sought func(name string, value secret.Value) bool
	// Wanted, if set, returns the declared or removed key that a value may be, or "".
	Wanted func(name string, value secret.Value) string
}

// A Haul is what one source holds.
type Haul struct {
	Values   []*Found
	Pointers []Pointer
	// Users are the accounts that a unit or a crontab runs as.
	Users []string
	Clues fallback.Clues
	// Project and Config are set where Doppler has named them.
	Project, Config string

	byValue map[string]*Found
	// reserved counts, for each wanted key, the values that were taken past the limit.
	reserved map[string]int
	pointed  map[Pointer]bool
	// cuts is set by all the cores that search a stream.
	cuts atomic.Uint32
}

// Found is one value in one source.
type Found struct {
	Value secret.Value
	// Kind is empty for a value that is only known from elsewhere, or sought.
	Kind string
	// Exact says that it was looked for as it is, so its start and end are no guess.
	Exact bool
	// Wanted is what the Extractor said of it. Reserved keeps Trim from taking it.
	Wanted   string
	Reserved bool
	Spots    []Spot
	// Count includes the spots past limits.Spots.
	Count int
	last  Spot
}

// A Spot is a line or a field.
type Spot struct {
	Line                  int
	Field, Name, Encoding string
}

// Generic reports whether kind says no more than that a value is a secret.
func Generic(kind string) bool {
	return kind == "" || kind == rules.KindSecret || kind == rules.KindPassword
}

func betterKind(old, offered string) string {
	if old == "" || Generic(old) && !Generic(offered) {
		return offered
	}
	return old
}

func (h *Haul) entryFor(value secret.Value, kind, wanted string) *Found {
	found := h.byValue[value.Reveal()]
	if found == nil {
		if !h.admits(kind, wanted) {
			h.cut(tooManyValues)
			return nil
		}
		if h.byValue == nil {
			h.byValue = map[string]*Found{}
		}
		found = &Found{Value: value}
		h.byValue[value.Reveal()], h.Values = found, append(h.Values, found)
	}
	found.Kind, found.Exact = betterKind(found.Kind, kind), found.Exact || kind == ""
	found.Wanted = cmp.Or(found.Wanted, wanted)
	return found
}

// admits keeps a flood of tokens from burying one that is being looked for.
func (h *Haul) admits(kind, wanted string) bool {
	if len(h.Values) < limits.Values || kind == "" && len(h.Values) < limits.Copies {
		return true
	}
	if wanted == "" || h.reserved[wanted] == limits.ReserveInSource {
		return false
	}
	if h.reserved == nil {
		h.reserved = map[string]int{}
	}
	h.reserved[wanted]++
	return true
}

// Add records a value at a spot. Twice in one line and field counts once.
func (h *Haul) Add(value secret.Value, kind string, spot Spot) { h.add(value, kind, "", spot) }

func (h *Haul) add(value secret.Value, kind, wanted string, spot Spot) {
	found := h.entryFor(value, kind, wanted)
	samePlace := func(other Spot) bool { return other.Line == spot.Line && other.Field == spot.Field }
	if found == nil || found.Count > 0 && samePlace(found.last) || slices.ContainsFunc(found.Spots, samePlace) {
		return
	}
	if found.Count, found.last = found.Count+1, spot; len(found.Spots) < limits.Spots {
		found.Spots = append(found.Spots, spot)
	}
}

// Merge takes in another reading of the same source: for each value, the one that saw more of it.
func (h *Haul) Merge(other *Haul) {
	h.cut(other.Cuts())
	for _, offered := range other.Values {
		if offered.Exact {
			h.entryFor(offered.Value, "", offered.Wanted)
		}
		found := h.entryFor(offered.Value, offered.Kind, offered.Wanted)
		if found != nil && (offered.Count > found.Count || offered.Count == found.Count && found.Spots[0].Field == "" && offered.Spots[0].Field != "") {
			found.Spots, found.Count = offered.Spots, offered.Count
		}
	}
}

// Drop removes the values for which unwanted is true.
func (h *Haul) Drop(unwanted func(value string) bool) {
	h.Values = slices.DeleteFunc(h.Values, func(found *Found) bool { return unwanted(found.Value.Reveal()) })
	maps.DeleteFunc(h.byValue, func(value string, _ *Found) bool { return unwanted(value) })
}

// Include adds what a file within this source holds. within has that file's name as its Field, and how it was packed.
func (h *Haul) Include(inner *Haul, within Spot) {
	h.cut(inner.Cuts())
	h.Clues.Merge(&inner.Clues)
	for _, found := range inner.Values {
		for _, spot := range found.Spots {
			spot.Field, spot.Encoding = strings.TrimSpace(within.Field+" "+spot.Field), cmp.Or(within.Encoding, spot.Encoding)
			h.add(found.Value, found.Kind, found.Wanted, spot)
		}
		if added := h.byValue[found.Value.Reveal()]; added != nil {
			added.Count += found.Count - len(found.Spots)
		}
	}
}
