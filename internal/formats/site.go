package formats

import (
	"slices"
	"sort"
	"strings"

	"github.com/keysweep/keysweep/internal/origin"
)

// A Span is the bytes from Start up to End.
type Span = origin.Span

// A Site is where an entry or a word stands in the data that Locate was given.
type Site struct {
	// At is the value as it is written, with its quotes.
	At Span
	// Source leads from a place in the value to the bytes that it is written with.
	Source origin.Tracer
	// Guessed says that the syntax round the value was not understood, so the value may take in some of it.
	Guessed bool
	// Item is what Remove would take out with it, and is empty if nothing can
	// be. Values that go together, such as a pair's name and value, have the same.
	Item Span
	cut  cut
	// gap is the distance back from Item to the item before it, in a list with commas.
	gap int32
}

// origins leads from offsets in a text to those in what it was made from, by
// cutting it out at base and shortening it by a byte at each of some offsets.
type origins struct {
	base      int
	shortened []int
}

// originsOf is for written with each of pairs, which all start alike, made one byte.
func originsOf(written string, base int, pairs ...string) origins {
	o := origins{base: base}
	for at := 0; ; at++ {
		skip := strings.IndexByte(written[at:], pairs[0][0])
		if at += skip; skip < 0 || at+2 > len(written) {
			return o
		}
		if slices.Contains(pairs, written[at:at+2]) {
			o.shortened = append(o.shortened, at-len(o.shortened))
			at++
		}
	}
}

func (o origins) span(s Span) Span {
	source := func(at int) int { return max(o.base+at+sort.SearchInts(o.shortened, at), 0) }
	return Span{Start: source(s.Start), End: source(s.End)}
}

// visitor passes on entries with their sites traced back.
func (o origins) visitor(visit visitor) visitor {
	if !visit.withSites {
		return visit
	}
	return changingSites(visit, func(s Site) Site {
		if s.At = o.span(s.At); s.cut != fixed {
			s.Item = o.span(s.Item)
		}
		s.Source = s.Source.Then(func(p origin.Place) origin.Place {
			return p.Map(func(at Span) []Span { return []Span{o.span(at)} })
		})
		return s
	})
}

// allowing passes on entries that can be removed in one way or not at all.
func allowing(allowed cut, visit visitor) visitor {
	if !visit.withSites {
		return visit
	}
	return changingSites(visit, func(s Site) Site {
		if s.cut != allowed {
			s.Item, s.cut = Span{}, fixed
		}
		return s
	})
}

func changingSites(visit visitor, change func(Site) Site) visitor {
	return visitor{withSites: true, limit: visit.limit, entry: func(e Entry) {
		e.Site = change(e.Site)
		for i := range e.Words {
			e.Words[i].Site = change(e.Words[i].Site)
		}
		visit.entry(e)
	}}
}
