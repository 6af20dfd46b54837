package origin

import (
	"net/url"
	"strings"
)

// Locate returns exactly where a value that was matched at a span of text is written. traced
// is its place from the start of that span, if a decoder has already worked that out.
func Locate[T string | []byte](text T, value string, at Span, traced *Place) Place {
	if traced != nil {
		return traced.Shift(at.Start)
	}
	written := string(text[at.Start:min(at.End, len(text))])
	if strings.Contains(value, "\n") {
		return Lines(written, value).Shift(at.Start)
	}
	if unescaped, _ := url.PathUnescape(written); written != value && unescaped != value {
		return Place{}
	}
	return At(at.Start, at.End)
}

// WithTrace is embedded in rules.Match under an unexported name, so another module sees nothing of it.
type WithTrace struct{ place *Place }

// Traced returns a WithTrace that holds place, which may be nil.
func Traced(place *Place) WithTrace { return WithTrace{place} }

func (w WithTrace) traced() *Place { return w.place }

// TraceOf returns what a rules.Match has for Locate.
func TraceOf(match interface{ traced() *Place }) *Place { return match.traced() }
