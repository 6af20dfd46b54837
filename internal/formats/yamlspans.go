package formats

import (
	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A YAMLSpan is where a value is written, past its anchor and tag.
type YAMLSpan struct {
	origin.Span
	// Key is where the value's key starts, if it has one.
	Key int
	// Aliased says that an alias repeats the value.
	Aliased bool
}

// YAMLSpans locates the values under tops, which are the documents of text in order. Its lines must end in "\n" alone.
func YAMLSpans(text string, tops []*yaml.Node) map[*yaml.Node]YAMLSpan {
	locator, spans := newYAMLLocator(text), map[*yaml.Node]YAMLSpan{}
	var collect func(*node, *yaml.Node)
	collect = func(n *node, from *yaml.Node) {
		spans[from] = YAMLSpan{n.at, n.start, n.pinned}
		for i := range n.children {
			if n.kind == mapping {
				collect(&n.children[i], from.Content[2*i+1])
			} else {
				collect(&n.children[i], from.Content[i])
			}
		}
	}
	for _, top := range tops {
		locator.noteAliases(top)
	}
	for _, top := range tops {
		tree, _ := fromYAML(top, &yamlAliases{}, 0) // what is nested too deeply gets no span
		locator.place(&tree, top, nil)
		collect(&tree, top)
	}
	return spans
}
