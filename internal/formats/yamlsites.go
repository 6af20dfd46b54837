package formats

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A yamlLocator finds the spans of nodes, of which the library gives only the
// line and column where they start. It is asked in the order of the text.
type yamlLocator struct {
	text             string
	at, line, column int
	aliased          map[*yaml.Node]bool
}

func newYAMLLocator(text string) *yamlLocator {
	return &yamlLocator{text: text, at: skip(text, 0, "\ufeff"), line: 1, column: 1, aliased: map[*yaml.Node]bool{}}
}

func (l *yamlLocator) noteAliases(n *yaml.Node) {
	if n.Alias != nil {
		l.aliased[n.Alias] = true
	}
	for _, child := range n.Content {
		l.noteAliases(child)
	}
}

func (l *yamlLocator) offset(n *yaml.Node) int {
	for l.at < len(l.text) && (l.line < n.Line || l.line == n.Line && l.column < n.Column) {
		char, size := utf8.DecodeRuneInString(l.text[l.at:])
		if l.at, l.column = l.at+size, l.column+1; strings.ContainsRune("\n\u0085\u2028\u2029", char) {
			l.line, l.column = l.line+1, 1
		}
	}
	return l.at
}

var yamlProperty = regexp.MustCompile(`\A(?:&[\w-]+|!\S*)`)

// content returns where a node starts, past its anchor and tag.
func (l *yamlLocator) content(n *yaml.Node) int {
	at := l.offset(n)
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Line == n.Line && n.Content[0].Column == n.Column {
		return at // they are its first key's
	}
	for range 2 {
		if property := yamlProperty.FindString(l.text[at:]); property != "" {
			if at += len(property); n.Value != "" || n.Kind != yaml.ScalarNode || n.Style&^yaml.TaggedStyle != 0 {
				at = skipFiller(l.text, at, "")
			}
		}
	}
	return at
}

// place gives n, which was made of from, its span and layout, and its children theirs.
func (l *yamlLocator) place(n *node, from, parent *yaml.Node) {
	start := l.content(from)
	n.at, n.pinned = origin.Span{Start: start, End: start}, l.aliased[from]
	if n.kind == scalar {
		n.at.End = l.scalarEnd(from, start)
		return
	}
	flow := from.Style&yaml.FlowStyle != 0
	bracketed := flow && strings.IndexAny(l.text[start:min(start+1, len(l.text))], "[{") == 0
	for i := range n.children {
		child := &n.children[i]
		if n.kind == mapping {
			key := from.Content[2*i]
			child.start = l.offset(key)
			l.place(child, from.Content[2*i+1], from)
			// An explicit key has a "?" before it, which would be left.
			child.pinned = child.pinned || l.aliased[key] || strings.HasSuffix(strings.TrimRight(l.text[:child.start], " "), "?")
		} else {
			if child.start = l.offset(from.Content[i]); !flow {
				child.start = min(skipFiller(l.text, n.at.End, ""), child.start)
			}
			l.place(child, from.Content[i], from)
		}
		n.at.End = max(child.at.End, child.start)
	}
	switch {
	case bracketed:
		n.layout, n.at.End = commas, min(skipFiller(l.text, max(n.at.End, start+1), ",:")+1, len(l.text))
	case flow: // the lone pair of "[a: b]"
	case n.kind == mapping:
		n.layout = blockMapping
		n.afterDash = !startsLine(l.text, start)
	case parent != nil && parent.Kind == yaml.MappingNode && start-lineStart(l.text, start) < parent.Content[0].Column:
		n.layout = unindentedList
	default:
		n.layout = blockList
		n.afterDash = !startsLine(l.text, start)
	}
}

func yamlScalar(written origin.Text) origin.Text {
	switch text := written.String; {
	case strings.HasPrefix(text, "'"):
		return inside(written, 1).Replace("''", "'")
	case strings.IndexAny(text, "|>") == 0:
		return written.From(lineEnd(text, 0))
	}
	return jsonScalar(written)
}

func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func (l *yamlLocator) scalarEnd(n *yaml.Node, at int) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return min(at+1+len(n.Value), len(l.text))
	case at == len(l.text):
		return at
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return at + closingQuote(l.text[at:], true) + 1
	case n.Style&yaml.SingleQuotedStyle != 0:
		for strings.HasPrefix(l.text[at:], "'") && closingQuote(l.text[at:], false) > 0 { // two in a row stand for one
			at += closingQuote(l.text[at:], false) + 1
		}
		return at
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = lineEnd(l.text, at)
	}
	// The other styles change nothing but space.
	for word := range strings.FieldsSeq(n.Value) {
		rest, _ := strings.CutPrefix(strings.TrimLeftFunc(l.text[at:], unicode.IsSpace), word)
		at = len(l.text) - len(rest)
	}
	return at
}
