package formats

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A jsonReader reads JSON5. No kept library has both that syntax and positions,
// or gives the part of a file that comes before the place where it is cut off.
type jsonReader struct {
	text   string
	at     int
	lines  LineCounter[string]
	broken bool
	// values counts those of this document, and limit is the one that has broken the reading, if any.
	values int
	limit  error
	// open has the children of the unclosed values, so that each gets a slice of the right size at once.
	open []node
}

func readJSON(text string, visit visitor) bool {
	r := jsonReader{text: text, lines: LineCounter[string]{Text: text}}
	visit = visit.decoding(text, jsonScalar)
	for r.peek() != 0 && !r.broken {
		r.values = 0
		document := r.value(0)
		if document.kind == scalar {
			return false
		}
		document.emit(Entry{}, visit)
	}
	if r.limit != nil {
		return visit.exceeded(r.limit)
	}
	return !r.broken && r.at == len(text)
}

// jsonTree reads a text that is one document.
func jsonTree(text string) (top node, whole bool) {
	r := jsonReader{text: text, lines: LineCounter[string]{Text: text}}
	top = r.value(0)
	return top, !r.broken && r.peek() == 0 && r.at == len(text)
}

// peek passes over space and comments, and returns the next byte, or 0 at the end.
func (r *jsonReader) peek() byte {
	for r.at < len(r.text) {
		switch next := r.text[r.at]; {
		case next == ' ' || next == '\n' || next == '\t':
			r.at++
		case next != '/' || !r.skipComment():
			return next
		}
	}
	return 0
}

// skipComment reports whether one has started here.
func (r *jsonReader) skipComment() bool {
	switch rest := r.text[r.at:]; {
	case strings.HasPrefix(rest, "//"):
		r.skipPast("\n")
	case strings.HasPrefix(rest, "/*"):
		r.skipPast("*/")
	default:
		return false
	}
	return true
}

func (r *jsonReader) skipPast(end string) {
	_, after, _ := strings.Cut(r.text[r.at+2:], end)
	r.at = len(r.text) - len(after)
}

func (r *jsonReader) value(depth int) node {
	opening := r.peek()
	n := node{line: r.lines.At(r.at), start: r.at, at: origin.Span{Start: r.at}, layout: commas}
	if opening != '{' && opening != '[' {
		n.text = r.scalar()
		n.at.End = r.at
		return n
	}
	closing := byte(']')
	if n.kind = list; opening == '{' {
		n.kind, closing = mapping, '}'
	}
	if depth > limits.Nesting {
		r.broken, r.limit = true, ErrTooDeep
	}
	first := len(r.open)
	for r.at++; !r.broken && !r.accept(closing); r.accept(',') {
		key, start := "", r.at
		if n.kind == mapping {
			if key = r.scalar(); r.broken || !r.accept(':') {
				r.broken = true
				break
			}
		}
		child := r.value(depth + 1)
		child.key, child.start = key, start
		r.open = append(r.open, child)
		if r.values++; r.values > limits.ParsedValues {
			r.broken, r.limit = true, ErrTooLarge
		}
	}
	n.children, n.at.End, r.open = slices.Clone(r.open[first:]), r.at, r.open[:first]
	return n
}

func (r *jsonReader) accept(b byte) bool {
	if r.peek() != b {
		return false
	}
	r.at++
	return true
}

func jsonScalar(written origin.Text) origin.Text {
	if strings.IndexAny(written.String, `"'`) != 0 {
		return written
	}
	return unescape(inside(written, 1), jsonEscapes)
}

// scalar reads a string, or a number or a word as it is written.
func (r *jsonReader) scalar() string {
	first := r.peek()
	rest := r.text[r.at:]
	if first == '"' || first == '\'' {
		end := closingQuote(rest, true)
		if end < 0 {
			r.broken = true
			return ""
		}
		r.at += end + 1
		return jsonScalar(origin.Text{String: rest[:end+1]}).String
	}
	end := strings.IndexAny(rest, " \t\n,:]}{[\"'/\x00")
	if end <= 0 {
		r.broken = true
		return ""
	}
	r.at += end
	return rest[:end]
}
