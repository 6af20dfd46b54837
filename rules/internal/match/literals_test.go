package match

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// The vector code runs where the processor has it, and the portable code everywhere.
func TestLiteralsAreFoundWhereAPlainSearchFindsThem(t *testing.T) {
	// Beside the letters are the bytes that share their low bits, and the neighbours of A to Z.
	const inLiterals, inText = "abz_0@[\x00", "abzABZ_0@[`{!\x00\x01\xc1\xe1"
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, alphabet string) (text []byte) {
		for range n {
			text = append(text, alphabet[random.IntN(len(alphabet))])
		}
		return text
	}
	for round := range 300 {
		var words []string
		var text []byte
		for range 1 + random.IntN(20) {
			words = append(words, string(draw(1+round%3+random.IntN(maxLiteral-round%3), inLiterals)))
		}
		for size := random.IntN(1 << (1 + round%13)); len(text) < size; {
			word := []byte(words[random.IntN(len(words))])
			text = slices.Concat(text, draw(random.IntN(9), inText), [][]byte{word, bytes.ToUpper(word)}[random.IntN(2)])
		}
		want := plainHits(words, text)
		l, cut, space := newLiterals(words), random.IntN(len(text)+1), new(workspace)
		if got := l.scan(l.scan(nil, text, 0, cut, space), text, cut, len(text), space); !slices.Equal(got, want) {
			t.Fatalf("%q in %q, cut at %d: got %v, want %v", words, text, cut, got, want)
		}
		if got := l.scanBytes(nil, text, 0, len(text)); !slices.Equal(got, want) {
			t.Fatalf("%q in %q, portably: got %v, want %v", words, text, got, want)
		}
	}
}

func TestALiteralCanEndAtEveryByte(t *testing.T) {
	words, text := []string{"a", "aaaaa"}, bytes.Repeat([]byte("aA"), stretch/2)
	if got := newLiterals(words).scan(nil, text, 0, len(text), new(workspace)); !slices.Equal(got, plainHits(words, text)) {
		t.Errorf("got %d hits in %d bytes", len(got), len(text))
	}
}

func plainHits(words []string, text []byte) (hits []literalHit) {
	lower := bytes.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
		for id, word := range words {
			if bytes.HasSuffix(lower[:i+1], []byte(word)) {
				hits = append(hits, literalHit{i + 1, int32(id)})
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b literalHit) int { return cmp.Or(a.end-b.end, len(words[b.id])-len(words[a.id])) })
	return hits
}
