package formats

import (
	"strings"

	"github.com/keysweep/keysweep/internal/lazy"
	"github.com/keysweep/keysweep/internal/limits"
)

// This file parses a line that opens, continues or closes a block.

// A pattern has no value after "=", which could be a password with a bracket.
const casePattern = `(?:[^\s=;]+|-[\w-]+=\*)`

var (
	blockWord      = lazy.Regexp(`^(if|then|elif|else|fi|for|while|until|do|done|case|esac|[{}])(?:$|[\s;<>&|])`)
	joiner         = lazy.Regexp(`^(?:&&|\|\|?|[;(])`)
	endsInPatterns = lazy.Regexp(`(?:^|;\s|\sin\s)\s*` + casePattern + `(?:\s*\|\s*` + casePattern + `)*\s*$`)
)

// parsePart parses a line without the words that tie it to those around it. The parser names each, so none is taken from a quotation.
func parsePart(line string, number int, visit visitor) bool {
	if strings.HasPrefix(strings.TrimSpace(line), ";") { // a comment, as INI has them
		return false
	}
	for edges := 0; edges <= limits.BlockEdges; edges++ {
		file, fault := shellTree(line, visit)
		if file != nil {
			if edges > 0 {
				visit = allowing(fixed, visit) // the block may need the statement
			}
			script{line, number - 1}.walk(file, visit)
			return true
		}
		filler := edgeFiller(line[:fault], line[fault:])
		if filler == "" {
			break
		}
		line = line[:fault] + filler + line[fault+len(filler):]
	}
	return false
}

// edgeFiller returns text of the same length to stand for the edge that rest starts with, if it starts with one.
func edgeFiller(before, rest string) string {
	if word := blockWord().FindStringSubmatch(rest); word != nil {
		return strings.Repeat(" ", len(word[1]))
	}
	sign := joiner().FindString(rest)
	after := strings.TrimSpace(rest[len(sign):])
	standsLast := strings.HasSuffix(before, " ") && (after == "" || after[0] == '#')
	switch {
	case strings.HasPrefix(rest, ";;"):
		return "; "
	case strings.HasPrefix(rest, ")") && endsInPatterns().MatchString(before):
		return ";"
	case strings.HasPrefix(rest, ")") && strings.HasSuffix(before, " "):
		return " "
	case sign == ";" || strings.TrimSpace(before) == "" || sign != "(" && standsLast:
		return strings.Repeat(" ", len(sign))
	}
	return ""
}
