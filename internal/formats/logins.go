package formats

import "strings"

// readNetrc reads words, not lines: an entry may span several.
func readNetrc(text string, visit visitor) bool {
	machine, keyword := "default", ""
	for number, line := range numberedLines(text) {
		for line != "" && (line[0] != '#' || keyword != "") {
			var word string
			word, line = netrcWord(line)
			switch keyword {
			case "machine":
				machine = word
			case "password":
				visit(Entry{Path: []string{machine, keyword}, Name: keyword, Value: word, Secret: true, Line: number})
			case "":
				switch lower := strings.ToLower(word); lower {
				case "machine", "login", "password", "account":
					keyword = lower
					continue
				case "default":
					machine = lower
				}
			}
			keyword = ""
		}
	}
	return true
}

func netrcWord(line string) (word, rest string) {
	if line[0] == '"' {
		if end := closingQuote(line, true); end > 0 {
			return unescape(line[1:end], dotenvEscapes), strings.TrimSpace(line[end+1:])
		}
	}
	if end := strings.IndexAny(line, blanks); end >= 0 {
		return line[:end], strings.TrimSpace(line[end:])
	}
	return line, ""
}

// readPgpass reads host:port:database:user:password.
func readPgpass(text string, visit visitor) bool {
	for number, line := range numberedLines(text) {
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
			visit(Entry{Path: []string{fields[0], "password"}, Name: "password", Value: dropBackslashes(line[start:], `:\`), Secret: true, Line: number})
		}
	}
	return true
}
