package formats

import (
	"errors"
	"io"
	"slices"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A jsonReader reads JSON5. No kept library has both that syntax and positions,
// or gives the part of a file that comes before the place where it is cut off.
type jsonReader struct {
	jsonScanner
	visit visitor
	// window is the weight past which a container is visited in parts. If it is 0, each document is one tree.
	window int
	values int
	// containers are the unclosed values, outermost first. open has their children, so that each gets a slice of the right size at once.
	containers []jsonContainer
	open       []node
	// spilledAt is the weight at the last spill, and kept is what the divided containers still hold.
	spilledAt, kept int
}

func readJSON(text string, visit visitor) bool {
	r := jsonReader{jsonScanner: scannerOf(text), visit: visit.decoding(text, jsonScalar)}
	if !visit.withSites { // a site depends on its neighbours
		r.window = limits.JSONWindow
	}
	whole := r.documents()
	if r.limit != nil {
		return visit.exceeded(r.limit)
	}
	return whole
}

// StreamJSON is Parse for JSON of any size, in flat memory. If it has to stop, and visitLoosely is
// not nil, that gets the Loose entries of the rest, which starts a little before the fault.
func StreamJSON(source io.Reader, visit, visitLoosely func(Entry)) error {
	r := jsonReader{jsonScanner: jsonScanner{source: source}, visit: visitor{entry: visit}, window: limits.JSONWindow}
	return r.stream(visitLoosely)
}

func (r *jsonReader) stream(visitLoosely func(Entry)) error {
	whole := r.documents()
	if !whole && visitLoosely != nil {
		r.restLoosely(visitLoosely)
	}
	switch {
	case r.readErr != nil && !errors.Is(r.readErr, io.EOF):
		return r.readErr
	case r.limit == nil && !whole:
		return notValid(JSON)
	}
	return r.limit
}

// documents reports whether it has read them all.
func (r *jsonReader) documents() bool {
	for r.peek() != 0 && !r.broken {
		if r.window == 0 {
			r.values = 0
		}
		switch document, visited := r.value(""); {
		case document.kind == scalar:
			return false
		case !visited:
			document.emit(Entry{}, r.visit)
		}
	}
	return !r.broken && !r.has(1)
}

// jsonTree reads a text that is one document.
func jsonTree(text string) (top node, whole bool) {
	r := jsonReader{jsonScanner: scannerOf(text)}
	top, _ = r.value("")
	return top, !r.broken && r.peek() == 0 && !r.has(1)
}

// value reads what stands under a key. A container that has been visited in parts comes back without its children.
func (r *jsonReader) value(key string) (n node, visited bool) {
	opening := r.peek()
	n = node{key: key, line: r.line(), start: r.offset(), at: origin.Span{Start: r.offset()}, layout: commas}
	if opening != '{' && opening != '[' {
		n.text = r.scalar()
		n.at.End = r.offset()
		return n, false
	}
	closing := byte(']')
	if n.kind = list; opening == '{' {
		n.kind, closing = mapping, '}'
	}
	depth := len(r.containers)
	if depth > limits.Nesting {
		r.broken, r.limit = true, ErrTooDeep
	}
	r.containers = append(r.containers, jsonContainer{kind: n.kind, key: key, line: n.line, firstOpen: len(r.open), openedAt: r.weight()})
	for r.at++; !r.broken && !r.accept(closing); r.accept(',') {
		r.item(n.kind)
	}
	n.at.End = r.offset()
	if visited = r.containers[depth].parts != nil; visited {
		r.visitPart(depth)
		r.finish(r.containers[depth].parts)
	}
	first := r.containers[depth].firstOpen
	n.children, r.open = slices.Clone(r.open[first:]), slices.Delete(r.open, first, len(r.open))
	r.containers = slices.Delete(r.containers, depth, depth+1)
	return n, visited
}

// item reads one child of the innermost container.
func (r *jsonReader) item(within nodeKind) {
	if r.spill(); r.window == 0 && r.values >= limits.ParsedValues {
		r.broken, r.limit = true, ErrTooLarge
		return
	}
	key, start := "", r.offset()
	if within == mapping {
		if key = r.scalar(); r.broken || !r.accept(':') {
			r.broken = true
			return
		}
	}
	child, visited := r.value(key)
	if child.start, r.values = start, r.values+1; !visited {
		r.open = append(r.open, child)
	}
}
