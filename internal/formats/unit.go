package formats

import (
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

func readUnit(text string, visit visitor) bool {
	lines := LineCounter[string]{Text: text}
	var section []string
	var end int
	for at := 0; at < len(text); at = end + 1 {
		end = lineEnd(text, at)
		line, span := trimmed(text[at:end], at)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if line[0] == '[' {
			section = []string{strings.Trim(line, "[]")}
			continue
		}
		for end < len(text) && text[end-1] == '\\' {
			end = lineEnd(text, end+1)
		}
		if key, value, ok := strings.Cut(text[at:end], "="); ok {
			key = strings.TrimSpace(key)
			value, written := trimmed(value, end-len(value))
			entry := Entry{Path: append(section[:len(section):len(section)], key), Name: key, Line: lines.At(at)}
			entry.Site = Site{At: written, Item: origin.Span{Start: span.Start, End: written.End}, cut: statement}
			entry.SetText(visit.text(value, written.Start).Replace("%%", "%"))
			unitSetting(entry, visit)
		}
	}
	return true
}

func unitSetting(entry Entry, visit visitor) {
	switch {
	case entry.Name == "Environment" || entry.Name == "DefaultEnvironment":
		visitPairs(entry.Path, splitWords(entry.Text(), blanks, entry.Line), entry.Site, visit)
		return
	case strings.HasPrefix(entry.Name, "Exec"):
		entry.Words, entry.Value, entry.Site = splitWords(entry.Text(), blanks, entry.Line), "", Site{}
	case entry.Name == "SetCredential":
		entry.SetText(unescape(entry.Text(), cEscapes))
		entry.Name, _, _ = strings.Cut(entry.Value, ":")
		entry.Skip(len(entry.Name) + 1)
		entry.Path, entry.Stored, entry.Variable = append(entry.Path, entry.Name), true, true
	}
	visit.entry(entry)
}
