package formats

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file reads shell that cannot be parsed as a whole.

// readCommands reads together the lines that are plainly one command.
func readCommands(text string, visit visitor) {
	var read, triedWhole, triedJoined int
	for place, line := range numberedLines(text) {
		if place.Start < read {
			continue
		}
		fits := func(end int) bool { return end > place.End && end-place.Start <= limits.ShellLine }
		if place.Start >= triedWhole {
			if triedWhole = continuedTo(text, place.End, true); fits(triedWhole) && parseShell(visit.text(text[place.Start:triedWhole], place.Start), place.number, visit) {
				read = triedWhole
				continue
			}
		}
		if place.Start >= triedJoined {
			if triedJoined = continuedTo(text, place.End, false); fits(triedJoined) {
				read, line = triedJoined, text[place.Start:triedJoined]
			}
		}
		readCommand(visit.text(line, place.Start), place.number, visit)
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
		if !goesOn || hasOpenQuote(line) {
			break
		}
	}
	return end
}

// blockStarts has, for each word that continues or closes a block, what would have come before it. None gives an entry.
var blockStarts = [][2]string{
	{"then", "if ((1))\n"}, {"elif", inIf}, {"else", inIf}, {"fi", inIf}, {"done", "while ((1)); do ((1))\n"}, {"do", "while ((1))\n"},
	{";;", inCase}, {"esac", inCase}, {"}", "{ ((1))\n"}, {"|", "((1)) "}, {"&&", "((1)) "},
}

const inIf, inCase = "if ((1)); then ((1))\n", "case x in x) ((1))\n"

// startFor returns what is missing before a text that the parser refuses at an offset, or "".
func startFor(text string, fault int) string {
	for _, start := range blockStarts {
		if strings.HasPrefix(text[fault:], start[0]) {
			return start[1]
		}
	}
	switch {
	case strings.HasPrefix(text[fault:], ")") && strings.HasSuffix(text[:fault], " "):
		return "( ((1))\n"
	case strings.Contains(text, ")") && !isPair(text) && !strings.Contains(text, "case x in "): // a pair has a password with a bracket
		return "case x in "
	}
	return ""
}

// readPart reads a line with the starts of the blocks that it is in. The parser's own recovery makes up for their ends.
func readPart(line origin.Text, number int, visit visitor) bool {
	const mostStarts, mostUnclosed = 3, 12
	starts := ""
	for range mostStarts + 1 {
		file, fault := shellTree(starts+line.String, visit, syntax.RecoverErrors(mostUnclosed))
		if file != nil {
			var whole origin.Builder
			whole.Add(origin.Text{String: starts}, line)
			walk(file, whole.Text(), number-strings.Count(starts, "\n"), allowing(fixed, visit))
			return true
		}
		start := startFor(starts+line.String, fault)
		if starts = start + starts; start == "" {
			break
		}
	}
	return false
}

// readCommand reads one line of shell, which may be part of a larger construct. Failing that, it gives its words.
func readCommand(line origin.Text, number int, visit visitor) (partOfABlock bool) {
	switch {
	case len(line.String) > limits.ShellLine:
		visit.exceeded(ErrTooLarge)
	case parseShell(line, number, visit):
		return false
	case !hasOpenQuote(line.String) && !strings.HasPrefix(line.String, ";") && readPart(line, number, visit): // ";" starts a comment in INI
		return true
	}
	words := splitWords(line, blanks+";", number)
	for i := range words {
		words[i].Expands, words[i].Guessed = strings.ContainsAny(words[i].Value, "$`\"'") || strings.IndexAny(words[i].Value, "<>|&") == 0, true
	}
	if len(words) > 0 {
		visit.entry(Entry{Words: words, Line: number})
	}
	return false
}

func hasOpenQuote(line string) bool {
	words := splitWords(origin.Text{String: line}, blanks, 0)
	return len(words) > 0 && words[len(words)-1].Guessed
}
