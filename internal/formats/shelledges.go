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
	blockEdge      = lazy.Regexp(`^(?:(if|then|elif|else|fi|for|while|until|do|done|case|esac|[{}])(?:$|[\s;<>&|])|(;)|(&&|\|\|?)\s*(?:$|#))`)
	endsInPatterns = lazy.Regexp(`(?:^|;\s|\sin\s)\s*` + casePattern + `(?:\s*\|\s*` + casePattern + `)*\s*$`)
)

// parsePart parses a line without the words that tie it to those around it. The parser names each, so none is taken from a quotation.
func parsePart(line string, number int, visit visitor) bool {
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
	switch {
	case strings.HasPrefix(rest, ";;"):
		return "; "
	case strings.HasPrefix(rest, ")") && endsInPatterns().MatchString(before):
		return ";"
	}
	edge := blockEdge().FindStringSubmatch(rest)
	if edge == nil {
		return ""
	}
	return strings.Repeat(" ", len(edge[1]+edge[2]+edge[3]))
}
