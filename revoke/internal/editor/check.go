package editor

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file judges an edit by reading its result, and takes no cut or blank on trust.

var errLooksLikeAKey = refusal("what would be left of a value looks like a credential")

// checkFindings compares what was found in text with what is found after its edit.
func checkFindings(text []byte, before, after findings, all []Place) error {
	left := countByValue(after.targets)
	for _, place := range all {
		if place.Method.ByHand() {
			left[place.Value.Reveal()]--
		}
	}
	for _, unplanned := range left {
		if unplanned > 0 {
			return refusal("a value would still be there")
		}
	}
	had, has := countByValue(before.others), countByValue(after.others)
	for value, count := range had {
		if has[value] < count {
			return refusal("a value is a part of another credential, which is to stay")
		}
	}
	hasCuts := slices.ContainsFunc(all, func(place Place) bool { return place.Method == OutOfAddress })
	for value := range has {
		if had[value] == 0 && (hasCuts || !bytes.Contains(text, []byte(value))) {
			return errLooksLikeAKey
		}
	}
	return nil
}

// checkJSONLines compares two texts that have the same lines.
func checkJSONLines(before, after []byte) error {
	for line := range bytes.Lines(before) {
		var edited []byte
		edited, after, _ = bytes.Cut(after, []byte("\n"))
		if line[0] == '{' && !bytes.Equal(bytes.TrimSuffix(line, []byte("\n")), edited) && json.Valid(line) && !json.Valid(edited) {
			return refusal("a line would no longer be valid JSON")
		}
	}
	return nil
}

// checkEntries makes sure that text has the document's entries in their order,
// less those that are gone, and changed only where they held a value.
func (d *document) checkEntries(text []byte, moved func(int) (int, bool)) error {
	if !d.parses || d.file.Format == formats.History { // nothing runs the lines of a history as they stand
		return nil
	}
	entries, err := entriesOf(d.file.Format, text)
	if err != nil || formats.Faults(d.file.Format, text) > formats.Faults(d.file.Format, d.text) {
		return refusal("it would no longer be valid %s", d.file.Format)
	}
	sighted, now := coverOf(d.found.targets), atomsOf(entries)
	for _, was := range d.atoms {
		if _, stays := moved(was.At.Start); !stays && was.At != (origin.Span{}) {
			continue
		}
		if len(now) == 0 || !d.isBlanked(was, now[0], sighted) {
			return refusal("the entry on line %d would change", was.line)
		}
		now = now[1:]
	}
	if len(now) > 0 {
		return refusal("it would gain an entry")
	}
	return nil
}

// isBlanked reports whether now is was, but for the values being removed.
func (d *document) isBlanked(was, now atom, sighted cover) bool {
	holds := func(text string) bool { return len(d.inText([]byte(text)).targets) > 0 }
	return (was.keys() == now.keys() || holds(was.keys())) &&
		(was.value == now.value || now.value != "" && (sighted.overlaps(was.At) || holds(was.value)))
}
