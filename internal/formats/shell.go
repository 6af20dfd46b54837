package formats

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// What "echo" or "<<<" feeds to --password-stdin or --with-token is known to be a secret. A heredoc
// is only searched as text. A relative path is tried from each folder that the script changes to,
// and a cron job's from the folder of the "cd" before it.

// readShell goes on line by line after an error.
func readShell(text string, visit visitor) bool {
	if !parseShell(visit.text(text, 0), 1, visit) {
		readCommands(text, allowing(fixed, visit))
	}
	return true
}

func parseShell(text origin.Text, firstLine int, visit visitor) bool {
	for _, language := range []syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
		if file, _ := shellTree(text.String, visit, syntax.Variant(language)); file != nil {
			walk(file, text, firstLine, visit)
			return true
		}
	}
	return false
}

// shellTree returns no tree for text that does not parse, but the offset that the parser blames, or else the text's end.
func shellTree(text string, visit visitor, options ...syntax.ParserOption) (file *syntax.File, fault int) {
	var err error
	if survives(func() error {
		file, err = syntax.NewParser(options...).Parse(newShallowReader(text), "")
		return err
	}) {
		return file, 0
	}
	if errors.Is(err, ErrTooDeep) {
		visit.exceeded(ErrTooDeep)
	}
	if located, ok := errors.AsType[syntax.ParseError](err); ok {
		return nil, min(int(located.Pos.Offset()), len(text))
	}
	return nil, len(text)
}

func walk(file *syntax.File, text origin.Text, firstLine int, visit visitor) {
	s := script{visit.text(text.String, 0), firstLine - 1}
	visit = visit.within(text)
	inputs := map[*syntax.CallExpr][]Word{}
	var ancestors []syntax.Node // kept only for the sites
	depth := 0
	syntax.Walk(file, func(n syntax.Node) bool {
		// The parser reads a chain of commands in a loop, but the walk needs stack for each link.
		if n != nil && depth > framesPerLevel*limits.Nesting {
			return visit.exceeded(ErrTooDeep)
		}
		switch n := n.(type) {
		case nil:
			depth--
			ancestors = ancestors[:max(len(ancestors)-1, 0)]
			return true
		case *syntax.BinaryCmd:
			before := n.X
			if chain, ok := before.Cmd.(*syntax.BinaryCmd); ok {
				before = chain.Y
			}
			if from, to := callOf(before), callOf(n.Y); n.Op == syntax.Pipe && to != nil && printsLastWord(from) {
				last := len(from.Args) - 1
				inputs[to], from.Args = []Word{{Value: Piped}, s.word(from.Args[last])}, from.Args[:last]
			}
		case *syntax.Stmt:
			for _, redirect := range n.Redirs {
				if call := callOf(n); call != nil && redirect.Op == syntax.WordHdoc {
					inputs[call] = append(inputs[call], Word{Value: HereString}, s.word(redirect.Word))
				}
			}
		case *syntax.WordIter:
			for _, item := range n.Items {
				word := s.word(item)
				entry := variable(n.Name.Value, word.text(), word.Line, word.Site)
				entry.Expands = true // the loop's name says nothing of an item
				visit.entry(entry)
			}
		case *syntax.Assign:
			s.assignment(n, ancestors, visit)
		case *syntax.CallExpr:
			if words := append(s.words(n.Args), inputs[n]...); len(words) > 0 {
				visit.entry(Entry{Words: words, Line: s.line(n)})
			}
		case *syntax.Redirect:
			if n.Hdoc != nil { // often a config file that the script writes
				body := s.source(n.Hdoc)
				visit.entry(Entry{Value: body.String, Expands: true, Line: s.line(n.Hdoc), Site: Site{At: s.span(n.Hdoc), Source: body.Source}})
			}
		}
		if depth++; visit.withSites {
			ancestors = append(ancestors, n)
		}
		return true
	})
}

// These words stand before the text that a command reads as its input.
const (
	Piped      = "<|"
	HereString = "<<<"
)

// printsLastWord is false for "echo set NAME value", whose words explain each other.
func printsLastWord(call *syntax.CallExpr) bool {
	if runsOneOf(call, "echo") {
		before := call.Args[len(call.Args)-2].Lit()
		return len(call.Args) == 2 || before == "" || before[0] == '-'
	}
	return runsOneOf(call, "printf")
}

func callOf(statement *syntax.Stmt) *syntax.CallExpr {
	call, _ := statement.Cmd.(*syntax.CallExpr)
	return call
}

func runsOneOf(call *syntax.CallExpr, programs ...string) bool {
	return call != nil && len(call.Args) > 1 && slices.Contains(programs, call.Args[0].Lit())
}

const framesPerLevel = 10

// A shallowReader stops the parser before deep nesting overflows its stack,
// which would end the program.
type shallowReader struct {
	*strings.Reader
	frames int
}

// newShallowReader leaves room for comments, as the parser takes a frame for each of a row of them.
func newShallowReader(text string) shallowReader {
	return shallowReader{strings.NewReader(text), framesPerLevel*limits.Nesting + min(strings.Count(text, "#"), limits.CommentsInARow)}
}

func (r shallowReader) Read(p []byte) (int, error) {
	const harmless = 4 << 10
	if r.Size() > harmless && runtime.Callers(r.frames, make([]uintptr, 1)) > 0 {
		return 0, ErrTooDeep
	}
	return r.Reader.Read(p)
}

type script struct {
	text        origin.Text
	linesBefore int
}

func (s script) line(n syntax.Node) int { return s.linesBefore + int(n.Pos().Line()) }

func (s script) source(n syntax.Node) origin.Text {
	at := s.span(n)
	return s.text.Slice(at.Start, at.End)
}

func (s script) assignment(a *syntax.Assign, ancestors []syntax.Node, visit visitor) {
	switch {
	case a.Name == nil && a.Value != nil && a.Value.Lit() == "": // export "NAME=value"
		word := s.word(a.Value)
		site := s.assignmentSite(a, ancestors)
		word.Item, word.cut = site.Item, site.cut
		visit.entry(Entry{Words: []Word{word}, Line: s.line(a)})
	case a.Name != nil && a.Value != nil:
		word := s.word(a.Value)
		entry := variable(a.Name.Value, word.text(), word.Line, s.assignmentSite(a, ancestors))
		entry.Expands = word.Expands
		visit.entry(entry)
	case a.Name != nil && a.Array != nil:
		entry := variable(a.Name.Value, origin.Text{}, s.line(a), Site{})
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				entry.Words = append(entry.Words, s.word(element.Value))
			}
		}
		visit.entry(entry)
	}
}
