package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Comment runs from its "#" to the end of its line.
type Comment struct {
	Line int
	Text string
	// Alone says that its line has nothing else.
	Alone bool
	start int
}

// Comments returns the comments in order.
func (f *File) Comments() (comments []Comment) {
	text := []byte(f.text)
	for n, span := range f.spans {
		for at := span.Start; n.Kind == yaml.ScalarNode && at < span.End; at++ {
			if text[at] == '#' {
				text[at] = '_'
			}
		}
	}
	for at, line := 0, 1; at < len(text); at++ {
		if text[at] == '\n' {
			line++
		} else if text[at] == '#' && (at == f.lineStart(at) || text[at-1] == ' ' || text[at-1] == '\t') {
			end := f.lineEnd(at)
			comments, at = append(comments, Comment{line, f.text[at:end], f.startsLine(at), at}), end-1
		}
	}
	return comments
}

// Reword gives the comment on each of these lines a new text. An empty one takes it out, with its line if it is alone there.
func (f *File) Reword(byLine map[int]string) error {
	changed, first := File{text: f.text}, 0
	for _, comment := range slices.Backward(f.Comments()) {
		text, wanted := byLine[comment.Line]
		start, end := comment.start, comment.start+len(comment.Text)
		switch {
		case !wanted:
			continue
		case text == "" && comment.Alone:
			start, end = changed.wholeLines(start, end)
		case text == "":
			start = len(strings.TrimRight(f.text[:start], " \t"))
		}
		changed.text, first = changed.text[:start]+text+changed.text[end:], start
	}
	return f.replace(first, changed.text)
}
