package editor

import (
	"errors"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// maxPathBytes bounds the memory and time that a file's paths take: a small
// file can have a great many values under one long path.
const maxPathBytes = 256 << 20

var errTooIntricate = errors.New("it has too many entries, or is too deeply nested, for an edit to be checked")

// entriesOf returns an error for a text that does not parse, as one without a format does not.
func entriesOf(format formats.Format, text []byte) (entries []formats.Entry, err error) {
	const entryCost, stepCost = 200, 16
	budget := maxPathBytes
	err = formats.Locate(format, text, func(e formats.Entry) {
		cost := entryCost
		for _, step := range e.Path {
			cost += stepCost + len(step)
		}
		if budget -= cost * max(len(e.Words), 1); budget >= 0 {
			e.Path = slices.Clone(e.Path)
			entries = append(entries, e)
		}
	})
	if err == nil && budget < 0 {
		return nil, errTooIntricate
	}
	return entries, err
}

// An atom is one value: an entry's, or one of its words.
type atom struct {
	entry *formats.Entry
	// word is its position among the entry's words, or -1.
	word  int
	value string
	line  int
	*formats.Site
}

// atomsOf leaves out the empty words, as a list with other than strings in it
// gives no entry for those, and the no-op that a removal can leave.
func atomsOf(entries []formats.Entry) []atom {
	count := 0
	for i := range entries {
		count += max(len(entries[i].Words), 1)
	}
	atoms := make([]atom, 0, count)
	for i := range entries {
		e := &entries[i]
		if e.Words == nil {
			atoms = append(atoms, atom{e, -1, e.Value, e.Line, &e.Site})
		}
		for position, word := range e.Words {
			if word.Value != "" && (word.Value != formats.NoOp || len(e.Words) > 1 || e.Path != nil) {
				atoms = append(atoms, atom{e, position, word.Value, word.Line, &e.Words[position].Site})
			}
		}
	}
	return atoms
}

// listed reports whether the atom has a position and no name of its own.
func (a atom) listed() bool {
	return a.word >= 0 || len(a.entry.Path) > 0 && formats.IsPosition(a.entry.Path[len(a.entry.Path)-1])
}

// keys is the atom's path without the positions, which shift when an item goes.
func (a atom) keys() string {
	return strings.Join(formats.WithoutPositions(a.entry.Path), "\n")
}

func spanOf(start, end int) origin.Span { return origin.Span{Start: start, End: end} }
