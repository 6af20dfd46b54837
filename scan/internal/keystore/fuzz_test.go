package keystore

import (
	"crypto/aes"
	"slices"
	"strings"
	"testing"
)

func FuzzOpen(f *testing.F) {
	block, _ := aes.NewCipher(make([]byte, aes.BlockSize))
	line := []byte("[client]\n" + strings.Repeat("\x07", 7))
	block.Encrypt(line, line)
	f.Add(slices.Concat(make([]byte, 24), []byte{16, 0, 0, 0}, line))
	f.Add([]byte("0000:" + strings.Repeat("00", 16) + ":00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if options, _ := OpenMySQL(data); len(options) > len(data) {
			t.Errorf("%d bytes gave %d", len(data), len(options))
		}
		if _, opened := OpenGemini(data, "host", "user"); opened {
			t.Error("a made-up keychain was opened")
		}
	})
}

func TestAKeyIsDerivedOnceForEachAccount(t *testing.T) {
	first := geminiKey("host", "user")
	if again, other := geminiKey("host", "user"), geminiKey("host", "other"); &again[0] != &first[0] || slices.Equal(other, first) {
		t.Error("the key was derived again, or is another account's")
	}
}
