package index

import (
	"slices"
	"time"
)

// Needles stand for the names and values that a search looks for. They are keyed hashes, sorted and distinct.
type Needles []uint64

// NewNeedles takes over hashes.
func NewNeedles(hashes []uint64) Needles {
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Has reports whether needle is among them.
func (n Needles) Has(needle uint64) bool {
	_, found := slices.BinarySearch(n, needle)
	return found
}

func (n Needles) include(others Needles) bool {
	for _, needle := range others {
		at, found := slices.BinarySearch(n, needle)
		if !found {
			return false
		}
		n = n[at:]
	}
	return true
}

// A Search is the number of a set of Needles.
type Search uint8

// None is for what has to be read by every search, as something was found in it.
const None Search = 0

// Searches is a set of them.
type Searches uint64

// Has is false for None.
func (s Searches) Has(search Search) bool { return s&(1<<search) != 0 }

// MaxSearches is how many fit in Searches. storedSearches leaves room for those of one sweep.
const MaxSearches, storedSearches = 64, 40

// Begin numbers a search of this sweep.
func (x *Index) Begin(needles Needles) Search {
	x.mu.Lock()
	defer x.mu.Unlock()
	// Never as a loaded one, which Exempt may yet extend.
	at := slices.IndexFunc(x.searches[x.loaded:], func(other Needles) bool { return slices.Equal(other, needles) })
	if at < 0 {
		at, x.searches = len(x.searches)-x.loaded, append(x.searches, needles)
	}
	return Search(x.loaded + at)
}

// Covering returns the searches that have looked for all of needles.
func (x *Index) Covering(needles Needles) (covering Searches) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for search, has := range x.searches {
		if Search(search) != None && has.include(needles) {
			covering |= 1 << search
		}
	}
	return covering
}

// IsOlderThan reports whether all the loaded files were last changed before a time.
func (x *Index) IsOlderThan(t time.Time) bool { return !t.Before(x.horizon) }

// Exempt counts the loaded files as searched for a value that is newer than they are, unless one of them has been.
func (x *Index) Exempt(needles Needles) {
	x.mu.Lock()
	defer x.mu.Unlock()
	loaded := x.searches[1:x.loaded]
	if slices.ContainsFunc(loaded, func(has Needles) bool { return slices.ContainsFunc(needles, has.Has) }) {
		return
	}
	for i, has := range loaded {
		loaded[i] = NewNeedles(slices.Concat(has, needles))
	}
}

// renumber keeps the latest of the searches that are used. An older one is stored as a kept one that it includes, or else as None.
func (x *Index) renumber(used Searches) (kept []Needles, numbers [MaxSearches]Search) {
	var order []Search
	for search := Search(len(x.searches) - 1); search != None; search-- {
		if used.Has(search) {
			order = append(order, search)
		}
	}
	for _, search := range order {
		has := x.searches[search]
		at := slices.IndexFunc(kept, func(other Needles) bool {
			return slices.Equal(other, has) || len(kept) == storedSearches && has.include(other)
		})
		if at < 0 && len(kept) < storedSearches {
			at, kept = len(kept), append(kept, has)
		}
		numbers[search] = Search(at + 1)
	}
	// The latest goes last again.
	slices.Reverse(kept)
	for search, number := range numbers {
		if number != None {
			numbers[search] = Search(len(kept)) + 1 - number
		}
	}
	return kept, numbers
}
