package formats

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// readShell goes on line by line after an error, as zsh has syntax that the parser refuses.
func readShell(text string, visit visitor) bool {
	if parseShell(text, 1, visit) {
		return true
	}
	for number, line := range numberedLines(text) {
		readCommand(line, number, visit)
	}
	return true
}

// readCommand reads one line of shell, which may be part of a larger construct.
func readCommand(line string, number int, visit visitor) {
	if len(line) <= maxQuoted && parseShell(line, number, visit) {
		return
	}
	words := splitWords(line, blanks, number)
	for i := range words {
		words[i].Expands = strings.ContainsAny(words[i].Value, "$`\"'")
	}
	if len(words) > 0 {
		visit(Entry{Words: words, Line: number})
	}
}

func parseShell(text string, firstLine int, visit visitor) bool {
	var file *syntax.File
	if !survives(func() (err error) {
		file, err = syntax.NewParser().Parse(shallowReader{strings.NewReader(text)}, "")
		return err
	}) {
		return false
	}
	s := script{text, firstLine - 1}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			s.assignment(n, visit)
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				visit(Entry{Words: s.words(n.Args), Line: s.line(n)})
			}
		case *syntax.Redirect:
			if n.Hdoc != nil { // often a config file that the script writes
				visit(Entry{Value: s.source(n.Hdoc), Expands: true, Line: s.line(n.Hdoc)})
			}
		}
		return true
	})
	return true
}

// A shallowReader stops the parser before deep nesting overflows its stack,
// which would end the program.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const framesPerLevel = 10
	if runtime.Callers(framesPerLevel*maxNesting, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.Reader.Read(p)
}

type script struct {
	text        string
	linesBefore int
}

func (s script) line(n syntax.Node) int { return s.linesBefore + int(n.Pos().Line()) }

func (s script) source(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(s.text))
	return s.text[min(int(n.Pos().Offset()), end):end]
}

func (s script) assignment(a *syntax.Assign, visit visitor) {
	switch {
	case a.Name == nil && a.Value != nil && a.Value.Lit() == "": // export "NAME=value"
		visit(Entry{Words: s.words([]*syntax.Word{a.Value}), Line: s.line(a)})
	case a.Name != nil && a.Value != nil:
		word := s.word(a.Value)
		entry := variable(a.Name.Value, word.Value, word.Line)
		entry.Expands = word.Expands
		visit(entry)
	case a.Name != nil && a.Array != nil:
		entry := variable(a.Name.Value, "", s.line(a))
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				entry.Words = append(entry.Words, s.word(element.Value))
			}
		}
		visit(entry)
	}
}

func (s script) words(from []*syntax.Word) []Word {
	words := make([]Word, len(from))
	for i, word := range from {
		words[i] = s.word(word)
	}
	return words
}

func (s script) word(from *syntax.Word) Word {
	word := Word{Line: s.line(from)}
	var value strings.Builder
	var add func(parts []syntax.WordPart, escapes string)
	add = func(parts []syntax.WordPart, escapes string) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				value.WriteString(dropBackslashes(part.Value, escapes))
			case *syntax.SglQuoted:
				if part.Dollar {
					value.WriteString(unescape(part.Value, cEscapes))
				} else {
					value.WriteString(part.Value)
				}
			case *syntax.DblQuoted:
				add(part.Parts, "$`\"\\")
			case *syntax.CmdSubst, *syntax.ProcSubst: // its commands are entries of their own
				word.Expands = true
				value.WriteString("$(...)")
			default:
				word.Expands = true
				value.WriteString(s.source(part))
			}
		}
	}
	add(from.Parts, "")
	word.Value = value.String()
	return word
}

// dropBackslashes removes those that stand before one of escapes, or before anything if escapes is empty.
func dropBackslashes(text, escapes string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapes == "" || strings.IndexByte(escapes, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
