package classify

import (
	"strings"
	"unicode"
)

// Words splits a name at punctuation, at camelCase humps and round digits, and
// returns the parts in lower case.
func Words(name string) []string {
	var words []string
	runes := []rune(name)
	start := 0
	for i := 0; i <= len(runes); i++ {
		inWord := i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
		if i > start && (!inWord || startsWord(runes, i)) {
			words = append(words, strings.ToLower(string(runes[start:i])))
			start = i
		}
		if !inWord {
			start = i + 1
		}
	}
	return words
}

func startsWord(runes []rune, i int) bool {
	before, here := runes[i-1], runes[i]
	if unicode.IsDigit(before) != unicode.IsDigit(here) {
		return true
	}
	return unicode.IsUpper(here) && (unicode.IsLower(before) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
}

// IsEnvName reports whether name is written as environment variables are.
func IsEnvName(name string) bool {
	return len(name) > 1 && name[0] > '9' && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
	})
}

type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
