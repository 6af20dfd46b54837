// Package origin remembers where decoded text came from, so that a value which
// was found in it can be changed in the file. Start at Text and Place.
package origin

import "slices"

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }

// Overlaps reports whether the two have a byte in common.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// A Change puts Text in the place of a span.
type Change struct {
	Span
	Text string
}

// Apply returns a copy of data with the changes, which are in order and do not overlap.
func Apply(data []byte, changes []Change) []byte {
	out, at := make([]byte, 0, len(data)), 0
	for _, c := range changes {
		out, at = append(append(out, data[at:c.Start]...), c.Text...), c.End
	}
	return append(out, data[at:]...)
}

// joined drops the empty spans, and makes one of those that touch.
func joined(spans []Span) (all []Span) {
	for _, s := range slices.DeleteFunc(spans, func(s Span) bool { return s.Start >= s.End }) {
		if n := len(all); n > 0 && s.Start <= all[n-1].End {
			all[n-1].End = max(all[n-1].End, s.End)
		} else {
			all = append(all, s)
		}
	}
	return all
}
