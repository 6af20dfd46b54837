package extract

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
)

// parsedLines remembers what a parser has judged, so that the search of the
// same file as text adds only what the parser cannot see, such as comments.
type parsedLines struct {
	names  map[onLine]bool
	values map[onLine]bool
	// few holds the first values of each line.
	few map[int][]string
}

type onLine struct {
	line int
	text string
}

func (p *parsedLines) prepare() {
	if p.names == nil {
		p.names, p.values, p.few = map[onLine]bool{}, map[onLine]bool{}, map[int][]string{}
	}
}

func (p *parsedLines) noteName(line int, name string) {
	name = name[strings.LastIndexAny(name, "/: ")+1:] // the part that a search of the text takes for the name
	if line > 0 && classify.Name(name) != classify.None {
		p.prepare()
		p.names[onLine{line, strings.TrimLeft(name, "-")}] = true
	}
}

func (p *parsedLines) noteValue(line int, value string) {
	p.prepare()
	if p.values[onLine{line, value}] = true; len(p.few[line]) < 8*limits.Locations {
		p.few[line] = append(p.few[line], value)
	}
}

// covers reports whether a match in the raw text is another reading of something parsed.
func (p *parsedLines) covers(line int, m rules.Match, allParsed bool) bool {
	value := m.Value.Reveal()
	// A TOML string can start on the line after its quotes.
	if p.values[onLine{line, value}] || m.Name == "" && p.values[onLine{line - 1, value}] && strings.Contains(value, "\n") {
		return true
	}
	if m.Kind == "" { // the search for known values has dropped the scraps of longer ones
		return false
	}
	byName := classify.IsGenericKind(m.Kind)
	return allParsed && byName && p.names[onLine{line, strings.TrimLeft(m.Name, "-")}] ||
		slices.ContainsFunc(p.few[line], func(parsed string) bool {
			return strings.Contains(parsed, value) || byName && strings.Contains(value, parsed)
		})
}
