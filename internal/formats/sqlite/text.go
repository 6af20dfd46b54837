package sqlite

import (
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// An encoding is the header's number for how TEXT is stored.
type encoding uint32

const (
	unknownEncoding encoding = 0
	utf16LE         encoding = 2
	utf16BE         encoding = 3

	maxNameSize = 200
)

func (e encoding) wide() bool { return e == utf16LE || e == utf16BE }

// of returns the encoding of text. A log without its database may not say, and
// then a zero byte in the first character gives UTF-16 away.
func (e encoding) of(text []byte) encoding {
	if e != unknownEncoding || len(text) < 2 || len(text)%2 != 0 {
		return e
	}
	switch {
	case text[0] != 0 && text[1] == 0:
		return utf16LE
	case text[0] == 0 && text[1] != 0:
		return utf16BE
	}
	return e
}

func (e encoding) unit(b []byte) rune {
	if e == utf16BE {
		return rune(b[0])<<8 | rune(b[1])
	}
	return rune(b[1])<<8 | rune(b[0])
}

// toUTF8 returns text itself, or its conversion, which lives in scratch.
func (e encoding) toUTF8(text []byte, scratch *[]byte) []byte {
	if e = e.of(text); !e.wide() {
		return text
	}
	out := (*scratch)[:0]
	for ; len(text) >= 2; text = text[2:] {
		c := e.unit(text)
		if utf16.IsSurrogate(c) && len(text) >= 4 {
			if pair := utf16.DecodeRune(c, e.unit(text[2:])); pair != utf8.RuneError {
				c, text = pair, text[2:]
			}
		}
		out = utf8.AppendRune(out, c)
	}
	*scratch = out
	return out
}

// mayHide reports whether UTF-16 text could be partly overwritten. Any bytes are
// valid UTF-16, so only plain ASCII shows that they were read in step.
func (e encoding) mayHide(text []byte) bool {
	for ; e.wide() && len(text) >= 2; text = text[2:] {
		if e.unit(text) >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// asName returns s if it is fit to be shown as a name, and "" otherwise.
func asName(s string) string {
	if len(s) > maxNameSize || !utf8.ValidString(s) {
		return ""
	}
	for _, c := range s {
		if !unicode.IsPrint(c) {
			return ""
		}
	}
	return s
}

func hasControlByte(b []byte) bool {
	for _, c := range b {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			return true
		}
	}
	return false
}
