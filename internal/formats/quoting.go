package formats

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// closingQuote returns the offset of the quote that closes the one at text[0], or -1.
func closingQuote(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i
		}
		if escapes && text[i] == '\\' {
			i++
		}
	}
	return -1
}

// The characters that a backslash escapes. Before any other, it stands for itself.
const (
	dotenvEscapes = "nrt\\\"'$`"
	cEscapes      = "abfnrtvsxu\\\"' \n"
	jsonEscapes   = "bfnrtvxu\\\"'/\n"
)

var controls = map[byte]string{'a': "\a", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v", 's': " ", '\n': ""}

func unescape(text origin.Text, escapes string) origin.Text {
	return text.Decode('\\', func(rest string) (string, int) {
		if len(rest) < 2 || strings.IndexByte(escapes, rest[1]) < 0 {
			return "", 0
		}
		if char, size := numericEscape(rest); size > 0 {
			return string(char), size
		}
		if control, ok := controls[rest[1]]; ok {
			return control, 2
		}
		return rest[1:2], 2
	})
}

// dropBackslashes removes those that stand before one of escapes, or before anything if escapes is empty.
func dropBackslashes(text origin.Text, escapes string) origin.Text {
	return text.Decode('\\', func(rest string) (string, int) {
		if len(rest) < 2 || escapes != "" && strings.IndexByte(escapes, rest[1]) < 0 {
			return "", 0
		}
		return rest[1:2], 2
	})
}

// inside returns a quotation without its quotes, of which each takes size bytes.
func inside(quoted origin.Text, size int) origin.Text {
	return quoted.Slice(0, max(len(quoted.String)-size, 0)).From(size)
}

// numericEscape reads \xHH or \uHHHH, or two of the latter that make one character.
func numericEscape(text string) (char rune, size int) {
	code := func(text string, digits int) (rune, bool) {
		n, err := strconv.ParseUint(text[:min(digits, len(text))], 16, 16)
		return rune(n), err == nil && len(text) >= digits
	}
	if rest, ok := strings.CutPrefix(text, `\x`); ok {
		if char, ok := code(rest, 2); ok {
			return char, 4
		}
	} else if rest, ok := strings.CutPrefix(text, `\u`); ok {
		if char, ok := code(rest, 4); ok {
			if low, paired := code(strings.TrimPrefix(rest[4:], `\u`), 4); paired && utf16.IsSurrogate(char) && strings.HasPrefix(rest[4:], `\u`) {
				return utf16.DecodeRune(char, low), 12
			}
			return char, 6
		}
	}
	return 0, 0
}

// splitWords cuts text, which starts on line first, at the separators that are
// not in quotes. A backslash before a line end counts as one.
func splitWords(written origin.Text, separators string, first int) []Word {
	var words []Word
	text := written.String
	lines := LineCounter[string]{Text: text}
	separates := func(at int) bool {
		return strings.IndexByte(separators, text[at]) >= 0 || strings.HasPrefix(text[at:], "\\\n")
	}
	for at := 0; at < len(text); at++ {
		if separates(at) {
			continue
		}
		word, start := Word{Line: first + lines.At(at) - 1}, at
		var value origin.Builder
		bare := at
		for ; at < len(text) && !separates(at); at++ {
			if text[at] != '"' && text[at] != '\'' {
				continue
			}
			end := closingQuote(text[at:], true)
			if word.Guessed = end < 0; word.Guessed {
				at = len(text)
				break
			}
			value.Add(written.Slice(bare, at), written.Slice(at+1, at+end))
			at += end
			bare = at + 1
		}
		value.Add(written.Slice(bare, at))
		decoded := unescape(value.Text(), cEscapes)
		word.Value, word.Source, word.At = decoded.String, decoded.Source, sourceOf(written, origin.Span{Start: start, End: at})
		words = append(words, word)
	}
	return words
}

const blanks = " \t\n"

// visitPairs visits each word that has the form NAME=value as a variable.
// setting is the site of them all.
func visitPairs(path []string, words []Word, setting Site, visit visitor) {
	commented := slices.ContainsFunc(words, func(word Word) bool { return isComment(word.Value) })
	for i, word := range words {
		name, value, ok := strings.Cut(word.Value, "=")
		if !ok {
			continue
		}
		site := Site{At: word.At, Source: word.Source.From(len(name) + 1), Guessed: word.Guessed}
		switch {
		case commented: // programs differ on whether that is a word
		case len(words) == 1: // to systemd, an empty list undoes the earlier ones
			site.Item, site.cut = setting.Item, setting.cut
		case i+1 < len(words):
			site.Item, site.cut = origin.Span{Start: word.At.Start, End: words[i+1].At.Start}, exact
		default:
			site.Item, site.cut = origin.Span{Start: words[i-1].At.End, End: word.At.End}, exact
		}
		visit.entry(Entry{Path: append(path, name), Name: name, Value: value, Variable: true, Line: word.Line, Site: site})
	}
}

// unquote returns what is inside the quotes that text starts with, or else text
// without a comment, which starts at one of marks after a space. size is how much of text that took.
func unquote(written origin.Text, marks string) (value origin.Text, size int) {
	text := written.String
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		if end := closingQuote(text, text[0] == '"'); end > 0 && endsValue(text[end+1:], marks+",") {
			if text[0] == '"' {
				return unescape(written.Slice(1, end), dotenvEscapes), end + 1
			}
			return written.Slice(1, end), end + 1
		}
	}
	for i := 1; i < len(text); i++ {
		if (text[i-1] == ' ' || text[i-1] == '\t') && strings.IndexByte(marks, text[i]) >= 0 {
			_, span := trimmed(text[:i], 0)
			return written.Slice(span.Start, span.End), span.End
		}
	}
	return written, len(text)
}

// endsValue reports whether nothing but a comment is left on the line that rest starts.
func endsValue(rest, marks string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return rest == "" || rest[0] == '\n' || strings.IndexByte(marks, rest[0]) >= 0
}
