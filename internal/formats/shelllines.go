package formats

import (
	"strings"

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

// readCommand reads one line of shell, which may be part of a larger construct.
func readCommand(line string, number int, visit visitor) {
	if len(line) > limits.ShellLine {
		visit.exceeded(ErrTooLarge)
	} else if parseShell(line, number, visit) {
		return
	}
	spaced, _ := withoutOperators(line)
	var words []Word
	flush := func() {
		if len(words) > 0 {
			visit.entry(Entry{Words: words, Line: number})
		}
		words = nil
	}
	end := 0
	for _, word := range splitWords(spaced, blanks, number) {
		operators := line[end:word.At.Start]
		if end = word.At.End; strings.ContainsAny(operators, ";&)") || strings.Contains(operators, "||") {
			flush()
		}
		if !strings.ContainsAny(operators, "<>") && !isRedirection(line[word.At.Start:end]) {
			word.Expands = strings.ContainsAny(word.Value, "$`\"'")
			words = append(words, word)
		}
	}
	flush()
}

// isRedirection spots a word such as ">out" or "2>&1". A sign alone is left to stand between an option and the file.
func isRedirection(written string) bool {
	rest, redirects := strings.CutPrefix(strings.TrimLeft(written, "12&"), ">")
	return redirects && strings.TrimLeft(rest, ">") != ""
}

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
