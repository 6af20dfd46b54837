package extract

import (
	"fmt"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules"
)

// A Sighting is one occurrence of a credential, with all that an editor needs to know of it.
type Sighting struct {
	Value secret.Value
	Location
	// Place is exactly where it is written, if that is known.
	Place origin.Place
	// Sure says that it cannot have taken in any of the syntax that follows it.
	Sure bool
	// At is the entry or word that has it, if Parsed; and else the text that has it.
	At     origin.Span
	Parsed bool
	// InAddress says that it is a part of a URL or a connection string. Cut, if known, is what to delete so that the address stays.
	InAddress bool
	Cut       origin.Place
}

// Format keeps values out of anything printed.
func (s Sighting) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "sighting at line %d", s.Line) }

// Extent is the least span that is known to have all of the value.
func (s Sighting) Extent() origin.Span {
	if s.Place.Known() {
		return s.Place.Extent()
	}
	return s.At
}

// Sightings returns every occurrence that Document sees, by the rules and of the Known values, with no cap.
func (x *Extractor) Sightings(file places.File, data []byte) []Sighting {
	r := x.newReading(file)
	r.forEditor, r.Known, r.whole = true, x.Known, string(data) // an editor has no gap to report, so its search must not give up
	r.document(data)
	return r.sightings
}

// InText returns the sighting of a match in text that no parser has read.
func InText(text string, m rules.Match, location Location) Sighting {
	return sight(formats.Entry{Value: text, Site: formats.Site{At: origin.Span{Start: m.Start, End: m.End}, Source: origin.Offset(0), Guessed: true}}, m, location)
}

// sight takes a match in an entry's value.
func sight(e formats.Entry, m rules.Match, location Location) Sighting {
	place := origin.Locate(e.Value, m.Value.Reveal(), origin.Span{Start: m.Start, End: m.End}, origin.TraceOf(m))
	s := Sighting{Value: m.Value, Location: location, Place: e.Source.Trace(place), At: e.At}
	value := m.Value.Reveal()
	if e.Expands && strings.ContainsAny(value, "$`") {
		return s
	}
	text, at, encoded := place.Decoded()
	if !encoded {
		text, at = e.Value, origin.Span{Start: m.Start, End: min(m.End, len(e.Value))}
	}
	cut, inAddress := addressCut(e.Name, text, at)
	if s.InAddress = inAddress; inAddress && !encoded && cut.End > 0 {
		s.Cut = e.Source.Trace(origin.At(cut.Start, cut.End))
	}
	// The parser vouches for the end of its entry's own value, and not for that of a command within it.
	isEntrysOwn := (!e.Guessed || encoded) && strings.TrimLeft(text[at.End:], " \t\r\n`") == "" &&
		!strings.ContainsAny(strings.TrimSpace(strings.TrimPrefix(text[:at.Start], curlLogin)), " \t\n=")
	s.Sure = inAddress || isEntrysOwn || strings.Trim(value, plainChars) == "" || fillsQuotes(text, at)
	return s
}

// plainChars mean nothing to the syntax of any command or config.
const plainChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.+/=~@!^*"

// fillsQuotes takes an XML element for quotes too.
func fillsQuotes(text string, at origin.Span) bool {
	if at.Start == 0 || at.End == len(text) {
		return false
	}
	closing := map[byte]string{'"': `"`, '\'': "'", '>': "</"}[text[at.Start-1]]
	return closing != "" && strings.HasPrefix(text[at.End:], closing) && !strings.Contains(text[at.Start:at.End], closing)
}
