package rules

import (
	"bytes"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/decode"
	"github.com/keysweep/keysweep/rules/internal/match"
)

// This file follows a value's own bytes out through the encodings, so that it can be replaced.

// outOf turns the offsets in a decoded text into those of its source.
func (c *candidate) outOf(text *decode.Text) {
	place := text.Trace(origin.Locate(text.Bytes, c.value, origin.Span{Start: c.start, End: c.end}, c.place))
	c.start, c.end = text.Origin(c.start), text.Origin(c.end)
	c.place = new(place.Shift(-c.start))
}

// inBase64 says that the candidate's span is the base64 of plain, in which nothing that matters follows the value.
func (c *candidate) inBase64(plain []byte) {
	c.encoding, c.place = "base64", &origin.Place{}
	if at := bytes.LastIndex(plain, []byte(c.value)); at >= 0 {
		*c.place = origin.InBase64(origin.At(at, at+len(c.value)), plain)
	}
}

// fillerShape has filler hide what the key before it hid: a list, a header or an encoding that has a secret's name.
var fillerShape = catalogue.Shape{Kind: KindSecret, Pattern: match.Pattern{Regexp: classify.FillerPattern}}

// blankIn does the same for a key that was overwritten within base64.
func blankIn(decoded []byte) []candidate {
	at := bytes.Index(decoded, []byte(classify.BlankMark))
	if at < 0 {
		return nil
	}
	return []candidate{{value: classify.BlankMark, start: at, end: at + len(classify.BlankMark), basis: byShape}}
}

func (c candidate) isFiller() bool {
	return c.value == classify.BlankMark || classify.IsFiller(c.value)
}
