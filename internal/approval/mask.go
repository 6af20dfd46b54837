package approval

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

// namedKey is an SSH key's fingerprint as a refusal words it.
var namedKey = regexp.MustCompile(`\bkey SHA256:[A-Za-z0-9+/]{43} is\b`)

// Mask is display.WithoutRandomRuns for a message that may name an SSH key, whose fingerprint is public and of no use in part.
func Mask(text string) string {
	var masked strings.Builder
	done := 0
	for _, at := range namedKey.FindAllStringIndex(text, -1) {
		masked.WriteString(display.WithoutRandomRuns(text[done:at[0]]) + text[at[0]:at[1]])
		done = at[1]
	}
	return masked.String() + display.WithoutRandomRuns(text[done:])
}
