package editor

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A reversal is a three-way merge of lines, with after as the base.
type reversal struct {
	before, after, current string
	// checked says that the result's entries will be compared. Without that, a place is certain only where the edit has left something.
	checked bool
}

// A hunk puts text in the place of a span of the base.
type hunk struct {
	origin.Span
	text string
}

// splitLines ends a line at a lone carriage return too.
func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.Contains(strings.TrimSuffix(line, "\r\n"), "\r") {
			lines = append(lines, slices.DeleteFunc(strings.SplitAfter(line, "\r"), func(part string) bool { return part == "" })...)
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// hunks leads from one text to another. The library bounds its time by giving
// larger hunks than it needs to once there are a hundred differences.
func hunks(from, to []string) (all []hunk) {
	at, passed := 0, 0
	offsetOf := func(part int) int {
		for ; passed < part; passed++ {
			at += len(from[passed])
		}
		return at
	}
	for _, diff := range lcs.DiffLines(from, to) {
		all = append(all, hunk{spanOf(offsetOf(diff.Start), offsetOf(diff.End)), strings.Join(to[diff.ReplStart:diff.ReplEnd], "")})
	}
	return all
}

// undoing leads from after to before.
func (r *reversal) undoing() (all []hunk) {
	parts := splitLines(r.after)
	if len(r.before) != len(r.after) {
		return hunks(parts, splitLines(r.before))
	}
	// Blanks move nothing, so any number of them can be told apart.
	at := 0
	for _, part := range parts {
		span := spanOf(at, at+len(part))
		if at = span.End; r.before[span.Start:span.End] != part {
			all = append(all, hunk{span, r.before[span.Start:span.End]})
		}
	}
	return all
}

// merge reports false if a later edit touches what is to be undone.
func (r *reversal) merge() ([]byte, bool) {
	later := hunks(splitLines(r.after), splitLines(r.current))
	var out []byte
	copied, growth := 0, 0
	for _, h := range r.undoing() {
		if h.Start == h.End && !r.checked {
			return nil, false
		}
		// Of two insertions at one place, the restored one was there first.
		for len(later) > 0 && later[0].End <= h.Start && later[0].Start < h.End {
			growth, later = growth+len(later[0].text)-(later[0].End-later[0].Start), later[1:]
		}
		if len(later) > 0 && later[0].Start < h.End {
			if hasUndone(later[0], h) {
				continue
			}
			return nil, false
		}
		out, copied = append(out, r.current[copied:h.Start+growth]...), h.End+growth
		if h.text != "" {
			out = append(r.endLine(out), h.text...)
			if copied < len(r.current) {
				out = r.endLine(out)
			}
		}
	}
	return append(out, r.current[copied:]...), true
}

// hasUndone reports whether a later hunk has put h's lines in the place of what the edit left.
func hasUndone(later, h hunk) bool {
	return h.text != "" && later.Start <= h.Start && h.End <= later.End && h.Start < h.End && strings.Contains(later.text, h.text)
}

// endLine is for a last line without an end, when another is to follow it.
func (r *reversal) endLine(text []byte) []byte {
	switch {
	case len(text) == 0 || text[len(text)-1] == '\n' || text[len(text)-1] == '\r':
		return text
	case strings.Contains(r.current, "\r\n"):
		return append(text, "\r\n"...)
	}
	return append(text, '\n')
}
