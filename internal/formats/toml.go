package formats

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// readTOML uses the library's syntax tree, as only that has positions.
func readTOML(text string, visit visitor) bool {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	lines := &lineCounter{text: text}
	var header []string
	table := node{kind: mapping}
	seen := map[string]int{}
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			table.children = append(table.children, fromTOML(expression, lines, 0))
			continue
		}
		table.emit(Entry{Path: header}, visit)
		table.children, header = nil, tomlKeys(expression)
		if name := Field(header); expression.Kind == unstable.ArrayTable {
			header = append(header, position(seen[name]))
			seen[name]++
		}
	}
	table.emit(Entry{Path: header}, visit)
	return parser.Error() == nil
}

func tomlKeys(of *unstable.Node) (keys []string) {
	for parts := of.Key(); parts.Next() && len(keys) < maxNesting; {
		keys = append(keys, string(parts.Node().Data))
	}
	return keys
}

func fromTOML(from *unstable.Node, lines *lineCounter, depth int) node {
	n := node{line: lines.at(int(from.Raw.Offset))}
	switch from.Kind {
	case unstable.KeyValue:
		n = fromTOML(from.Value(), lines, depth)
		for i, key := range slices.Backward(tomlKeys(from)) {
			if n.key = key; i > 0 {
				n = node{kind: mapping, line: n.line, children: []node{n}}
			}
		}
	case unstable.Array, unstable.InlineTable:
		if n.kind = list; from.Kind == unstable.InlineTable {
			n.kind = mapping
		}
		for children := from.Children(); children.Next() && depth <= maxNesting; {
			n.children = append(n.children, fromTOML(children.Node(), lines, depth+1))
		}
	default:
		n.text = string(from.Data)
	}
	return n
}
