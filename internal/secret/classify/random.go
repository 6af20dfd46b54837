package classify

import (
	"math/bits"
	"strings"
)

// followers lists, for each letter, those that often follow it in English
// words and identifiers. About three in five random pairs are not here.
var followers = func() (table [26]uint32) {
	for letter, next := range [26]string{
		"bcdfgiklmnprstuvwxy", "aeiloruy", "acehiklortuy", "adeilorsuy", "abcdefglmnpqrstvwxy", "aefilortu",
		"aeghilnorsu", "aeiortu", "abcdefglmnoprstvxz", "eosu", "aeis", "adeilostuy", "abeimopsuy",
		"acdefgiknopstuvy", "abcdfgijklmnoprstuvwx", "adehiloprstuy", "u", "acdegiklmnorstuvy", "acehiklopstuwy",
		"acehiloprstuwy", "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "eimnopst", "aeio",
	} {
		for _, b := range []byte(next) {
			table[letter] |= 1 << (b - 'a')
		}
	}
	return table
}()

const (
	// A value is random if this share of its neighbouring pairs is odd, or
	// oddInWindow of any window pairs in a row, which lets a long prefix pass.
	oddShare    = 0.45
	window      = 16
	oddInWindow = 10
	// A name has a few odd pairs by chance, and they count for less in a long one.
	manyPairs      = 19
	oddShareOfMany = 0.36
)

// IsRandom reports whether value, or a good stretch of it, reads as drawn at
// random rather than as words, an identifier or a pattern such as "abc123".
func IsRandom(value string) bool {
	if len(value) < 8 || patterned(value) {
		return false
	}
	var pairs, odd, hexRun int
	var recent uint32
	for i := range len(value) {
		if hexRun++; !isHex(value[i]) {
			hexRun = 0
		} else if hexRun >= 16 && IsHex(value[i-15:i+1]) {
			return true // hex has too few letters for the pairs to tell
		}
		// Two digits say nothing either way.
		if i == 0 || !isAlnum(value[i-1]) || !isAlnum(value[i]) || isDigit(value[i-1]) && isDigit(value[i]) {
			continue
		}
		pairs++
		if recent <<= 1; oddPair(value[i-1:]) {
			odd++
			recent |= 1
		}
		if bits.OnesCount32(recent&(1<<window-1)) >= oddInWindow {
			return true
		}
	}
	share := oddShare
	if pairs >= manyPairs {
		share = oddShareOfMany
	}
	return pairs >= 5 && float64(odd) >= share*float64(pairs) || len(value) >= 32 && IsHex(value)
}

// oddPair reports whether text's first two characters would be rare in a name.
func oddPair(text string) bool {
	a, b := text[0], text[1]
	switch {
	case isDigit(a) || isDigit(b):
		return isDigit(a) != isDigit(b)
	case isLower(a) && isUpper(b): // fine where a camelCase word begins
		return len(text) < 4 || !isLower(text[2]) || !isLower(text[3]) || !commonPair(b, text[2])
	case isUpper(a) && isUpper(b) && len(text) > 2 && isLower(text[2]):
		return true
	}
	return !commonPair(a, b)
}

func commonPair(a, b byte) bool { return followers[a|0x20-'a']&(1<<(b|0x20-'a')) != 0 }

// patterned recognises values that someone typed by repeating or counting.
func patterned(value string) bool {
	var steps int
	var used [256]bool
	different := 0
	for i := range len(value) {
		if i > 0 && value[i]-value[i-1] <= 1 {
			steps++
		}
		if !used[value[i]] {
			used[value[i]] = true
			different++
		}
	}
	if len(value) < 20 {
		return 4*steps >= 3*len(value) || different <= 2
	}
	return 20*steps >= 11*len(value) || different <= 6
}

// IsHex reports whether value is a hash or a UUID by its looks: hex digits, some
// of them letters and some not, and perhaps dashes.
func IsHex(value string) bool {
	return strings.Trim(value, "0123456789abcdefABCDEF-") == "" && HasDigit(value) && strings.ContainsAny(value, "abcdefABCDEF")
}

// HasDigit reports whether value has an ASCII digit.
func HasDigit(value string) bool { return strings.ContainsAny(value, "0123456789") }

// IsMixed reports whether value draws on three of lower case, upper case, digits
// and symbols, as password rules demand and names seldom do.
func IsMixed(value string) bool {
	var classes uint32
	for _, b := range []byte(value) {
		switch {
		case isLower(b):
			classes |= 1
		case isUpper(b):
			classes |= 2
		case isDigit(b):
			classes |= 4
		case b < 0x80 && !strings.ContainsRune(" -_.,:/'()", rune(b)):
			classes |= 8
		}
	}
	return bits.OnesCount32(classes) >= 3
}

// IsUnguessable reports whether value is long and plainly random, which is evidence that it is a key.
// For a value that is known to be one, see IsDistinctive.
func IsUnguessable(value string) bool {
	return len(value) >= ShortestUnguessable && (IsRandom(value) || IsHex(value) && !strings.Contains(value, "-") && !patterned(value))
}

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }
func isAlnum(b byte) bool { return isLower(b|0x20) || isDigit(b) }
func isHex(b byte) bool   { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }
