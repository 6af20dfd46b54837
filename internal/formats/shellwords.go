package formats

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file gives a shell word the value that it has without running anything.

func (s script) words(from []*syntax.Word) []Word {
	words := make([]Word, len(from))
	for i, word := range from {
		words[i] = s.word(word)
	}
	return words
}

func (s script) word(from *syntax.Word) Word {
	word := Word{Line: s.line(from), Site: Site{At: s.span(from)}}
	var value origin.Builder
	var add func(parts []syntax.WordPart, escapes string)
	add = func(parts []syntax.WordPart, escapes string) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				value.Add(dropBackslashes(literal(part.Value, s.source(part)), escapes))
			case *syntax.SglQuoted:
				if quoted := s.source(part); part.Dollar {
					value.Add(unescape(literal(part.Value, inside(quoted.From(1), 1)), cEscapes))
				} else {
					value.Add(literal(part.Value, inside(quoted, 1)))
				}
			case *syntax.DblQuoted:
				add(part.Parts, "$`\"\\")
			case *syntax.CmdSubst:
				word.Expands = true
				value.Add(origin.Text{String: s.substitution(part.Stmts)})
			case *syntax.ProcSubst:
				word.Expands = true
				value.Add(origin.Text{String: s.substitution(part.Stmts)})
			default:
				word.Expands = true
				value.Add(s.source(part))
			}
		}
	}
	add(from.Parts, "")
	text := value.Text()
	word.Value, word.Source = text.String, text.Source
	return word
}

// literal returns the parser's value, with its source if the parser has done no more than join continued lines.
func literal(value string, written origin.Text) origin.Text {
	if written.String != value {
		written = written.Replace("\\\n", "")
	}
	if written.String != value {
		return origin.Text{String: value}
	}
	return written
}

// Substituted stands in a value for the output of a command.
const Substituted = "$(...)"

// substitution writes "$(<file)" for commands that print a file, and Substituted
// for any others. They are entries of their own too.
func (s script) substitution(statements []*syntax.Stmt) string {
	if len(statements) == 1 {
		first := statements[0]
		if pipe, ok := first.Cmd.(*syntax.BinaryCmd); ok {
			first = pipe.X
		}
		if len(first.Redirs) > 0 && first.Redirs[0].Op == syntax.RdrIn {
			return "$(<" + s.word(first.Redirs[0].Word).Value + ")"
		}
		if call := callOf(first); runsOneOf(call, "cat", "grep", "egrep", "sed", "head") {
			return "$(<" + s.word(call.Args[len(call.Args)-1]).Value + ")"
		}
	}
	return Substituted
}
