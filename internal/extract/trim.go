package extract

import (
	"slices"

	"github.com/keysweep/keysweep/internal/limits"
)

// Trim cuts the result down to about size places, besides those of its Reserved
// values, and returns what is left of that size. Repeats go first, which are
// still counted, and then the last values, which makes whole false.
func (r *Result) Trim(size int) (left int, whole bool) {
	if left = r.size(); left <= size {
		return left, true
	}
	locations, before := max(size/len(r.Values), 1), len(r.Values)
	kept := &Result{byValue: map[string]*FoundValue{}}
	left = 0
	for _, found := range r.Values {
		if !found.Reserved {
			if left >= size {
				continue
			}
			found.Locations = slices.Clone(found.Locations[:min(len(found.Locations), locations)])
			left += found.size()
		}
		kept.Values, kept.byValue[found.Value.Reveal()] = append(kept.Values, found), found
	}
	r.Values, r.byValue = kept.Values, kept.byValue
	return left, len(r.Values) == before
}

func (r *Result) size() (size int) {
	for _, found := range r.Values {
		if !found.Reserved {
			size += found.size()
		}
	}
	return size
}

// size counts a long value as further places, as it takes as much memory.
func (f *FoundValue) size() int { return len(f.Locations) + len(f.Value.Reveal())/limits.FieldSize }
