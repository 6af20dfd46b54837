package fallback

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits"
)

// Doppler's own Decrypt panics on some files, so each that is accepted is tried.
func FuzzParseFallback(f *testing.F) {
	for _, prefix := range []string{"4:base64:1:", "base64:2:", "base64:", "4:hex:1:", "hex:", ""} {
		f.Add(prefix + "AAAAAAAAAAA=-" + strings.Repeat("A", 16) + "-" + strings.Repeat("A", 24))
		f.Add(prefix + strings.Repeat("0", 16) + "-" + strings.Repeat("0", 24) + "-" + strings.Repeat("0", 32))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseFallback("name", []byte(text))
		if err != nil {
			return
		}
		if file.rounds < 1 || file.rounds > limits.Rounds {
			t.Fatalf("%d rounds", file.rounds)
		}
		if file.rounds > 100 {
			return
		}
		if _, opened := file.decrypt("a guess"); opened {
			t.Error("a made-up file was opened")
		}
	})
}
