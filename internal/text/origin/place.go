package origin

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// A Place is exactly where a value is written. The zero Place says that nobody can tell.
type Place struct {
	// Spans are in order. What stands between them, such as a quote or a line end, is no part of the value.
	Spans []Span
	// layers are the base64 that the spans are characters of, innermost first.
	layers []layer
}

// A layer is decoded base64, from the start of a group of three bytes, and the spans of the value in it.
type layer struct {
	plain string
	spans []Span
}

// Format keeps the value out of anything printed.
func (p Place) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, p.Spans) }

// At returns the place that is one span.
func At(start, end int) Place { return Place{Spans: []Span{{start, end}}} }

// Lines returns the place of a value of several lines in written, where each may have gained quotes, a number or indentation.
func Lines(written, value string) (p Place) {
	at := 0
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		skip := strings.Index(written[at:], line)
		if skip < 0 {
			return Place{}
		}
		at += skip + len(line)
		p.Spans = append(p.Spans, Span{at - len(line), at})
	}
	p.Spans = joined(p.Spans)
	return p
}

// Known is false for the zero Place.
func (p Place) Known() bool { return len(p.Spans) > 0 }

// Extent is from the first byte of a known place to its last.
func (p Place) Extent() Span { return extent(p.Spans) }

func extent(spans []Span) Span { return Span{spans[0].Start, spans[len(spans)-1].End} }

// Map puts the sources of each span in its place. If one has none, the place is no longer known.
func (p Place) Map(sources func(Span) []Span) Place {
	var all []Span
	for _, s := range p.Spans {
		some := sources(s)
		if some == nil {
			return Place{}
		}
		all = append(all, some...)
	}
	return Place{joined(all), p.layers}
}

// Shift moves the place by some bytes.
func (p Place) Shift(by int) Place {
	return p.Map(func(s Span) []Span { return []Span{{s.Start + by, s.End + by}} })
}

// surroundings is how much of the decoded text a layer keeps on each side: enough to tell a URL.
const surroundings = 512

// InBase64 leads from a place in plain to the characters that encode it, counted from the first.
func InBase64[T string | []byte](p Place, plain T) Place {
	if !p.Known() || p.Extent().End > len(plain) {
		return Place{}
	}
	at := p.Extent()
	from := max(at.Start-surroundings, 0) / 3 * 3
	inner := layer{string(plain[from:min(at.End+surroundings, len(plain))]), p.Shift(-from).Spans}
	return Place{[]Span{encodedSpan(at)}, append(slices.Clip(p.layers), inner)}
}

func encodedSpan(s Span) Span { return Span{4 * s.Start / 3, (4*s.End + 2) / 3} }

// Decoded returns, for a value in base64, the decoded text round it and its span there.
func (p Place) Decoded() (text string, at Span, encoded bool) {
	if len(p.layers) == 0 {
		return "", Span{}, false
	}
	return p.layers[0].plain, extent(p.layers[0].spans), true
}

// Overwrite returns the changes that put other text in the value's place, and
// encode that again. text is asked for the value's length, or more if that is under least.
// It must give letters, digits and "_", which need no escape and whose base64 needs none either.
// There are no changes if the rest of the base64 could not stay as it is.
func (p Place) Overwrite(least int, text func(size int) string) []Change {
	spans, step := p.Spans, 1
	for _, l := range slices.Backward(p.layers) {
		spans, step = l.spans, 3*step // what follows then keeps its characters in each layer
	}
	size := 0
	for _, s := range spans {
		size += s.End - s.Start
	}
	for size < least {
		size += step
	}
	written := text(size)
	for _, l := range p.layers {
		plain, at := Apply([]byte(l.plain), spread(written, l.spans)), extent(l.spans)
		growth := len(plain) - len(l.plain)
		at = encodedSpan(Span{at.Start, at.End + growth})
		// The two alphabets differ in "+" and "/", and nothing says which one this is.
		if written = base64.RawStdEncoding.EncodeToString(plain)[at.Start:at.End]; growth%3 != 0 || strings.ContainsAny(written, "+/") {
			return nil
		}
	}
	return spread(written, p.Spans)
}

// spread gives each span as much of text as it is long, and the last one the rest.
func spread(text string, spans []Span) (changes []Change) {
	for i, s := range spans {
		size := len(text)
		if i < len(spans)-1 {
			size = min(size, s.End-s.Start)
		}
		changes, text = append(changes, Change{s, text[:size]}), text[size:]
	}
	return changes
}
