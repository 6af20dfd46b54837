// Package sample makes up texts that a regular expression matches, for tests.
package sample

import (
	"math/rand/v2"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// openEnded is how far past its minimum a repeat without a maximum goes.
const openEnded = 12

// Of returns a text that re matches, unless an assertion such as \b, which it
// ignores, stands in the way. It keeps to ASCII wherever re allows that.
func Of(re *syntax.Regexp, random *rand.Rand) string { return string(appendSample(nil, re, random)) }

func appendSample(text []byte, re *syntax.Regexp, random *rand.Rand) []byte {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if re.Flags&syntax.FoldCase != 0 && random.IntN(2) == 0 {
				r = unicode.ToLower(r)
			}
			text = utf8.AppendRune(text, r)
		}
	case syntax.OpCharClass:
		text = appendOneOf(text, re.Rune, random)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text = appendOneOf(text, []rune{' ', '~'}, random)
	case syntax.OpAlternate:
		text = appendSample(text, re.Sub[random.IntN(len(re.Sub))], random)
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range re.Sub {
			text = appendSample(text, part, random)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		for range repeatCount(re, random) {
			text = appendSample(text, re.Sub[0], random)
		}
	}
	return text
}

func appendOneOf(text []byte, ranges []rune, random *rand.Rand) []byte {
	if len(ranges) == 0 {
		return text
	}
	ascii := make([]byte, 0, utf8.RuneSelf)
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1] && r < utf8.RuneSelf; r++ {
			ascii = append(ascii, byte(r))
		}
	}
	if len(ascii) == 0 {
		return utf8.AppendRune(text, ranges[random.IntN(len(ranges))])
	}
	return append(text, ascii[random.IntN(len(ascii))])
}

// repeatCount favours the two bounds, where mistakes are likeliest.
func repeatCount(re *syntax.Regexp, random *rand.Rand) int {
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpQuest:
		least, most = 0, 1
	}
	if most < 0 {
		most = least + openEnded
	}
	return []int{least, most, least + random.IntN(most-least+1)}[random.IntN(3)]
}
