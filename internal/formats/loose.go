package formats

import "regexp"

// loosePair is a name with a quoted value anywhere, or with one bare word that ends its line.
var loosePair = regexp.MustCompile(`([\w.-]+)["']?[\s\pZ]*[:=][\s\pZ]*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'{\[|>&*!][^\s,]*$)`)

func readLoose(text string, visit visitor) bool {
	const longest = 4 << 10
	for number, line := range numberedLines(text) {
		if line[0] == '#' || len(line) > longest {
			continue
		}
		for _, pair := range loosePair.FindAllStringSubmatch(line, -1) {
			visit(Entry{Path: []string{pair[1]}, Name: pair[1], Value: unquoted(pair[2], ""), Line: number})
		}
	}
	return true
}
