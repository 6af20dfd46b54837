package classify

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
)

func TestRandomWordsMissesNoShortWordThatIsUnguessable(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := []byte(rapid.StringMatching(`(([a-zA-Z0-9]{1,20}|[0-9a-f]{10,20}|[a-z]{3,9})[-_ .#=]){1,12}`).Draw(t, "text"))
		got := map[[2]int]bool{}
		for start, end := range RandomWords(text) {
			got[[2]int{start, end}] = true
		}
		for start := range text {
			for end := start + 1; end <= min(start+longestWithSigns, len(text)); end++ {
				word := text[start:end]
				isWord := (start == 0 || !isAlnum(text[start-1])) && (end == len(text) || !isAlnum(text[end])) && !bytes.Contains(word, []byte(" "))
				if yielded := got[[2]int{start, end}]; yielded != isWord && (yielded || IsUnguessable(string(word))) {
					t.Fatalf("in %q, %q is yielded: %v, want %v", text, word, yielded, isWord)
				}
			}
		}
	})
}
