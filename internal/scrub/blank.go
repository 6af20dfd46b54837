package scrub

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
)

// A filler is a letter, as those mean nothing to any syntax. The rules take a run of this one for a placeholder.
const filler = 'x'

// blank returns a copy of text with the values overwritten, as far as that can
// be done, and what find sees in it then. found is what it sees in text.
func (s *Scrubber) blank(text []byte, found findings, find finder) ([]byte, findings, error) {
	// A search can hide one match behind another, so there is one after each round.
	const mostRounds = 6
	out := bytes.Clone(text)
	others := countByValue(found.others)
	for round := 0; round < mostRounds && len(found.targets) > 0; round++ {
		// A value that is part of another goes after it, or the rest of that one would stay.
		targets := slices.SortedStableFunc(slices.Values(found.targets), func(a, b extract.Sighting) int { return len(b.Value.Reveal()) - len(a.Value.Reveal()) })
		// Where the raw text shows a value, that says best where it is.
		if !s.blankRaw(out, targets) && !s.blankParsed(out, targets) {
			break
		}
		found = find(out)
	}
	marked := false
	for _, sighting := range found.others {
		if others[sighting.Value.Reveal()] == 0 && markAsBlank(out[sighting.At.Start:sighting.At.End]) {
			marked = true
		}
	}
	if marked {
		found = find(out)
	}
	return out, found, checkJSONLines(text, out)
}

func (s *Scrubber) blankRaw(text []byte, sightings []extract.Sighting) (changed bool) {
	var last extract.Sighting
	for _, sighting := range sightings {
		t, at := s.values[sighting.Value.Reveal()], sighting.At
		if sighting.Parsed || at == last.At && sighting.Value.Reveal() == last.Value.Reveal() {
			continue
		}
		onlyLast := func(found []formats.Span) []formats.Span { return found[len(found)-1:] }
		if !sighting.Base64 && t.overwrite(text[at.Start:at.End], onlyLast) ||
			t.overwriteInBase64(text[at.Start:min(at.End+base64Margin, len(text))], at.End-at.Start, onlyLast, maxBase64Depth) {
			changed = true
		}
		last = sighting
	}
	return changed
}

func (s *Scrubber) blankParsed(text []byte, sightings []extract.Sighting) (changed bool) {
	type inEntry struct {
		at    formats.Span
		value string
	}
	groups := map[inEntry][]extract.Sighting{}
	var order []inEntry
	for _, sighting := range sightings {
		if key := (inEntry{sighting.At, sighting.Value.Reveal()}); sighting.Parsed {
			if groups[key] = append(groups[key], sighting); len(groups[key]) == 1 {
				order = append(order, key)
			}
		}
	}
	for _, key := range order {
		t, written := s.values[key.value], text[key.at.Start:key.at.End]
		pick := t.meantBy(groups[key])
		if !groups[key][0].Base64 && t.overwrite(written, pick) || t.overwriteInBase64(written, len(written), pick, maxBase64Depth) {
			changed = true
		}
	}
	return changed
}

// A picker chooses among the places, of which there is at least one, where a value is spelled.
type picker func(found []formats.Span) []formats.Span

// meantBy picks the places in an entry that sightings mean. A guessable value may
// be there as a plain word too, as in postgres://postgres:postgres@db.
func (t *target) meantBy(sightings []extract.Sighting) picker {
	// Counting takes the length of the entry for each.
	const mostCounted = 100
	return func(found []formats.Span) (meant []formats.Span) {
		if t.unguessable || len(found) <= len(sightings) && len(found) > mostCounted {
			return found
		}
		for _, sighting := range sightings[:min(len(sightings), mostCounted)] {
			later := 0
			for _, rest := range sighting.Rest {
				later += strings.Count(rest, sighting.Value.Reveal())
			}
			if later < len(found) {
				meant = append(meant, found[len(found)-1-later])
			}
		}
		return meant
	}
}

// overwrite fills the spellings of the value in text that pick chooses.
func (t *target) overwrite(text []byte, pick picker) (done bool) {
	if len(t.lines) > 1 {
		return t.overwriteLines(text)
	}
	found := t.lines[0].findAll(text, -1)
	if len(found) == 0 {
		return false
	}
	for _, at := range pick(found) {
		fill(text[at.Start:at.End])
		done = true
	}
	return done
}

// overwriteLines leaves what a copy of a PEM block has gained between its lines: quotes, numbers, escapes.
func (t *target) overwriteLines(text []byte) (done bool) {
	for {
		var lines [][]byte
		for _, line := range t.lines {
			found := line.findAll(text, 1)
			if len(found) == 0 {
				return done
			}
			lines, text = append(lines, text[found[0].Start:found[0].End]), text[found[0].End:]
		}
		for _, line := range lines {
			fill(line)
		}
		done = true
	}
}

// layout is what a blank leaves within a value.
var layout = regexp.MustCompile(`\\?[\r\n]+[ \t]*|\x00+|` + colourCode)

func fill(written []byte) {
	var kept [][]int
	if slices.ContainsFunc(written, func(b byte) bool { return b < ' ' || b == '[' }) {
		kept = layout.FindAllIndex(written, -1)
	}
	at := 0
	for _, next := range append(kept, []int{len(written), len(written)}) {
		for ; at < next[0]; at++ {
			written[at] = filler
		}
		at = next[1]
	}
	if string(written) == "xxxx" { // the one length that the rules take for a password
		written[3] = '_'
	}
}
