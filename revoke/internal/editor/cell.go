package editor

import (
	"encoding/json"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file is for the cells of a database that keeps a transcript. They need not be text.

// Holds reports whether a cell has one of the values.
func (s *Editor) Holds(cell []byte) bool { return len(s.inCell(cell).targets) > 0 }

// BlankCell returns a cell of the same length with the values overwritten, or nil if it has none.
func (s *Editor) BlankCell(cell []byte) ([]byte, error) {
	d := &document{Editor: s, file: places.File{Place: places.Place{Role: places.Transcript}}, text: cell, found: s.inCell(cell), inPlace: true}
	if len(d.found.targets) == 0 {
		return nil, nil
	}
	changes, all := d.changes(d.found.targets, unmoved)
	for _, place := range all {
		if place.Method.ByHand() {
			return nil, refusal("a value is a part of another credential, or it is unclear where it ends")
		}
	}
	blanked := origin.Apply(cell, changes)
	switch {
	case len(blanked) != len(cell):
		return nil, errOtherLength
	case json.Valid(cell) && !json.Valid(blanked):
		return nil, refusal("a cell would no longer be valid JSON")
	}
	return blanked, nil
}

// inCell spares most cells the rules, which only a guessable value needs in order to be found.
func (s *Editor) inCell(cell []byte) findings {
	guessable := false
	for value := range s.keys {
		guessable = guessable || !classify.IsUnguessable(value)
	}
	switch {
	case guessable && len(cell) <= formats.MaxSize && json.Valid(cell):
		return s.inDocument(places.File{Place: places.Place{Format: formats.JSON, Role: places.Transcript}}, cell)
	case guessable || len(s.known.Find(cell)) > 0:
		return s.inText(cell)
	}
	return findings{}
}
