package classify

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
)

func TestRandomWordsMissesNoShortWordThatIsDistinctive(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := []byte(rapid.StringMatching(`(([a-zA-Z0-9]{1,20}|[0-9a-f]{10,20}|[0-9]{1,14}|[a-z]{3,14}|word|Name|é)[-_ .#=("]{1,2}){1,12}`).Draw(t, "text"))
		// A long line is taken in pieces.
		padding := rapid.SampledFrom([]int{0, pieceSize - len(text)/2}).Draw(t, "padding")
		text = append(bytes.Repeat([]byte("."), padding), text...)
		got := map[[2]int]bool{}
		for start, end := range RandomWords(text) {
			got[[2]int{start, end}] = true
		}
		for start := max(padding-longestWithSigns, 0); start < len(text); start++ {
			for end := start + 1; end <= min(start+longestWithSigns, len(text)); end++ {
				word := text[start:end]
				isWord := (start == 0 || !isAlnum(text[start-1])) && (end == len(text) || !isAlnum(text[end])) && !bytes.Contains(word, []byte(" "))
				if yielded := got[[2]int{start, end}]; yielded != isWord && (yielded || IsDistinctive(string(word))) {
					t.Fatalf("in %q, %q is yielded: %v, want %v", text, word, yielded, isWord)
				}
			}
		}
	})
}

func TestRandomWordsMissesNoLongRunThatIsDistinctive(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-z]{24,256}|[0-9]{24,256}|[a-zA-Z0-9_-]{24,256}|(word){6,40}[a-zA-Z0-9]{16}`).Draw(t, "word")
		before := rapid.IntRange(pieceSize-longestWord-2, pieceSize+2).Draw(t, "before")
		found := false
		for start, end := range RandomWords([]byte(strings.Repeat(":", before) + word + rapid.SampledFrom([]string{"", ":", " "}).Draw(t, "after"))) {
			found = found || start == before && end == before+len(word)
		}
		if !found && IsDistinctive(word) {
			t.Fatalf("%q after %d signs is not yielded", word, before)
		}
	})
}
