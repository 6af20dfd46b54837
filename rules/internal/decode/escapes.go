package decode

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

const escape = 0x1b

// Unescape sets t to source without its JSON escapes and terminal colour codes,
// and reports whether there may have been any. JSON inside JSON only doubles
// the backslashes, so one pass undoes any depth of it.
func (t *Text) Unescape(source []byte) bool {
	slash, colour := indexFrom(source, 0, '\\'), indexFrom(source, 0, escape)
	if min(slash, colour) == len(source) {
		return false
	}
	t.reset(0)
	for at := 0; at < len(source); t.resumeAt(at) {
		if slash < at {
			slash = indexFrom(source, at, '\\')
		}
		if colour < at {
			colour = indexFrom(source, at, escape)
		}
		next := min(slash, colour)
		t.Bytes = append(t.Bytes, source[at:next]...)
		if next == len(source) {
			break
		}
		char, size := rune(escape), 1
		if next == slash {
			char, size = unescapeOne(source[next:])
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

func indexFrom(text []byte, from int, b byte) int {
	if i := bytes.IndexByte(text[from:], b); i >= 0 {
		return from + i
	}
	return len(text)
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

func hexValue(digits []byte) (rune, bool) {
	for _, b := range digits {
		if !isHex(b) {
			return 0, false // spares ParseUint its allocated error
		}
	}
	code, _ := strconv.ParseUint(string(digits), 16, 16)
	return rune(code), true
}

func isHex(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'f' }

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
