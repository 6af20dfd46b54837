package editor

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// findings are the credentials in a text, each occurrence once and in order: those to remove, and those to leave.
type findings struct {
	targets, others []extract.Sighting
	// covered is where the others are.
	covered cover
}

// inDocument searches a text as a sweep would.
func (s *Editor) inDocument(file places.File, text []byte) findings {
	if len(text) >= extract.ChunkSize && extract.FormatOf(file, text) == "" { // a sweep streams it
		return s.inText(text)
	}
	x := extract.Extractor{Rules: s.rules, Known: s.known, Sought: s.isSought}
	return s.sorted(text, x.Sightings(file, text))
}

// isSought takes a key, and whatever a sweep would list because a key's variable has it.
func (s *Editor) isSought(name string, value secret.Value) bool {
	key, isKey := s.keys[value.Reveal()]
	return isKey && (name == "" || slices.Contains(key.Names, name)) || s.variables[name]
}

// inText is for text that no parser reads.
func (s *Editor) inText(text []byte) findings {
	var all []extract.Sighting
	if matches := slices.Concat(s.rules.Find(text), s.known.Find(text)); len(matches) > 0 {
		whole := string(text)
		for _, m := range matches {
			all = append(all, extract.InText(whole, m, extract.Location{Name: m.Name}))
		}
	}
	return s.sorted(text, all)
}

func (s *Editor) sorted(text []byte, all []extract.Sighting) (f findings) {
	line, counted := 1, 0
	for _, sighting := range distinct(all) {
		start := sighting.Extent().Start
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		sighting.Line = cmp.Or(sighting.Line, line)
		value := sighting.Value.Reveal()
		switch key, isKey := s.keys[value]; {
		case isKey && key.answersTo(sighting.Name):
			f.targets = append(f.targets, sighting)
		case isKey || !s.isWhole(value) || len(s.known.Find([]byte(value))) == 0 || s.isKept(value): // the rules can take a value's base64 for a key of its own
			f.others = append(f.others, sighting)
		}
	}
	// Where a parser has read a value, a search of the raw text has only misread its escapes.
	parsed := coverOf(slices.DeleteFunc(slices.Clone(f.targets), func(t extract.Sighting) bool { return !t.Parsed || !t.Sure }))
	f.others = slices.DeleteFunc(f.others, func(other extract.Sighting) bool {
		return !other.Parsed && parsed.overlaps(other.Extent()) && !s.isKept(other.Value.Reveal())
	})
	f.covered = coverOf(f.others)
	return f
}

// distinct makes one sighting of what the parser, the rules and the search for known values have each seen. The parser knows best.
func distinct(all []extract.Sighting) (kept []extract.Sighting) {
	inOrder := func(a, b extract.Sighting) int {
		return cmp.Or(a.Extent().Start-b.Extent().Start, b.Extent().End-a.Extent().End)
	}
	slices.SortStableFunc(all, inOrder)
	latest := map[string]int{}
	for _, s := range all {
		i, seen := latest[s.Value.Reveal()]
		if !seen || !kept[i].Extent().Overlaps(s.Extent()) {
			latest[s.Value.Reveal()], kept = len(kept), append(kept, s)
			continue
		}
		if s.Parsed && !kept[i].Parsed {
			s, kept[i] = kept[i], s
		}
		if !kept[i].Place.Known() && s.Place.Known() {
			s.Location, s.At, s.Parsed = kept[i].Location, kept[i].At, kept[i].Parsed
			kept[i] = s
		}
	}
	slices.SortStableFunc(kept, inOrder)
	return kept
}

func (s *Editor) isKept(value string) bool {
	return slices.ContainsFunc(s.Kept, func(kept secret.Value) bool { return kept.Reveal() == value })
}

// startingIn returns the targets that start in a span.
func (f findings) startingIn(span origin.Span) []extract.Sighting {
	outside := func(s extract.Sighting) bool { return s.Extent().Start < span.Start || s.Extent().Start >= span.End }
	return slices.DeleteFunc(slices.Clone(f.targets), outside)
}

// near keeps the targets that start in a span, and the other credentials that reach into it.
func (f findings) near(span origin.Span) findings {
	apart := func(s extract.Sighting) bool { return !s.Extent().Overlaps(span) }
	return findings{targets: f.startingIn(span), others: slices.DeleteFunc(slices.Clone(f.others), apart)}
}

func countByValue(sightings []extract.Sighting) map[string]int {
	counts := map[string]int{}
	for _, sighting := range sightings {
		counts[sighting.Value.Reveal()]++
	}
	return counts
}

// A cover is a set of offsets, as spans that are in order and apart.
type cover []origin.Span

func coverOf(sightings []extract.Sighting) (c cover) {
	for _, sighting := range sightings {
		if n, span := len(c), sighting.Extent(); n > 0 && span.Start <= c[n-1].End {
			c[n-1].End = max(c[n-1].End, span.End)
		} else {
			c = append(c, span)
		}
	}
	return c
}

func (c cover) overlaps(span origin.Span) bool {
	i := sort.Search(len(c), func(i int) bool { return c[i].End > span.Start })
	return i < len(c) && c[i].Overlaps(span)
}
