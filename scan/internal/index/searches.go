package index

import (
	"slices"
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
	// Never as a loaded one: this sweep lists the files that it has read, and not the unchanged ones.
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

// renumber keeps the latest of the searches that are used. The oldest become one, with the needles that they all have.
func (x *Index) renumber(used Searches) (kept []Needles, numbers [MaxSearches]Search) {
	var order []Search
	for search := Search(len(x.searches) - 1); search != None; search-- {
		if used.Has(search) {
			order = append(order, search)
		}
	}
	for _, search := range order {
		has := x.searches[search]
		at := slices.IndexFunc(kept, func(other Needles) bool { return slices.Equal(other, has) })
		if at < 0 && len(kept) < storedSearches {
			at, kept = len(kept), append(kept, has)
		} else if at < 0 {
			at = len(kept) - 1
			kept[at] = slices.DeleteFunc(slices.Clone(kept[at]), func(needle uint64) bool { return !has.Has(needle) })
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
