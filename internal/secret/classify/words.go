package classify

import (
	"iter"
	"math/bits"
	"sync"
)

const (
	// ShortestUnguessable is the length from which a random value will not turn up in text by chance.
	ShortestUnguessable = 12
	// A word of up to longestWithSigns may have any sign in it. A longer one, of up to longestWord, is a whole run of one alphabet.
	longestWithSigns = 23
	longestWord      = 256
	// ring is a power of two above longestWithSigns.
	ring = 32
)

// What a pair of bytes adds to the counts of a stretch, which share one number.
const (
	onePair = 1 << (16 * iota)
	oneOdd
	oneHex
)

// pairCounts has, in three bits, whether two bytes are a pair, an odd one if no letter follows, and end in a hex digit.
var pairCounts = sync.OnceValue(func() *[1 << 16]uint8 {
	table := new([1 << 16]uint8)
	for i := range table {
		a, b := byte(i>>8), byte(i)
		if isHex(b) {
			table[i] |= 4
		}
		if isAlnum(a) && isAlnum(b) && (!isDigit(a) || !isDigit(b)) {
			if table[i] |= 1; oddPair(string([]byte{a, b})) {
				table[i] |= 2
			}
		}
	}
	return table
})

var countsOf = [8]uint64{0, onePair, 0, onePair + oneOdd, oneHex, oneHex + onePair, 0, oneHex + onePair + oneOdd}

// mayBeRandom is true for the counts of every stretch that IsUnguessable takes, and of few others.
func mayBeRandom(counts, length uint64) bool {
	pairs, odd, hex := counts&0xffff, counts>>16&0xffff, counts>>32&0xffff
	return pairs >= 5 && 100*odd >= 100*oddShare*pairs || pairs >= manyPairs && 100*odd >= 100*oddShareOfMany*pairs ||
		odd >= oddInWindow || hex >= ShortestUnguessable && hex == length || hex >= 16
}

// alphabets says how many of a token's alphabets a sign is outside of: those of identifiers, of base64, and of unquoted text.
var alphabets = func() (outside [256]uint8) {
	for b := range 128 {
		switch c := byte(b); {
		case c <= ' ' || c == '"' || c == '\'' || c == '`':
			outside[b] = 3
		case c == '+' || c == '/' || c == '.' || c == '~':
			outside[b] = 1
		case !isAlnum(c) && c != '_' && c != '-':
			outside[b] = 2
		}
	}
	return outside
}()

// RandomWords yields the start and end of each unguessable word in text, and of a few others. A word is
// a stretch without spaces that has no letter or digit just before it or just after it.
func RandomWords(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		var (
			table  = pairCounts()
			counts uint64
			// before has the counts as they were at each of the last bytes, and starts a bit for each at which a word may start.
			before [ring]uint64
			starts uint64
			runs   [3]struct {
				start  int
				counts uint64
			}
			last byte = ' '
		)
		for i := 0; i <= len(text); i++ {
			b := byte(' ')
			if i < len(text) {
				b = text[i]
			}
			if !alnum[b] {
				for fit := starts & (1<<longestWithSigns - 1) >> (ShortestUnguessable - 1); fit != 0; fit &= fit - 1 {
					start := i - ShortestUnguessable - bits.TrailingZeros64(fit)
					if mayBeRandom(counts-before[start&(ring-1)], uint64(i-start)) && !yield(start, i) {
						return
					}
				}
				for alphabet := range alphabets[b] {
					run := &runs[alphabet]
					if length := i - run.start; length > longestWithSigns && length <= longestWord && mayBeRandom(counts-run.counts, uint64(length)) {
						for end := i; end == i || alphabet == 1 && end <= min(i+2, len(text)) && text[end-1] == '='; end++ { // base64's padding
							if !yield(run.start, end) {
								return
							}
						}
					}
					run.start, run.counts = i+1, counts
				}
			}
			before[i&(ring-1)] = counts
			if starts <<= 1; b <= ' ' {
				starts = 0
			} else if !alnum[last] {
				starts |= 1
			}
			pair := table[uint16(last)<<8|uint16(b)]
			if isUpper(b) && pair&1 != 0 { // it may start a word in camelCase
				if pair &^= 2; oddPair(string(text[i-1 : min(i+3, len(text))])) {
					pair |= 2
				}
			}
			counts += countsOf[pair&7]
			last = b
		}
	}
}

var alnum = func() (is [256]bool) {
	for b := range is {
		is[b] = isAlnum(byte(b))
	}
	return is
}()
