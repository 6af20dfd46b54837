// Package decode undoes the encodings that hide a value from a plain search,
// and remembers where each decoded byte came from.
package decode

import (
	"sort"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A Text is decoded from part of a source.
type Text struct {
	Bytes []byte
	// Inflated says that Bytes were compressed, so all come from the same place.
	Inflated bool
	// Cut says that they are only the start of a text that inflates too much, or whose stream goes on past the source.
	Cut bool
	// marks say where the two texts fall back into step after each change.
	marks []mark
	// base64 says that marks count encoded characters, four for three bytes.
	base64 bool
	// escaped is the source, if it may have short escapes that no mark records.
	escaped []byte
}

type mark struct{ decoded, source int32 }

func (t *Text) reset(sourceStart int) {
	t.Inflated, t.Cut, t.escaped = false, false, nil
	t.Bytes, t.marks = t.Bytes[:0], append(t.marks[:0], mark{0, int32(sourceStart)})
}

// resumeAt records that the next decoded byte comes from this source offset.
func (t *Text) resumeAt(source int) {
	t.marks = append(t.marks, mark{int32(len(t.Bytes)), int32(source)})
}

// Origin returns the source offset of the decoded byte at offset.
func (t *Text) Origin(offset int) int {
	if t.Inflated {
		offset = 0
	}
	if t.base64 {
		offset = offset * 4 / 3
	}
	return t.sourceAfter(t.marks[t.markOf(offset)], offset)
}

func (t *Text) markOf(offset int) int {
	return sort.Search(len(t.marks), func(i int) bool { return int(t.marks[i].decoded) > offset }) - 1
}

func (t *Text) sourceAfter(m mark, offset int) int {
	return skipDecoded(t.escaped, int(m.source), offset-int(m.decoded))
}

// Trace leads from a place in Bytes to its source, without the line ends and colour codes that the decoder has passed over.
func (t *Text) Trace(p origin.Place) origin.Place {
	if t.Inflated {
		return origin.Place{}
	}
	if t.base64 {
		p = origin.InBase64(p, t.Bytes)
	}
	return p.Map(func(s origin.Span) (sources []origin.Span) {
		for i := t.markOf(s.Start); s.Start < s.End; i++ {
			end := s.End
			if i+1 < len(t.marks) {
				end = min(end, int(t.marks[i+1].decoded))
			}
			source := origin.Span{Start: t.sourceAfter(t.marks[i], s.Start), End: t.sourceAfter(t.marks[i], end)}
			if isPercent := !t.base64 && t.escaped == nil; isPercent && i+1 < len(t.marks) && end == int(t.marks[i+1].decoded) {
				source.End = int(t.marks[i+1].source)
			}
			sources, s.Start = append(sources, source), end
		}
		return sources
	})
}
