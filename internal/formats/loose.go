package formats

import (
	"regexp"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// loosePair is a name with a quoted value anywhere, or with one bare word that ends its line.
var loosePair = regexp.MustCompile(`([\w.-]+)["']?[\s\pZ]*[:=][\s\pZ]*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'{\[|>&*!][^\s,]*$)`)

func readLoose(text string, visit visitor) bool {
	for place, line := range numberedLines(text) {
		if line[0] == '#' || len(line) > limits.LooseLine {
			continue
		}
		for _, at := range loosePair.FindAllStringSubmatchIndex(line, -1) {
			name, site := line[at[2]:at[3]], Site{At: origin.Span{Start: place.Start + at[4], End: place.Start + at[5]}}
			value, _ := unquote(visit.text(line[at[4]:at[5]], site.At.Start), "")
			site.Source, site.Guessed = value.Source, true
			visit.entry(Entry{Path: []string{name}, Name: name, Value: value.String, Line: place.number, Site: site})
		}
	}
	return true
}
