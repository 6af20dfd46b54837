package decode

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

const escape = 0x1b

// Unescape sets t to source without its JSON escapes and terminal colour codes,
// and reports whether there may have been any. JSON inside JSON only doubles
// the backslashes, so one pass undoes any depth of it.
func (t *Text) Unescape(source []byte) bool {
	slash := indexFrom(source, 0, '\\')
	if slash == len(source) && bytes.IndexByte(source, escape) < 0 {
		return false
	}
	t.reset(0)
	t.escaped, t.Bytes = source, slices.Grow(t.Bytes, len(source))
	for at := 0; at < len(source); t.resumeAt(at) {
		if at = t.unescapeVectors(source, at); slash < at {
			slash = indexFrom(source, at, '\\')
		}
		next := indexFrom(source[:slash], at, escape)
		t.Bytes = append(t.Bytes, source[at:next]...)
		if next == len(source) {
			break
		}
		char, size := rune(escape), 1
		if next == slash {
			char, size = unescapeChar(source[next:])
		}
		at = next + size
		if code := colourCode(source[at:]); char == escape && code > 0 {
			at += code
		} else {
			t.Bytes = utf8.AppendRune(t.Bytes, char)
		}
	}
	return true
}

// skipDecoded returns the offset in escaped text that lies n decoded bytes past offset at.
// There is a mark after each colour code, so none of those is passed.
func skipDecoded(escaped []byte, at, n int) int {
	for n > 0 && at < len(escaped) {
		if plain := indexFrom(escaped[:min(at+n, len(escaped))], at, '\\') - at; plain > 0 {
			at, n = at+plain, n-plain
			continue
		}
		char, size := unescapeChar(escaped[at:])
		width := len(string(char))
		if width > n {
			break
		}
		at, n = at+size, n-width
	}
	return at + n
}

func indexFrom(text []byte, from int, b byte) int {
	if i := bytes.IndexByte(text[from:], b); i >= 0 {
		return from + i
	}
	return len(text)
}

// unescapeChar joins the two escapes that JSON needs for a character beyond U+FFFF.
func unescapeChar(text []byte) (char rune, size int) {
	char, size = unescapeOne(text)
	if utf16.IsSurrogate(char) && size < len(text) && text[size] == '\\' {
		low, lowSize := unescapeOne(text[size:])
		if joined := utf16.DecodeRune(char, low); joined != utf8.RuneError {
			return joined, size + lowSize
		}
	}
	return char, size
}

// unescapeOne reads a run of backslashes and what it escapes, if anything.
func unescapeOne(text []byte) (char rune, size int) {
	for size < len(text) && text[size] == '\\' {
		size++
	}
	if size == len(text) {
		return '\\', size
	}
	digits := 0
	switch text[size] {
	case 'n':
		return '\n', size + 1
	case 'r':
		return '\r', size + 1
	case 't':
		return '\t', size + 1
	case '"', '\'', '/':
		return rune(text[size]), size + 1
	case 'u':
		digits = 4
	case 'x':
		digits = 2
	}
	if end := size + 1 + digits; digits > 0 && end <= len(text) {
		if code, ok := hexValue(text[size+1 : end]); ok {
			return code, end
		}
	}
	return '\\', size
}

func hexValue(digits []byte) (code rune, ok bool) {
	for _, b := range digits {
		switch lower := b | 0x20; {
		case '0' <= b && b <= '9':
			code = code<<4 | rune(b-'0')
		case 'a' <= lower && lower <= 'f':
			code = code<<4 | rune(lower-'a'+10)
		default:
			return 0, false
		}
	}
	return code, true
}

// colourCode returns the length of the "[01;31m" or "[K" that text starts with.
func colourCode(text []byte) int {
	if len(text) == 0 || text[0] != '[' {
		return 0
	}
	for i, b := range text[1:min(len(text), 32)] {
		if b == 'm' || b == 'K' {
			return i + 2
		}
		if b != ';' && (b < '0' || b > '9') {
			break
		}
	}
	return 0
}
