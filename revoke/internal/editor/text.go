package editor

import (
	"bytes"
	"errors"
	"slices"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/places"
)

const utf8Mark = "\ufeff"

// decode returns the text of a file without its byte order mark, and the way back.
func decode(data []byte) (text []byte, encode func([]byte) []byte, err error) {
	if !formats.IsUTF16(data) {
		text = bytes.TrimPrefix(data, []byte(utf8Mark))
		return text, func(edited []byte) []byte { return slices.Concat(data[:len(data)-len(text)], edited) }, nil
	}
	wide := unicode.UTF16(unicode.Endianness(data[0] == 0xff), unicode.IgnoreBOM)
	encode = func(edited []byte) []byte {
		encoded, _ := wide.NewEncoder().Bytes(edited) // it replaces what is not valid, and does not fail
		return slices.Concat(data[:2], encoded)
	}
	if text, err = wide.NewDecoder().Bytes(data[2:]); err != nil || !bytes.Equal(encode(text), data) {
		return nil, nil, errors.New("it is not valid UTF-16")
	}
	return text, encode, nil
}

// binaryMarks start the files that are mostly text, and are not.
var binaryMarks = []string{"bplist0", "LPKSHHRH", "b0VIM ", "REDIS0", "%PDF-", "age-encryption.org/", "!<arch>\n"}

// refuseUnlessText judges a file by its start. Any binary file may have checksums or lengths that an edit would break.
func refuseUnlessText(file places.File, head []byte) error {
	const headerSize = 32
	startsWith := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case sqlite.IsDatabase(head) || sqlite.IsLog(head):
		return refusal("it is a SQLite database")
	case places.LooksCompressed(head) || formats.IsTar(head):
		return refusal("it is compressed, or an archive")
	case fallback.LooksLikeFallback(head):
		return refusal("it is encrypted")
	case slices.ContainsFunc(binaryMarks, startsWith), slices.ContainsFunc(head[:min(headerSize, len(head))], isStrayControl):
		return errBinary
	}
	return refuseIfBinary(file, head)
}

var errBinary = refusal("it is a binary file")

// isStrayControl leaves out zero, and what a terminal is sent: bell to shift-in, and escape.
func isStrayControl(b byte) bool { return b != 0 && b < '\a' || b > 0x0f && b < ' ' && b != 0x1b }

// RefuseBinary is for a file that would go as a whole, and whose content is not looked at.
func RefuseBinary(file places.File, data []byte) error {
	if err := refuseUnlessText(file, data); errors.Is(err, errBinary) {
		return err
	}
	return nil
}

// refuseIfBinary allows a text a few control characters. In a record, a crash leaves a run of zeros, which counts as one.
func refuseIfBinary(file places.File, text []byte) error {
	if !file.IsRecord() && bytes.IndexByte(text, 0) >= 0 {
		return errBinary
	}
	const few, onePer = 8, 200
	place, size := 0, len(text)
	for i, b := range text {
		switch {
		case b >= ' ':
		case b == 0 && i > 0 && text[i-1] == 0:
			size--
		case b == 0 || isStrayControl(b):
			place++
		}
	}
	if place > few+size/onePer {
		return errBinary
	}
	return nil
}
