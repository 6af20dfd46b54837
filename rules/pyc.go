package rules

import (
	"bytes"
	"math"
	"strings"
)

// A short string in a .pyc has a header of two bytes, and no end mark: a "z", which may have flags, and its length.
const (
	pycHeader  = 2
	pycString  = 'z'
	interned   = 0x20 // is cleared
	referenced = 0x80 // is set
)

// betweenPythonConstants reports whether text is a .pyc in which one string ends at offset at and one of
// several words starts, as after a prompt. The header would pass for the first characters of a password.
func betweenPythonConstants(text []byte, at int) bool {
	if at+pycHeader > len(text) || text[at] != pycString || !isPyc(text) {
		return false
	}
	next := string(text[at+pycHeader : min(at+pycHeader+int(text[at+1]), len(text))])
	if !printable(next) || !strings.Contains(next, " ") {
		return false
	}
	for start := max(0, at-pycHeader-math.MaxUint8); start+pycHeader < at; start++ {
		if (text[start]&^referenced)|interned == pycString && start+pycHeader+int(text[start+1]) == at {
			return true
		}
	}
	return false
}

// isPyc knows the end of the magic number, and the flags after it.
func isPyc(text []byte) bool {
	return len(text) > 8 && string(text[2:4]) == "\r\n" && bytes.HasPrefix(text[5:], []byte{0, 0, 0})
}
