package decode_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

func TestAStringIsTakenWholeAtAnyOffsetAndLength(t *testing.T) {
	for length := 12; length < 80; length++ {
		text := mint.Opaque(length)
		for width, written := range map[int]string{1: text, 2: strings.Join(strings.Split(text, ""), "\x00")} {
			for offset := range 70 {
				var s decode.Strings
				s.Fill([]byte(strings.Repeat("\xff", offset) + written + strings.Repeat("\x01", 8+offset%11)))
				if !bytes.Equal(s.Bytes, []byte(text+"\x00")) {
					t.Fatalf("%d characters of width %d at %d: got %d bytes", length, width, offset, len(s.Bytes))
				}
				if source, wide := s.Origin(length - 1); source != offset+len(written)-1 || wide != (width == 2) {
					t.Fatalf("%d characters of width %d at %d: the last is from %d", length, width, offset, source)
				}
			}
		}
	}
}
