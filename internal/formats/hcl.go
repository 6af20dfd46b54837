package formats

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

var hclToken = regexp.MustCompile(`#.*|//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|[\w.-]+|[{}=:\n,]`)

// readHCL takes the quoted strings that are assigned to names. The rest of HCL is expressions.
func readHCL(text string, visit visitor) bool {
	lines := LineCounter[string]{Text: text}
	var path []string
	name, assigned := "", false
	for at := 0; ; {
		span := hclToken.FindStringIndex(text[at:])
		if span == nil {
			return true
		}
		token := text[at+span[0] : at+span[1]]
		switch at += span[1]; {
		case token[0] == '#' || token[0] == '/':
		case token == "=" || token == ":":
			assigned = name != ""
		case token == "{":
			if path = append(path, name); len(path) > limits.Nesting {
				return visit.exceeded(ErrTooDeep)
			}
			name, assigned = "", false
		case token == "}":
			path = path[:max(len(path)-1, 0)]
			fallthrough
		case token == "\n" || token == ",":
			name, assigned = "", false
		case name == "", name == "variable" && !assigned:
			name = strings.Trim(token, `"`)
		case assigned:
			if assigned = false; token[0] == '"' {
				entry := Entry{Path: append(path, name), Name: name, Line: lines.At(at)}
				entry.SetText(jsonScalar(visit.text(token, at-len(token))))
				entry.Expands = strings.Contains(entry.Value, "${")
				entry.At = origin.Span{Start: at - len(token), End: at}
				if name == "default" && len(path) > 0 { // of a Terraform variable
					entry.Name = path[len(path)-1]
				}
				visit.entry(entry)
			}
		}
	}
}
