package formats

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// readTOML uses the library's syntax tree, as only that has positions.
func readTOML(text string, visit visitor) bool {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	lines := &LineCounter[string]{Text: text}
	visit = visit.decoding(text, tomlScalar)
	var header []string
	table := node{kind: mapping, layout: loose}
	// An element of an array of tables can go as a whole.
	var element Site
	// whole is the site of any other table.
	var whole Site
	emitTable := func() {
		if visit.mapping != nil {
			if last := len(table.children) - 1; last >= 0 {
				whole.Item.End = lineEnd(text, table.children[last].at.End)
			}
			visit.mapping(Entry{Path: header, Site: whole})
		}
		table.emit(Entry{Path: header, Site: element}, visit)
	}
	seen := map[string]int{}
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			child := fromTOML(expression, lines, 0, 0)
			if len(header)+child.depth() >= limits.Nesting-1 { // fromTOML and tomlKeys leave out what is deeper
				table.emit(Entry{Path: header}, visit)
				return visit.exceeded(ErrTooDeep)
			}
			table.children, element.Item.End = append(table.children, child), child.at.End
			continue
		}
		keys := tomlKeys(expression)
		if n := len(header) - 1; n > 0 && len(keys) > n && slices.Equal(keys[:n], header[:n]) {
			element = Site{} // its sub-table would pass to the element before
		}
		emitTable()
		table.children, header, element, whole = nil, keys, Site{}, Site{}
		key := expression.Key()
		key.Next()
		if name := Field(header); expression.Kind == unstable.ArrayTable {
			header = append(header, position(seen[name]))
			seen[name]++
			element = Site{Item: origin.Span{Start: lineStart(text, int(key.Node().Raw.Offset))}, cut: spaced}
		} else if visit.mapping != nil {
			whole = tableSite(text, int(key.Node().Raw.Offset))
		}
	}
	emitTable()
	if stoppedAtDepth(parser.Error()) {
		return visit.exceeded(ErrTooDeep)
	}
	return parser.Error() == nil
}

func tomlScalar(written origin.Text) origin.Text {
	switch start := written.String[:min(len(written.String), 3)]; {
	case start == `"""`:
		return unescape(inside(written, 3), jsonEscapes)
	case start == `'''`:
		return inside(written, 3)
	case strings.HasPrefix(start, "'"):
		return inside(written, 1)
	}
	return jsonScalar(written)
}

func tomlKeys(of *unstable.Node) (keys []string) {
	for parts := of.Key(); parts.Next() && len(keys) < limits.Nesting; {
		keys = append(keys, string(parts.Node().Data))
	}
	return keys
}

// fromTOML reads a node that comes next after offset after: the library has no span for an array,
// which therefore gets the line of the node before it.
func fromTOML(from *unstable.Node, lines *LineCounter[string], after, depth int) node {
	raw := origin.Span{Start: int(from.Raw.Offset), End: int(from.Raw.Offset + from.Raw.Length)}
	n := node{line: lines.At(max(raw.Start, lines.offset)), start: raw.Start, at: raw}
	switch from.Kind {
	case unstable.KeyValue:
		for parts := from.Key(); parts.Next(); {
			after = int(parts.Node().Raw.Offset + parts.Node().Raw.Length)
		}
		n = fromTOML(from.Value(), lines, after, depth)
		for i, key := range slices.Backward(tomlKeys(from)) {
			if n.key = key; i > 0 {
				n = node{kind: mapping, line: n.line, at: n.at, layout: dotted, children: []node{n}}
			}
		}
		n.start = raw.Start
	case unstable.Array, unstable.InlineTable:
		if n.kind = list; from.Kind == unstable.InlineTable {
			n.kind = mapping
		}
		n.start = skipFiller(lines.Text, after, ",=")
		after = n.start + 1
		for children := from.Children(); children.Next() && depth <= limits.Nesting; {
			child := fromTOML(children.Node(), lines, after, depth+1)
			n.children, after = append(n.children, child), child.at.End
		}
		n.layout, n.at = commas, origin.Span{Start: n.start, End: min(skipFiller(lines.Text, after, ",")+1, len(lines.Text))}
	default:
		n.text = string(from.Data)
	}
	return n
}
