package classify

import (
	_ "embed"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/text/lazy"
)

// This file decides which known values can be searched for anywhere. Discovery wants evidence that a
// value is random. Here the value is a key already, and it takes evidence to call it words or a pattern.

// IsDistinctive reports whether a known value will not turn up in text by chance. Each unguessable value is distinctive.
func IsDistinctive(value string) bool {
	return len(value) >= ShortestUnguessable && (IsUnguessable(value) || !ReadsAsWords(value) && !isPattern(value) && !isConstant(value))
}

// ReadsAsWords reports whether a person is likelier to write value than a random draw from its alphabet is to give it.
func ReadsAsWords(value string) bool {
	var cost, context int
	var classes uint8
	last := byte(' ')
	for _, b := range []byte(value) {
		s := stepOf(last, b)
		cost += s.cost(context)
		context, last, classes = s.after(context), b, classes|characterClass(b)
	}
	return excessCost(cost, len(value), classes) < 0
}

// The classes of characters that an alphabet is made of.
const (
	classLower = 1 << iota
	classUpper
	classDigit
	classDash
	classSign
	// classForeign is beyond ASCII, which no generator draws from.
	classForeign
)

func characterClass(b byte) uint8 {
	switch {
	case isLower(b):
		return classLower
	case isUpper(b):
		return classUpper
	case isDigit(b):
		return classDigit
	case b == '-' || b == '_':
		return classDash
	case b > '~':
		return classForeign
	}
	return classSign
}

// randomCosts has the cost of 16 random characters of each alphabet, or too much if nobody draws from it.
// All costs are in half bits.
var randomCosts = func() (costs [256]int32) {
	const largestAlphabet = 53 // a few signs would else count for too much
	for classes := 1; classes < len(costs); classes++ {
		size := 0
		for class, members := range []int{26, 26, 10, 2, 30} {
			size += classes >> class & 1 * members
		}
		if costs[classes] = math.MaxInt16; classes < classForeign && classes&(classLower|classUpper|classDigit) != 0 {
			costs[classes] = int32(16 * 2 * math.Log2(float64(min(size, largestAlphabet))))
		}
	}
	costs[classDigit] = 0 // only isPattern can tell
	return costs
}()

// excessCost is negative if a text costs clearly less than a random one.
func excessCost(cost, length int, classes uint8) int {
	const margin = 8 // leaves under one random value in a thousand below it
	return 16*(cost+margin) - length*int(randomCosts[classes])
}

// trigrams has a line for each two letters, with the cost of each third. The edge of a word comes before "a".
// The program in internal/trigrams writes it.
//
//go:embed trigrams.txt
var trigrams string

const symbols = 27

// A step is what a byte costs after another. A context is the last two symbols of the word so far, in five bits each.
type step struct {
	// symbol is what the context has to predict, and fixed is the rest of the cost.
	symbol, fixed uint8
	// letter is the byte's own symbol, and kept masks the part of the context that goes on.
	letter, kept uint8
}

// trigramCosts is indexed by a context and a symbol. Between words, another edge costs nothing.
var trigramCosts = func() *[1 << 15]uint8 {
	costs := new([1 << 15]uint8)
	for i := 1; i < symbols*symbols*symbols; i++ {
		a, b, c := i/symbols/symbols, i/symbols%symbols, i%symbols
		costs[a<<10|b<<5|c] = trigrams[i+i/symbols] - '0'
	}
	return costs
}()

func (s *step) cost(context int) int {
	return int(s.fixed) + int(trigramCosts[(context<<5|int(s.symbol))&(1<<15-1)])
}

func (s *step) after(context int) int { return context&int(s.kept)<<5 | int(s.letter) }

// stepOf treats all bytes alike that come before a word, so a word costs the same wherever it stands.
func stepOf(last, b byte) step {
	var s step
	switch {
	case isLower(b | 0x20):
		if s.letter = b & 31; isUpper(last) || isLower(last) && isLower(b) {
			s.symbol, s.kept = s.letter, 31
		} else if s.fixed = trigramCosts[s.letter] + 1; isAlnum(last) {
			s.fixed += 4
		}
	case isDigit(last) && isDigit(b):
		if s.fixed = 8; b-last <= 1 { // people count and repeat
			s.fixed = 4
		}
	case isDigit(b):
		s.fixed = 10
	case strings.IndexByte("-_., ", b) >= 0:
		s.fixed = 5
	case strings.IndexByte(`/:()"=;`, b) >= 0:
		s.fixed = 9
	case strings.IndexByte(`[]{}\'`, b) >= 0:
		s.fixed = 11
	default:
		s.fixed = 18
	}
	return s
}

var startsWithDate = lazy.Regexp(`^(?:19[7-9]|20[0-4])\d[-_]?(?:0[1-9]|1[0-2])[-_]?(?:0[1-9]|[12]\d|3[01])(?:[-_T]|[0-2]\d[0-5]\d)[-_\dZ]*$`)

// sequences are what people type in order, forwards or backwards.
const sequences = "01234567890 abcdefghijklmnopqrstuvwxyz qwertyuiop asdfghjkl zxcvbnm 1qaz2wsx3edc4rfv qazwsxedcrfv 1q2w3e4r5t6y !@#$%^&*()"

// isPattern recognises a date, and a value that is nearly all counting, repeating or a walk over the keyboard.
func isPattern(value string) bool {
	const piece, reach = 3, 32
	value = strings.ToLower(value)
	covered, coveredTo := 0, 0
	for at := 0; at+piece <= len(value); at++ {
		p := value[at : at+piece]
		if p[0] == p[1] && p[1] == p[2] || strings.Contains(sequences, p) || strings.Contains(sequences, string([]byte{p[2], p[1], p[0]})) ||
			strings.Contains(value[max(at-reach, 0):at+piece-1], p) || strings.Contains(value[at+1:min(at+reach, len(value))], p) {
			covered, coveredTo = covered+at+piece-max(at, coveredTo), at+piece
		}
	}
	return 6*covered >= 5*len(value) || isDigit(value[0]) && startsWithDate().MatchString(strings.ToUpper(value))
}

var spelledInHex = lazy.Regexp(`(?i)^(?:0x)?(?:dead|beef|cafe|babe|face|feed|f00d|baad|c0de|bad|0{3,}|f{3,})+$`)

// isConstant recognises the numbers that programs are full of: round ones, the limits of integers, and words spelt in hex.
func isConstant(value string) bool {
	if n, err := strconv.ParseUint(value, 10, 64); err == nil {
		return n%100_000 == 0 || bits.OnesCount64(n) == 1 || bits.OnesCount64(n+1) <= 1
	}
	return spelledInHex().MatchString(value)
}
