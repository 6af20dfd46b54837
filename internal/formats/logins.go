package formats

import (
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// readNetrc reads words, not lines: an entry may span several.
func readNetrc(text string, visit visitor) bool {
	machine, keyword, keywordAt := "default", "", 0
	var login netrcLogin
	for place, line := range numberedLines(text) {
		for line != "" && (line[0] != '#' || keyword != "") {
			start := place.End - len(line)
			var value origin.Text
			value, line = netrcWord(visit.text(line, start))
			word := value.String
			_, at := trimmed(text[start:place.End-len(line)], start)
			switch keyword {
			case "machine":
				machine = word
			case "password":
				site := Site{At: at, Source: value.Source, Item: origin.Span{Start: keywordAt, End: at.End}, cut: spaced}
				login.passwords = append(login.passwords, Entry{Path: []string{machine, keyword}, Name: keyword, Value: word, Secret: true, Line: place.number, Site: site})
			case "":
				lower := strings.ToLower(word)
				if lower == "machine" || lower == "default" {
					login.visit(text, visit)
					login = netrcLogin{Span: at, simple: true}
				}
				switch lower {
				case "machine", "login", "password", "account":
					keyword, keywordAt, login.simple = lower, start, login.simple && lower != "account"
					continue
				case "default":
					machine = lower
				default:
					login.simple = false
				}
			}
			keyword, login.End = "", at.End
		}
	}
	login.visit(text, visit)
	return true
}

// A netrcLogin is what is said of one machine.
type netrcLogin struct {
	origin.Span
	// simple says that it has nothing but a user and a password.
	simple    bool
	passwords []Entry
}

// visit lets a simple login go with its password, as some programs refuse a file with a login that has none.
func (l netrcLogin) visit(text string, visit visitor) {
	for _, e := range l.passwords {
		if l.simple && len(l.passwords) == 1 && !strings.Contains(text[l.Start:e.At.Start]+text[e.At.End:l.End], "#") {
			e.Item = l.Span
		}
		visit.entry(e)
	}
}

func netrcWord(written origin.Text) (word origin.Text, rest string) {
	line := written.String
	if line[0] == '"' {
		if end := closingQuote(line, true); end > 0 {
			return unescape(written.Slice(1, end), dotenvEscapes), strings.TrimSpace(line[end+1:])
		}
	}
	if end := strings.IndexAny(line, blanks); end >= 0 {
		return written.Slice(0, end), strings.TrimSpace(line[end:])
	}
	return written, ""
}

// readPgpass reads host:port:database:user:password.
func readPgpass(text string, visit visitor) bool {
	for place, line := range numberedLines(text) {
		var fields []string
		start := 0
		for i := 0; i < len(line) && len(fields) < 4; i++ {
			switch line[i] {
			case '\\':
				i++
			case ':':
				fields, start = append(fields, line[start:i]), i+1
			}
		}
		if len(fields) == 4 && line[0] != '#' {
			value := dropBackslashes(visit.text(line[start:], place.Start+start), `:\`)
			site := Site{At: origin.Span{Start: place.Start + start, End: place.End}, Source: value.Source, Item: place.Span, cut: spaced}
			visit.entry(Entry{Path: []string{fields[0], "password"}, Name: "password", Value: value.String, Secret: true, Line: place.number, Site: site})
		}
	}
	return true
}
