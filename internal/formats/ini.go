package formats

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// iniSetting takes npm's "//host/:key=", "two words = ", and "key=" or "key: ".
var iniSetting = regexp.MustCompile(`^(?://\S*?:([^\s:=]+)\s*=|([\w.-]+(?: [\w.-]+){1,2}) =\s|([^\s=:]+)\s*[=:])\s*`)

// readINI is our own since the dialects differ, and the libraries keep no positions.
func readINI(text string, visit visitor) bool {
	lines := LineCounter[string]{Text: text}
	var section []string
	var end int
	for at := 0; at < len(text); at = end + 1 {
		end = lineEnd(text, at)
		line, span := trimmed(text[at:end], at)
		number := lines.At(at)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if line[0] == '[' {
			section = iniSection(line)
			continue
		}
		parts := iniSetting.FindStringSubmatch(line)
		if parts == nil {
			directive(section, line, number, visit.within(visit.text(line, span.Start)))
			continue
		}
		name, value := parts[1]+parts[2]+parts[3], line[len(parts[0]):]
		key := strings.TrimRight(parts[0], " \t=:")
		path := slices.Concat(section, []string{key})
		start := span.End - len(value)
		if name != "environment" {
			// Such a line is a part of a longer command, as in a Dockerfile, and a quote may close one that has opened before it.
			continues := continuesALine(text, span.Start)
			if end := strings.IndexAny(value, `"'\ `); continues && end > 0 {
				value = value[:end]
			}
			value, size := unquote(visit.text(value, start), "#;")
			site := Site{At: origin.Span{Start: start, End: start + size}, Source: value.Source, Item: origin.Span{Start: span.Start, End: start + size}, cut: iniLine}
			site.Guessed = continues || strings.HasSuffix(line, `\`)
			visit.entry(Entry{Path: path, Name: name, Value: value.String, Line: number, Site: site})
			continue
		}
		// supervisord's list of variables goes on over indented lines.
		for end+1 < len(text) && (text[end+1] == ' ' || text[end+1] == '\t') {
			end = lineEnd(text, end+1)
		}
		visitPairs(path, splitWords(visit.text(text[start:end], start).Replace("%%", "%"), blanks+",", number), Site{Item: origin.Span{Start: span.Start, End: end}, cut: statement}, visit)
	}
	return true
}

// iniSection also reads git's [remote "origin"].
func iniSection(line string) []string {
	inside, _, _ := strings.Cut(line[1:], "]")
	if name, sub, ok := strings.Cut(inside, ` "`); ok {
		return []string{name, strings.TrimSuffix(sub, `"`)}
	}
	return []string{inside}
}

// directive reads a line without "=", as Redis, nginx and Dockerfiles have.
func directive(section []string, line string, number int, visit visitor) {
	if line[0] != '"' && line[0] != '\'' {
		_, size := unquote(origin.Text{String: line}, "#")
		line = line[:size]
	}
	words := splitWords(visit.text(strings.TrimRight(line, `;\`), 0), blanks, number)
	for i, word := range words { // each program has operators of its own, so only a quote is sure to end a word
		words[i].Guessed = word.Guessed || !strings.HasSuffix(line[:word.At.End], `"`) && !strings.HasSuffix(line[:word.At.End], "'")
	}
	if len(words) == 2 && !isPair(words[1].Value) {
		name := words[0].Value
		site := words[1].Site
		site.Item, site.cut = origin.Span{End: len(line)}, statement
		visit.entry(Entry{Path: slices.Concat(section, []string{name}), Name: name, Value: words[1].Value, Line: number, Site: site})
	} else if len(words) > 1 {
		visit.entry(Entry{Words: words, Line: number})
	}
}

var isPair = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*=[^=]`).MatchString
