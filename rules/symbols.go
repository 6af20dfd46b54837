package rules

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
)

// This file knows the keys that a framework such as Django draws from letters, digits and symbols.
// They hold by chance what elsewhere ends a value, escapes a character or starts a command.

const (
	rareSymbols = "!@#^*"
	symbols     = rareSymbols + "$%&("
)

var inSymbolKey = byteSet(alphanumerics + symbols + ")-_=+")

// isSymbolKey asks for several symbols, as an id such as "USER#…" has one, and not just at its ends, where prose puts them.
func isSymbolKey(value string) bool {
	const shortest, fewestSymbols = 32, 3
	if len(value) < shortest || !strings.ContainsAny(value, rareSymbols) || isToken(strings.Trim(value, symbols+")")) {
		return false
	}
	count := 0
	for _, b := range []byte(value) {
		if !inSymbolKey[b] {
			return false
		} else if strings.IndexByte(symbols, b) >= 0 {
			count++
		}
	}
	calls := strings.Count(value, "(") // of minified code
	return count >= fewestSymbols && (calls < 3 || calls != strings.Count(value, ")")) && classify.IsRandom(value)
}

// startsWithToken reports whether value is likelier a plain token with some text after it.
func startsWithToken(value string) bool {
	const shortest = 20
	head := value[:len(value)-len(strings.TrimLeft(value, base64Chars+".=~:|"))]
	return len(head) >= shortest && classify.IsRandom(head)
}

// endsEarly reports whether the bare value at text[start:end] is only the start of such a key.
// It is not read on past its "&" or ")", as a form or a command may go on there just as well.
func (r *textReader) endsEarly(start, end int) bool {
	return end < len(r.text) && inSymbolKey[r.text[end]] && isSymbolKey(string(r.text[start:end]))
}

var escapedAlphanumeric = regexp.MustCompile(`(?i)%(?:3\d|[46][1-9a-f]|[57][\da])`)

// isEscaped reports whether a value could be what a URL encoder made of some text.
// In a form, but not in a variable, people also escape just what they must.
//
// A value that has an escape only by chance is fingerprinted as it is written. That is so for the
// escape of a letter or digit, such as %41, and, under a name such as DB_PASSWORD, for any escape
// beside "@", "#", "$" or "^", which a URL encoder would not have left.
func isEscaped(c candidate) bool {
	decoded, err := url.PathUnescape(c.value)
	if err != nil || !printable(strings.TrimSpace(decoded)) || isSymbolKey(c.value) {
		return false
	}
	everyByte := len(c.value) == 3*len(decoded)
	return everyByte || !escapedAlphanumeric.MatchString(c.value) && (!classify.IsEnvName(c.name) || !strings.ContainsAny(c.value, "@#$^"))
}

// withoutRereadings drops the percent-decoded readings of those plain ones that are meant as written.
func withoutRereadings(found, plain []candidate, asWritten func(candidate) bool) []candidate {
	isDecoded := func(c candidate) bool { return c.basis == byName && c.encoding == "percent" }
	if !slices.ContainsFunc(found, isDecoded) {
		return found
	}
	starts := map[int]bool{}
	for _, c := range plain {
		starts[c.start] = starts[c.start] || c.basis == byName && asWritten(c)
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return isDecoded(c) && starts[c.start] })
}
