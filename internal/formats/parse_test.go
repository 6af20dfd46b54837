package formats

import (
	"slices"
	"testing"
)

func TestLineCounter(t *testing.T) {
	const text = "a\nb\n\nc"
	for name, test := range map[string]struct{ offsets, want []int }{
		"rising offsets":   {[]int{0, 1, 2, 5}, []int{1, 1, 2, 4}},
		"back and forward": {[]int{5, 2, 0, 4}, []int{4, 2, 1, 3}},
		"past the end":     {[]int{99, 2}, []int{4, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			ofString, ofBytes := LineCounter[string]{Text: text}, LineCounter[[]byte]{Text: []byte(text)}
			var inString, inBytes []int
			for _, offset := range test.offsets {
				inString, inBytes = append(inString, ofString.At(offset)), append(inBytes, ofBytes.At(offset))
			}
			if !slices.Equal(inString, test.want) || !slices.Equal(inBytes, test.want) {
				t.Errorf("lines at %v of %q: got %v in a string and %v in bytes, want %v", test.offsets, text, inString, inBytes, test.want)
			}
		})
	}
}
