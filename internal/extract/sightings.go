package extract

import (
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// A Sighting is one occurrence of a credential, with what an editor needs to know of it.
type Sighting struct {
	Value secret.Value
	// At is the value as it is written; or if Parsed, the entry or word that has it somewhere.
	At     formats.Span
	Parsed bool
	// Rest is what that entry or word has after it, decoded.
	Rest []string
	// Base64 says that the outermost encoding round it is base64.
	Base64 bool
	Line   int
	Field  string
}

// Format keeps values out of anything printed.
func (s Sighting) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "sighting at line %d", s.Line) }

// InText returns the sighting of a match in raw text.
func InText(m rules.Match, line int) Sighting {
	return Sighting{Value: m.Value, At: formats.Span{Start: m.Start, End: m.End}, Base64: m.Encoding == "base64", Line: line}
}

// Sightings returns every occurrence that Document sees, by the rules and of the Known values, with no cap.
func (x *Extractor) Sightings(file places.File, data []byte) []Sighting {
	r := x.newReading(file)
	r.forEditor, r.Known = true, x.Known // an editor has no gap to report, so its search must not give up
	r.document(data)
	return r.sightings
}

// readEntries is formats.Parse, with exact sites if they are wanted.
func (r *reading) readEntries(format formats.Format, data []byte, visit func(formats.Entry)) error {
	if r.forEditor {
		return formats.Locate(format, data, visit)
	}
	return formats.Parse(format, data, visit)
}

func (r *reading) sightInEntry(e formats.Entry, m rules.Match, spot Spot) {
	s := Sighting{Value: m.Value, At: e.At, Parsed: true, Base64: spot.Encoding == "base64", Line: spot.Line, Field: spot.Field}
	s.Rest = []string{e.Value[min(m.End, len(e.Value)):]}
	for _, outer := range slices.Backward(r.enclosing) {
		s.Rest, s.At = append(s.Rest, outer.Value[min(s.At.End, len(outer.Value)):]), outer.At
	}
	r.sightings = append(r.sightings, s)
}
