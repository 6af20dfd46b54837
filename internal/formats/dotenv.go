package formats

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

var (
	dotenvStart = regexp.MustCompile(`^[ \t]*(export[ \t]+)?([\pL_][\pL\d_.-]*)[ \t]*(?:=|:[ \t])([ \t]*)`)
	anotherPair = regexp.MustCompile(`[ ;][A-Z_][A-Z0-9_]*=`)
	// A password can hold "$(" by chance. What tells a command is its arguments, or that it is a word of its own.
	substitution = regexp.MustCompile(`\$\{|\$\([^)]*\s|(?:^|\s)\$\([\w./<-]*\)(?:$|\s)`)
)

// readDotenv follows what the dotenv libraries agree on, and leaves to the
// shell reader the lines that only a shell would understand.
func readDotenv(text string, visit visitor) bool {
	lines, inBlock := LineCounter[string]{Text: text}, false
	asShell := func(line string, at int) {
		if readCommand(visit.text(line, at), lines.At(at), visit) && !inBlock {
			inBlock, visit = true, allowing(fixed, visit) // the block may need each line that follows
		}
	}
	var end int
	for at := 0; at < len(text); at = end + 1 {
		end = lineEnd(text, at)
		line := text[at:end]
		parts := dotenvStart.FindStringSubmatch(line)
		if parts == nil {
			if command, span := trimmed(line, at); command != "" && command[0] != '#' {
				asShell(command, span.Start)
			}
			continue
		}
		start := at + len(parts[0])
		written, span := trimmed(text[start:end], start)
		forShell := parts[1] != "" && anotherPair.MatchString(written)
		if written != "" && (written[0] == '"' || written[0] == '\'') {
			// The next value with the same quote ends this search, so unclosed ones do not repeat it.
			closing := start + closingQuote(text[start:], written[0] == '"')
			if forShell = closing < start || !endsValue(text[closing+1:], "#;"); !forShell {
				written, span.Start, end = text[start:closing+1], start, lineEnd(text, closing)
			}
		}
		if forShell {
			asShell(line, at)
		} else if parts[3] == "" || !strings.HasPrefix(written, "#") {
			value, size := unquote(visit.text(written, span.Start), "#")
			span.End = span.Start + size
			site := Site{At: span, Item: origin.Span{Start: skip(text, at, " \t"), End: span.End}, cut: statement}
			if next := skip(text, span.End, " \t"); next < end && text[next] != '#' {
				site.Item.End = next + 1 // a semicolon
			}
			entry := variable(parts[2], value, lines.At(at), site)
			entry.Expands = !strings.HasPrefix(written, "'") && substitution.MatchString(entry.Value)
			visit.entry(entry)
		}
	}
	return true
}
