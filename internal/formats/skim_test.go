package formats

import (
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits"
)

func skimmed(format Format, text string, pieceSize int) (entries []string) {
	s := NewSkimmer(format, func(string) bool { return true }, func(e Entry) {
		for _, word := range append(e.Words, Word{Value: e.Value}) {
			entries = append(entries, Field(e.Path)+"="+word.Value)
		}
	})
	for piece := range slices.Chunk([]byte(text), pieceSize) {
		_, _ = s.Write(piece)
	}
	s.End()
	return entries
}

func TestSkimmingKeepsTheNearestNamesAndTheStartOfAValue(t *testing.T) {
	text := strings.Repeat(`{"a":`, 100*limits.Nesting) + `{"b":{"c":"` + strings.Repeat("v", 100*limits.ValueSize) + `"`
	got := skimmed(JSON, text, 1000)
	if len(got) != 1 || !strings.HasSuffix(got[0], ".a.b.c="+strings.Repeat("v", limits.ValueSize+1)) || strings.Count(got[0], "a") > limits.Nesting {
		t.Errorf("got %.100q", got)
	}
}

func FuzzSkim(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []Format{JSON, YAML, TOML, HCL} {
			if whole, inPieces := skimmed(format, text, len(text)+1), skimmed(format, text, 1); !slices.Equal(whole, inPieces) {
				t.Errorf("%s: %q whole, and %q in pieces", format, whole, inPieces)
			}
		}
	})
}
