package formats

import (
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A Site is where an entry or a word stands in the data that Locate was given.
type Site struct {
	// At is the value as it is written, with its quotes.
	At origin.Span
	// Source leads from a place in the value to the bytes that it is written with.
	Source origin.Tracer
	// Guessed says that the syntax round the value was not understood, so the value may take in some of it.
	Guessed bool
	// Item is what Remove would take out with it, and is empty if nothing can
	// be. Values that go together, such as a pair's name and value, have the same.
	Item origin.Span
	cut  cut
	// gap is the distance back from Item to the item before it, in a list with commas.
	gap int32
}

// within passes on the entries of a text that is a part of the visitor's, or was decoded from one, with their sites traced back.
func (v visitor) within(text origin.Text) visitor {
	if !v.withSites {
		return v
	}
	return changingSites(v, func(s Site) Site {
		s.At, s.Item, s.Source = sourceOf(text, s.At), sourceOf(text, s.Item), s.Source.Then(text.Source)
		return s
	})
}

// sourceOf is empty for an empty span.
func sourceOf(text origin.Text, at origin.Span) origin.Span {
	if source := text.Source.Trace(origin.At(at.Start, at.End)); source.Known() {
		return source.Extent()
	}
	return origin.Span{}
}

// allowing passes on entries that can be removed in one way or not at all.
func allowing(allowed cut, visit visitor) visitor {
	if !visit.withSites {
		return visit
	}
	return changingSites(visit, func(s Site) Site {
		if s.cut != allowed {
			s.Item, s.cut = origin.Span{}, fixed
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
