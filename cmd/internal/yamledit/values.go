package yamledit

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	plainText = regexp.MustCompile(`^[A-Za-z/][\w./-]*( [\w./-]+)*$`)
	// These would not be read as text by every YAML tool. A fingerprint is quoted whichever digit it starts with.
	reservedWord = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n|[0-9a-f]{16})$`)
)

// Scalar writes any text on one line, so that it is read as that text. It relies on each of Go's escapes being one of YAML's.
func Scalar(text string) string {
	if plainText.MatchString(text) && !reservedWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// List writes texts as a list on one line.
func List(items []string) string {
	var written []string
	for _, item := range items {
		written = append(written, Scalar(item))
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// Fields writes fields, each given as "name: value", on one line.
func Fields(fields ...string) string { return "{" + strings.Join(fields, ", ") + "}" }

// Optional returns the field with this text, or none if the text is empty.
func Optional(name, text string) []string {
	if text == "" {
		return nil
	}
	return []string{name + ": " + Scalar(text)}
}
