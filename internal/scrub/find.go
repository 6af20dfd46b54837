package scrub

import (
	"bytes"
	"slices"
	"sort"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// findings are the credentials in a text: those to remove, and those to leave.
type findings struct{ targets, others []extract.Sighting }

// A finder searches a text as a sweep would.
type finder func(text []byte) findings

func (s *Scrubber) inDocument(file places.File) finder {
	x := extract.Extractor{Rules: s.rules, Known: s.known, Sought: s.Sought}
	return func(text []byte) findings {
		if len(text) >= extract.ChunkSize && extract.FormatOf(file, text) == "" { // a sweep streams it
			return s.inText(text)
		}
		return s.sorted(text, x.Sightings(file, text))
	}
}

// inText is the finder for text that no parser reads.
func (s *Scrubber) inText(text []byte) findings {
	var all []extract.Sighting
	for _, m := range slices.Concat(s.rules.Find(text), s.known.Find(text)) {
		all = append(all, extract.InText(m, 0))
	}
	return s.sorted(text, all)
}

func (s *Scrubber) sorted(text []byte, all []extract.Sighting) (f findings) {
	for _, value := range s.escapeLike {
		needle := []byte(value.Reveal())
		for at := 0; ; at += len(needle) {
			skip := bytes.Index(text[at:], needle)
			if at += skip; skip < 0 {
				break
			}
			all = append(all, extract.InText(rules.Match{Value: value, Start: at, End: at + len(needle)}, 0))
		}
	}
	slices.SortStableFunc(all, func(a, b extract.Sighting) int { return a.At.Start - b.At.Start })
	line, counted := 1, 0
	for _, sighting := range all {
		line, counted = line+bytes.Count(text[counted:sighting.At.Start], []byte("\n")), sighting.At.Start
		if sighting.Line == 0 {
			sighting.Line = line
		}
		switch value := sighting.Value.Reveal(); {
		case s.values[value] != nil:
			f.targets = append(f.targets, sighting)
		case !s.isWhole(value) || len(s.known.Find([]byte(value))) == 0 || s.isKept(value): // the rules can take a value's base64 for a key of its own
			f.others = append(f.others, sighting)
		}
	}
	return f
}

func (s *Scrubber) isKept(value string) bool {
	return slices.ContainsFunc(s.Kept, func(kept secret.Value) bool { return kept.Reveal() == value })
}

// within keeps the findings that reach into a span.
func (f findings) within(span formats.Span) findings {
	outside := func(s extract.Sighting) bool { return s.At.End < span.Start || s.At.Start >= span.End }
	return findings{slices.DeleteFunc(slices.Clone(f.targets), outside), slices.DeleteFunc(slices.Clone(f.others), outside)}
}

func countByValue(sightings []extract.Sighting) map[string]int {
	counts := map[string]int{}
	for _, sighting := range sightings {
		counts[sighting.Value.Reveal()]++
	}
	return counts
}

// A cover is a set of offsets, as spans that are in order and apart.
type cover []formats.Span

// add takes spans in the order of their starts.
func (c cover) add(span formats.Span) cover {
	if n := len(c); n > 0 && span.Start <= c[n-1].End {
		c[n-1].End = max(c[n-1].End, span.End)
		return c
	}
	return append(c, span)
}

func coverOf(sightings []extract.Sighting) (c cover) {
	for _, sighting := range sightings {
		c = c.add(sighting.At)
	}
	return c
}

func (c cover) overlaps(span formats.Span) bool {
	i := sort.Search(len(c), func(i int) bool { return c[i].End > span.Start })
	return i < len(c) && c[i].Overlaps(span)
}
