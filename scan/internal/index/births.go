package index

import (
	"slices"
	"time"
)

// A birth is a time before which a value did not exist.
type birth struct {
	After time.Time
	met   bool
}

// BornAfter returns a time before which the value of a needle did not exist, or else the zero time. It learns
// one from a value that no earlier sweep has looked for, in a place that was written after the last of them began.
func (x *Index) BornAfter(needle uint64, written time.Time) time.Time {
	x.mu.Lock()
	defer x.mu.Unlock()
	b, known := x.births[needle]
	if !known {
		if x.Origin != Loaded || written.Before(x.horizon) || slices.ContainsFunc(x.searches[:x.loaded], func(has Needles) bool { return has.Has(needle) }) {
			return time.Time{}
		}
		b.After = x.horizon
	}
	x.births[needle] = birth{b.After, true}
	return b.After
}
