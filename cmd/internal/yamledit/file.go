// Package yamledit changes single values of a YAML file, and leaves every other byte as it is. Start at Parse.
//
// Each change is made twice: in the text and in the parsed tree. It is refused unless the new text parses to the new tree.
package yamledit

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A File is the text of a YAML file. After a change has failed, it must not be used.
type File struct {
	text  string
	tops  []*yaml.Node
	spans map[*yaml.Node]formats.YAMLSpan
	// lineEnds has the offset of each "\n".
	lineEnds []int
}

// A Path leads to a value: the number of its document, then fields by their names in snake case, and items by their indexes.
type Path []any

// To returns the path of a value under p.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

// Parse reads a file. Its errors quote none of it.
func Parse(text string) (*File, error) {
	// A space keeps each offset as it is.
	flat := strings.ReplaceAll(text, "\r\n", " \n")
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("it is not UTF-8; save it as UTF-8")
	} else if strings.Contains(flat, "\r") {
		return nil, errors.New("a line ends in a lone CR; save it with LF or CRLF line ends")
	}
	f := &File{text: text}
	for parser := yaml.NewDecoder(strings.NewReader(flat)); ; {
		var document yaml.Node
		if err := parser.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, errors.New("it is not valid YAML")
		}
		f.tops = append(f.tops, document.Content[0])
	}
	for at := range len(text) {
		if text[at] == '\n' {
			f.lineEnds = append(f.lineEnds, at)
		}
	}
	f.spans = formats.YAMLSpans(flat, f.tops)
	return f, nil
}

func (f *File) String() string { return f.text }

// Documents returns the paths of the documents that have fields.
func (f *File) Documents() (paths []Path) {
	for i, top := range f.tops {
		if top.Kind == yaml.MappingNode {
			paths = append(paths, Path{i})
		}
	}
	return paths
}

// Has reports whether the field or item is there, even if it is empty.
func (f *File) Has(path Path) bool {
	n, _ := f.walk(path)
	return n != nil
}

// HasFields reports whether there is a mapping at path.
func (f *File) HasFields(path Path) bool {
	n, _ := f.walk(path)
	return n != nil && resolved(n).Kind == yaml.MappingNode
}

// Items returns the paths of a list's items.
func (f *File) Items(path Path) (items []Path) {
	if n, _ := f.walk(path); n != nil && resolved(n).Kind == yaml.SequenceNode {
		for i := range resolved(n).Content {
			items = append(items, path.To(i))
		}
	}
	return items
}

// Text returns a single value, or "" if there is none.
func (f *File) Text(path Path) string {
	if n, _ := f.walk(path); n != nil && !isNull(resolved(n)) {
		return strings.TrimSpace(resolved(n).Value)
	}
	return ""
}

// Lines returns the first and the last line of a value.
func (f *File) Lines(path Path) (first, last int) {
	n, _ := f.walk(path)
	return f.lineOf(f.spans[n].Start), f.lineOf(f.spans[n].End)
}

// walk returns the value at path or nil, and the line of an anchor or alias that shares what holds it with another place.
func (f *File) walk(path Path) (n *yaml.Node, sharedOn int) {
	n = &yaml.Node{Kind: yaml.SequenceNode, Content: f.tops}
	for _, step := range path {
		if f.isShared(n) {
			n, sharedOn = resolved(n), n.Line
		}
		switch step := step.(type) {
		case int:
			if n.Kind != yaml.SequenceNode || step >= len(n.Content) {
				return nil, sharedOn
			}
			n = n.Content[step]
		case string:
			if from := mergedFrom(n, step); from != nil {
				n, sharedOn = from.Alias, from.Line
			}
			at := fieldIn(n, step)
			if at < 0 {
				return nil, sharedOn
			}
			n = n.Content[at+1]
		}
	}
	return n, sharedOn
}

func (f *File) isShared(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || f.spans[n].Aliased }

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// fieldIn returns the index of a mapping's own key, in any letter case, or -1.
func fieldIn(n *yaml.Node, name string) int {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if key := n.Content[i].Value; key == name || strings.Join(classify.Words(key), "_") == name {
			return i
		}
	}
	return -1
}

// mergedFrom returns the alias by which "<<" brings in a field that the mapping does not have itself.
func mergedFrom(n *yaml.Node, name string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if from := n.Content[i+1]; n.Content[i].Value == "<<" && from.Kind == yaml.AliasNode && fieldIn(from.Alias, name) >= 0 && fieldIn(n, name) < 0 {
			return from
		}
	}
	return nil
}

const byteOrderMark = "\ufeff"

func (f *File) lineOf(at int) int {
	ended, _ := slices.BinarySearch(f.lineEnds, at)
	return ended + 1
}

func (f *File) lineStart(at int) int {
	if start := strings.LastIndexByte(f.text[:at], '\n') + 1; start > 0 || !strings.HasPrefix(f.text, byteOrderMark) {
		return start
	}
	return len(byteOrderMark)
}

func (f *File) lineEnd(at int) int {
	if at > 0 && strings.HasPrefix(f.text[at-1:], "\r\n") {
		return at - 1
	}
	if length := strings.IndexAny(f.text[at:], "\r\n"); length >= 0 {
		return at + length
	}
	return len(f.text)
}

func (f *File) startsLine(at int) bool { return strings.TrimSpace(f.text[f.lineStart(at):at]) == "" }

// newLine starts a line that is indented to the column of at, and by more.
func (f *File) newLine(at, more int) string {
	indent := strings.Repeat(" ", at-f.lineStart(at)+more)
	if strings.HasPrefix(f.text[f.lineEnd(at):], "\r") || f.lineEnd(at) == len(f.text) && strings.Contains(f.text, "\r") {
		return "\r\n" + indent
	}
	return "\n" + indent
}

// wholeLines widens a stretch to its lines, with one line end.
func (f *File) wholeLines(start, end int) (int, int) {
	start, end = f.lineStart(start), f.lineEnd(end)
	if length := strings.IndexByte(f.text[end:], '\n'); length >= 0 {
		return start, end + length + 1
	}
	return len(strings.TrimSuffix(strings.TrimSuffix(f.text[:start], "\n"), "\r")), end
}
