package formats

import (
	"maps"
	"slices"

	"github.com/keysweep/keysweep/internal/limits"
)

// This file keeps the memory of a jsonReader flat. A container that is larger than the window is
// divided: its children are visited and dropped as they come. All others are read as trees.

// nodeWeight is about the memory that a node takes besides its text.
const nodeWeight = 100

// A jsonContainer is a mapping or a list that is still open.
type jsonContainer struct {
	kind nodeKind
	key  string
	line int
	// firstOpen is where its children start among the reader's, and openedAt is the reader's weight at its start.
	firstOpen, openedAt int
	// parts is set once it is divided.
	parts *jsonParts
}

// jsonParts is what a divided container remembers of the children that have gone.
type jsonParts struct {
	entry Entry
	// passed counts a list's, and mixed says that not all were scalars.
	passed int
	mixed  bool
	// labels has a mapping's name and kind. early has the children that came before the label that could change their meaning.
	labels node
	early  map[string]*node
	kept   int
}

// weight is about the memory that all that has been read would take as a tree.
func (r *jsonReader) weight() int { return r.offset() + nodeWeight*r.values }

func (n *node) weight() int {
	weight := nodeWeight + len(n.key) + len(n.text)
	for i := range n.children {
		weight += n.children[i].weight()
	}
	return weight
}

// spill visits, once in each window, the children of the containers that are larger than one.
func (r *jsonReader) spill() {
	if r.window == 0 || r.weight()-r.spilledAt <= r.window {
		return
	}
	r.spilledAt = r.weight()
	for depth := 0; depth < len(r.containers) && r.weight()-r.containers[depth].openedAt > r.window; depth++ {
		if r.containers[depth].parts == nil {
			r.divide(depth)
		}
		r.visitPart(depth)
	}
}

// divide needs the container round it to have been divided, and its earlier children visited.
func (r *jsonReader) divide(depth int) {
	c := &r.containers[depth]
	c.parts = &jsonParts{early: map[string]*node{}}
	if depth == 0 {
		return
	}
	r.keep(c.parts, len(c.key))
	outer := r.containers[depth-1].parts
	if r.containers[depth-1].kind == list {
		c.parts.entry = outer.entry.item(outer.passed)
		outer.passed++
		return
	}
	if c.parts.entry = outer.labels.meaning().entryOf(outer.entry, c.key); outer.awaitsLabel(c.key) {
		outer.early[c.key] = nil
	}
}

// keep stops the reading once long keys and labels have added up along a path.
func (r *jsonReader) keep(parts *jsonParts, weight int) {
	parts.kept += weight
	if r.kept += weight; r.kept > 4*limits.ParseSize {
		r.broken, r.limit = true, ErrTooLarge
	}
}

// visitPart visits the complete children of a divided container, and drops them.
func (r *jsonReader) visitPart(depth int) {
	c, inner, end := r.containers[depth], r.containers[depth+1:], len(r.open)
	if len(inner) > 0 {
		end = inner[0].firstOpen
	}
	part := node{kind: c.kind, line: c.line, layout: commas, children: r.open[c.firstOpen:end]}
	if c.kind == mapping {
		r.remember(c.parts, part.children)
		part.emitMapping(c.parts.entry, c.parts.labels.meaning(), r.visit)
	} else {
		c.parts.mixed = c.parts.mixed || len(inner) > 0 || part.hasContainer()
		part.emitList(c.parts.entry, c.parts.passed, c.parts.mixed, r.visit)
		c.parts.passed += len(part.children)
	}
	r.open = slices.Delete(r.open, c.firstOpen, end)
	for i := range inner {
		inner[i].firstOpen -= len(part.children)
	}
}

// remember takes the labels from a part of a mapping, and the children that still await one.
func (r *jsonReader) remember(parts *jsonParts, children []node) {
	part := node{children: children}
	for _, keys := range [][]string{pairNames, kindKeys} {
		if label := part.scalarChild(keys); label != nil && parts.labels.scalarChild(keys) == nil {
			parts.labels.children = append(parts.labels.children, *label)
			r.keep(parts, label.weight())
		}
	}
	for i := range children {
		key := children[i].key
		if !parts.awaitsLabel(key) {
			continue
		}
		_, repeated := parts.early[key]
		parts.early[key] = nil
		if weight := children[i].weight(); !repeated && r.kept+weight <= limits.ParseSize {
			parts.early[key] = new(children[i])
			r.keep(parts, weight)
		}
	}
}

func (p *jsonParts) awaitsLabel(key string) bool {
	return IsPairValue(key) && p.labels.scalarChild(pairNames) == nil || isSecretData(key) && p.labels.scalarChild(kindKeys) == nil
}

// finish visits again the children whose label came after them. One that was too large to keep is past a limit.
func (r *jsonReader) finish(parts *jsonParts) {
	r.kept -= parts.kept
	meant := parts.labels.meaning()
	for _, key := range slices.Sorted(maps.Keys(parts.early)) {
		switch child := parts.early[key]; {
		case !meant.names(key) && !meant.stores(key):
		case child != nil:
			child.emit(meant.entryOf(parts.entry, key), r.visit)
		case r.limit == nil:
			r.limit = ErrTooLarge
		}
	}
}
