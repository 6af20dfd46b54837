package classify

import (
	"math/bits"
	"sync"
)

// This file works out what IsDistinctive goes by for all stretches of a text at once.

// A tally has running counts, so that those of a stretch are a difference. Each number holds several.
type tally struct {
	// pairs are what IsUnguessable goes by, in 16 bits each.
	pairs uint64
	// costs has the cost in 16 bits, and then eight bits for each class of characters.
	costs uint64
}

const (
	onePair = 1 << (16 * iota)
	oneOdd
	oneHex
)

const costBits = 16

func (t tally) since(start tally) tally { return tally{t.pairs - start.pairs, t.costs - start.costs} }

// classes holds for a stretch of up to 128 bytes.
func (t tally) classes() uint8 {
	// A count that is not zero carries into its top bit, and the product puts those bits side by side.
	const each = 0x01_01_01_01_01_01
	return uint8((t.costs>>costBits + 0x7f*each) >> 7 & each * 0x01_02_04_08_10_20_40_80 >> 56)
}

// mayBeRandom is true for the tally of every stretch that IsDistinctive takes, and of few others.
// Each test is a difference that is negative if it fails, as a branch for each could not be predicted.
func (t tally) mayBeRandom(length int) bool {
	pairs, odd, hex := int(uint16(t.pairs)), int(uint16(t.pairs>>16)), int(t.pairs>>32)
	fewPairs := (pairs - 5) | (100*odd - 100*oddShare*pairs)
	many := (pairs - manyPairs) | (100*odd - 100*oddShareOfMany*pairs)
	return fewPairs&many&(odd-oddInWindow)&(hex-min(length, 16))&excessCost(int(uint16(t.costs)), length, t.classes()) >= 0
}

// A pair is what a byte adds to a tally after another.
type pair struct {
	step
	// counts has, in three bits, whether they are a pair, an odd one whatever follows, and end in a hex digit.
	counts uint8
}

var pairs = sync.OnceValue(func() *[1 << 16]pair {
	table := new([1 << 16]pair)
	for i := range table {
		a, b, p := byte(i>>8), byte(i), &table[i]
		if p.step = stepOf(a, b); isHex(b) {
			p.counts |= 4
		}
		if isAlnum(a) && isAlnum(b) && (!isDigit(a) || !isDigit(b)) {
			if p.counts |= 1; oddPair(string([]byte{a, b})) {
				p.counts |= 2
			}
		}
	}
	return table
})

var countsOf = [8]uint64{0, onePair, 0, onePair + oneOdd, oneHex, oneHex + onePair, 0, oneHex + onePair + oneOdd}

var oneOfClass = func() (one [256]uint64) {
	for b := range one {
		one[b] = 1 << (costBits + 8*bits.TrailingZeros8(characterClass(byte(b))))
	}
	return one
}()

// fillTallies sets tallies[i] to the counts of the first i bytes of text.
func fillTallies(tallies []tally, text []byte) {
	var sum tally
	table, context, last := pairs(), 0, byte(' ')
	tallies[0], tallies = sum, tallies[1:len(text)+1]
	for i, b := range text {
		p := &table[uint16(last)<<8|uint16(b)]
		counts := p.counts
		if isUpper(b) && counts&1 != 0 { // it may start a word in camelCase
			if counts &^= 2; oddPair(string(text[i-1 : min(i+3, len(text))])) {
				counts |= 2
			}
		}
		sum.pairs += countsOf[counts&7]
		sum.costs += oneOfClass[b] + uint64(p.cost(context))
		tallies[i], context, last = sum, p.after(context), b
	}
}
