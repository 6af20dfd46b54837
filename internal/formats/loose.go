package formats

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

const looseName, looseQuoted = `([\w.-]+)["']?[\s\pZ]*[:=][\s\pZ]*`, `"(?:[^"\\]|\\.)*"|'[^']*'`

var (
	// loosePair is a name with a quoted value anywhere, or with one bare word that ends its line.
	loosePair = regexp.MustCompile(looseName + `(` + looseQuoted + `|[^\s"'{\[|>&*!][^\s,]*$)`)
	// quotedPair is for a long line, in which the search for that word would take quadratic time.
	quotedPair = regexp.MustCompile(looseName + `(` + looseQuoted + `)`)
)

func readLoose(text string, visit visitor) bool {
	for place, line := range numberedLines(text) {
		if line[0] == '#' {
			continue
		}
		pair := loosePair
		if len(line) > limits.LooseLine {
			pair = quotedPair
		}
		for _, at := range pair.FindAllStringSubmatchIndex(line, -1) {
			name, site := line[at[2]:at[3]], Site{At: origin.Span{Start: place.Start + at[4], End: place.Start + at[5]}}
			value, _ := unquote(visit.text(line[at[4]:at[5]], site.At.Start), "")
			site.Source, site.Guessed = value.Source, true
			visit.entry(Entry{Path: []string{name}, Name: name, Value: value.String, Line: place.number, Site: site})
		}
	}
	return true
}

// restLoosely reads the text at hand and all that follows it, in whole lines unless one is very long.
func (s *jsonScanner) restLoosely(visit func(Entry)) {
	const partSize = 1 << 20
	for s.at = 0; s.has(1); {
		isLast := !s.has(partSize)
		part, start, linesBefore := s.text[s.at:], s.offset(), s.line()-1
		if !isLast {
			part = part[:cmp.Or(strings.LastIndexByte(part, '\n')+1, strings.LastIndex(part, `",`)+1, len(part))]
		}
		readLoose(part, visitor{entry: func(e Entry) {
			e.Line, e.At = linesBefore+e.Line, origin.Span{Start: start + e.At.Start, End: start + e.At.End}
			e.Name, e.Value = strings.Clone(e.Name), strings.Clone(e.Value)
			e.Path[0] = e.Name
			visit(e)
		}})
		s.at += len(part)
	}
}
