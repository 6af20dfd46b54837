package formats

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
)

// An outline is the nesting of a document at the place that a Skimmer has reached.
type outline struct {
	matters func(name string) bool
	visit   func(Entry)
	// headings spares the judging and copying of the few names that a document repeats.
	headings map[string]heading
	// blocks is never empty: the first is the document itself.
	blocks []block
	// sawStore says that there was a Kubernetes Secret with data.
	sawStore bool
}

type heading struct {
	name    string
	matters bool
}

type blockKind uint8

const (
	indented blockKind = iota
	braced
	bracketed
	// continued is a YAML value that may go on over further lines, and literal is one that starts on the next.
	continued
	literal
	// keyStep is a step of a TOML key, and ends with the value.
	keyStep
)

type block struct {
	heading
	kind   blockKind
	indent int
	// pairName is the "name" that a "value" beside it goes by.
	pairName          heading
	isSecret, hasData bool
	words             []Word
}

func (o *outline) top() *block { return &o.blocks[len(o.blocks)-1] }

func (o *outline) headingOf(name []byte) heading {
	const remembered = 4096
	h, ok := o.headings[string(name)]
	if !ok && len(name) <= limits.NameSize {
		if len(o.headings) == remembered {
			clear(o.headings)
		}
		h.name = string(name)
		h.matters = o.matters(h.name)
		o.headings[h.name] = h
	}
	return h
}

func (o *outline) open(name []byte, kind blockKind, indent int) {
	if len(o.blocks) == 2*limits.Nesting { // the nearest names say most
		o.blocks = slices.Delete(o.blocks, 1, limits.Nesting)
	}
	h := o.headingOf(name)
	h.matters = h.matters || o.top().matters
	o.blocks = append(o.blocks, block{heading: h, kind: kind, indent: indent})
}

func (o *outline) close() {
	if o.endList(); len(o.blocks) > 1 {
		o.blocks = o.blocks[:len(o.blocks)-1]
	}
}

func (o *outline) closeAll() {
	for len(o.blocks) > 1 {
		o.close()
	}
	o.blocks[0] = block{indent: -1}
}

// path has only the nearest names, as each entry pays for its length.
func (o *outline) path() []string {
	const nearest = 32
	path := make([]string, 0, min(len(o.blocks), nearest)+1)
	for i := max(len(o.blocks)-nearest, 0); i < len(o.blocks); i++ {
		if name := o.blocks[i].name; name != "" {
			path = append(path, name)
		}
	}
	return path
}

// field takes a name with its value, in the innermost block.
func (o *outline) field(name, value []byte) {
	b := o.top()
	if depth := len(o.blocks); depth > 1 && (b.name == "data" || b.name == "stringData") {
		o.blocks[depth-2].hasData = true
		o.sawStore = o.sawStore || o.blocks[depth-2].isSecret
	}
	var called heading
	switch string(name) {
	case "kind":
		b.isSecret = string(value) == "Secret"
		o.sawStore = o.sawStore || b.isSecret && b.hasData
	case "name", "Name", "key", "Key", "ParameterKey":
		b.pairName = o.headingOf(value)
	case "value", "Value", "ParameterValue":
		called = b.pairName
	case "command":
		called = o.headingOf(name)
	}
	if b.matters || called.matters {
		e := Entry{Path: append(o.path(), string(name)), Name: called.name, Value: string(value)}
		if e.Name == "" {
			e.Name = string(name)
		}
		o.visit(e)
	}
}

// item takes a value that has no name of its own.
func (o *outline) item(value []byte, inList bool) {
	const longestList = 1000
	b := o.top()
	switch {
	case !b.matters || b.kind == continued:
	case inList || b.kind == bracketed:
		if b.words = append(b.words, Word{Value: string(value)}); len(b.words) == longestList {
			o.endList()
		}
	case !strings.Contains(string(value), " "): // prose is no secret
		o.visit(Entry{Path: o.path(), Name: b.name, Value: string(value)})
	}
	if b.kind == literal { // with a second line it is a document
		b.kind = continued
	}
}

func (o *outline) endList() {
	if b := o.top(); len(b.words) > 0 {
		o.visit(Entry{Path: o.path(), Name: b.name, Words: b.words})
		b.words = nil
	}
}
