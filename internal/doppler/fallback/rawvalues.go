package fallback

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	// The last line of wrapped base64 can end in "=", and is no variable. Doppler's own names have no lower case.
	variableStart = regexp.MustCompile(`^(?:[\w-]+=[^=]|[A-Z0-9_]+=(?:$|=.))`)
	quotedValue   = regexp.MustCompile(`(?s)^[^=]+=".*"$`)
)

// quoteRawValues turns the formats "docker" and "env-no-quotes" into JSON, and leaves the others.
// They look like dotenv, but a quote or a " #" is part of the value. The format "env" quotes every value.
func quoteRawValues(plaintext []byte) []byte {
	var variables [][]string
	for line := range strings.SplitSeq(strings.TrimSuffix(string(plaintext), "\n"), "\n") {
		switch last := len(variables) - 1; {
		case variableStart.MatchString(line):
			variables = append(variables, []string{line})
		case last < 0:
			return plaintext
		default:
			variables[last] = append(variables[last], line)
		}
	}
	if !slices.ContainsFunc(variables, func(lines []string) bool { return !quotedValue.MatchString(strings.Join(lines, "\n")) }) {
		return plaintext
	}
	var members [][]byte
	for _, lines := range variables {
		name, value, _ := strings.Cut(strings.Join(lines, "\n"), "=")
		member, _ := json.Marshal(map[string]string{name: value}) // strings always can be
		members = append(members, member[1:len(member)-1])
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",\n")), []byte("}"))
}
