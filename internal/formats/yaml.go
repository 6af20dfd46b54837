package formats

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/limits"
)

func readYAML(text string, visit visitor) bool {
	locator := newYAMLLocator(text)
	visit = visit.decoding(text, yamlScalar)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	aliases := yamlAliases{room: limits.Aliased, roomForLong: limits.Aliased}
	for number := 0; ; number++ {
		var document yaml.Node
		var err error
		if !survives(func() error { err = decoder.Decode(&document); return err }) {
			if stoppedAtDepth(err) {
				return visit.exceeded(ErrTooDeep)
			}
			return errors.Is(err, io.EOF)
		}
		for _, top := range document.Content {
			tree, whole := fromYAML(top, &aliases, 0)
			if top.Tag == "!!null" { // Helm prints one for each template that is off
				continue
			}
			if tree.kind == scalar {
				return false
			}
			if visit.withSites {
				locator.noteAliases(top)
				locator.place(&tree, top, nil)
			}
			if tree.emit(Entry{Document: number}, visit); !whole {
				return visit.exceeded(ErrTooDeep)
			}
			if aliases.room < 0 {
				visit.exceeded(ErrTooLarge)
			}
		}
	}
}

// yamlAliases keeps a thousand aliases of one long text from costing a thousand times its length.
// Those that are too long to be listed have room of their own, so that they crowd out no key.
type yamlAliases struct{ room, roomForLong int }

// follow takes an alias only to a scalar, which a name could show to be a secret. What else it names is read where it is defined.
func (a *yamlAliases) follow(from *yaml.Node) *yaml.Node {
	if from.Kind != yaml.AliasNode || from.Alias.Kind != yaml.ScalarNode {
		return from
	}
	size, room := len(from.Alias.Value), &a.room
	if size > limits.ValueSize {
		room = &a.roomForLong
	}
	if size > limits.ShortAlias {
		if *room -= size; *room < 0 {
			return from
		}
	}
	return from.Alias
}

func fromYAML(from *yaml.Node, aliases *yamlAliases, depth int) (n node, whole bool) {
	from = aliases.follow(from)
	n, whole = node{line: from.Line}, depth <= limits.Nesting
	step := 1
	switch from.Kind {
	case yaml.ScalarNode:
		if from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			n.line++
		}
		n.text, n.expands = from.Value, from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!")
	case yaml.SequenceNode:
		n.kind = list
	case yaml.MappingNode:
		n.kind, step = mapping, 2
	}
	for i := step - 1; i < len(from.Content) && whole; i += step {
		var child node
		if child, whole = fromYAML(from.Content[i], aliases, depth+1); n.kind == mapping {
			child.key = from.Content[i-1].Value
		}
		n.children = append(n.children, child)
	}
	return n, whole
}
