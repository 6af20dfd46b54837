package formats

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/keysweep/keysweep/internal/lazy"
	"github.com/keysweep/keysweep/internal/limits"
)

// This file reads shell that cannot be parsed as a whole.

// readCommands reads together the lines that are plainly one command.
func readCommands(text string, visit visitor) {
	var read, triedWhole, triedJoined int
	for place, line := range numberedLines(text) {
		if place.Start < read {
			continue
		}
		inLine := origins{base: place.Start}.visitor(visit)
		fits := func(end int) bool { return end > place.End && end-place.Start <= limits.ShellLine }
		if place.Start >= triedWhole {
			if triedWhole = continuedTo(text, place.End, true); fits(triedWhole) && parseShell(text[place.Start:triedWhole], place.number, inLine) {
				read = triedWhole
				continue
			}
		}
		if place.Start >= triedJoined {
			if triedJoined = continuedTo(text, place.End, false); fits(triedJoined) {
				read, line = triedJoined, text[place.Start:triedJoined]
			}
		}
		readCommand(line, place.number, inLine)
	}
}

// continuedTo returns the end of the last line that backslashes, and if asked pipes and arrays, join to the one that ends at offset end.
// It stops at an open quotation, whose lines are better read as commands of their own.
func continuedTo(text string, end int, pipesAndArrays bool) int {
	for inArray := false; end < len(text) && text[end] == '\n'; end = lineEnd(text, end+1) {
		line := strings.TrimSpace(text[strings.LastIndexByte(text[:end], '\n')+1 : end])
		if strings.HasPrefix(line, "#") {
			line = ""
		}
		inArray = strings.HasSuffix(line, "=(") || inArray && !strings.Contains(line, ")")
		goesOn := strings.HasSuffix(line, `\`) || pipesAndArrays && (inArray || strings.HasSuffix(line, "|"))
		if !goesOn {
			break
		}
		if _, closed := withoutOperators(line); !closed {
			break
		}
	}
	return end
}

// A fit says how well a line has been understood.
type fit int

const (
	asWords fit = iota
	partOfABlock
	wholeCommand
)

// blockStarts are what may have come before a line that continues or closes a block. None gives an entry.
// The parser's own recovery makes up for what would come after it.
var blockStarts = []string{
	"", "if ((1)); then ((1))\n", "case x in x) ((1))\n", beforePattern, "while ((1)); do ((1))\n",
	"if ((1))\n", "while ((1))\n", "{ ((1))\n", "( ((1))\n", "((1)) ",
}

const beforePattern = "case x in "

// parseLine reports asWords if no start makes the line shell.
func parseLine(line string, number int, visit visitor) fit {
	const mostUnclosed = 12
	if parseShell(line, number, visit) {
		return wholeCommand
	}
	if _, closed := withoutOperators(line); !closed || strings.HasPrefix(strings.TrimSpace(line), ";") { // a comment, as INI has them
		return asWords
	}
	for _, start := range blockStarts {
		if start == beforePattern && isPair(line) { // a password with a bracket in it
			continue
		}
		if file := shellTree(start+line, visit, syntax.RecoverErrors(mostUnclosed)); file != nil {
			visit = origins{base: -len(start)}.visitor(allowing(fixed, visit))
			script{visit.text(start+line, 0), number - 1 - strings.Count(start, "\n")}.walk(file, visit)
			return partOfABlock
		}
	}
	return asWords
}

// readCommand reads one line of shell, which may be part of a larger construct.
func readCommand(line string, number int, visit visitor) fit {
	if len(line) > limits.ShellLine {
		visit.exceeded(ErrTooLarge)
	} else if how := parseLine(line, number, visit); how != asWords {
		return how
	}
	spaced, _ := withoutOperators(line)
	var words []Word
	end := 0
	for _, word := range splitWords(visit.text(spaced, 0), blanks, number) {
		// The command is not cut here, as the operator may be within a substitution.
		if strings.ContainsAny(line[end:word.At.Start], ";&|<>") || gluedOperator().MatchString(line[word.At.Start:word.At.End]) {
			words = append(words, Word{Value: operator, Line: word.Line, Site: Site{At: Span{Start: end, End: word.At.Start}}, Expands: true})
		}
		word.Expands, word.Guessed, end = strings.ContainsAny(word.Value, "$`\"'"), true, word.At.End
		words = append(words, word)
	}
	if len(words) > 0 {
		visit.entry(Entry{Words: words, Line: number})
	}
	return asWords
}

// operator stands for any, so that the word after one is not taken for the value of an option before it.
const operator = ";"

// gluedOperator is a redirection or a pipe with its file or its command.
var gluedOperator = lazy.Regexp(`^[\d&]?[<>|]+[\w./~&-]+(?:$|\$)`)

// withoutOperators puts spaces in place of the operators that would be taken into a value. A lone sign within a word stays, as it may
// be a placeholder's, or a password's that made the line fail. It also reports whether all quotations are closed.
func withoutOperators(line string) (spaced string, closed bool) {
	out := []byte(line)
	for at := 0; at < len(out); at++ {
		switch out[at] {
		case '\\':
			at++
		case ';':
			out[at] = ' '
		case '&', '|', '>':
			if pair := line[at:min(at+2, len(line))]; pair == "&&" || pair == "||" || pair == ">/" {
				at += copy(out[at:], "  ") - 1
			}
		case '"', '\'':
			size := closingQuote(line[at:], true)
			if size < 0 {
				return string(out), false
			}
			if at += size; at+1 < len(out) && strings.IndexByte("&|<>)", out[at+1]) >= 0 {
				out[at+1] = ' '
			}
		}
	}
	return string(out), true
}
