package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// endOfText is the one symbol that is not a byte.
const endOfText = 256

// A neighbour is what assertions need to know of the symbol on one side.
type neighbour uint8

const (
	edge neighbour = iota
	newline
	wordChar
	otherChar
	// partOfChar is a byte outside ASCII that was taken, so more of its character may follow.
	partOfChar
	neighbourKinds
)

var typicalRune = [neighbourKinds]rune{edge: -1, newline: '\n', wordChar: 'a', otherChar: ' ', partOfChar: ' '}

var neighbours = func() (of [endOfText + 1]neighbour) {
	for symbol := range of {
		if of[symbol] = otherChar; syntax.IsWordChar(rune(symbol)) {
			of[symbol] = wordChar
		}
	}
	of['\n'], of[endOfText] = newline, edge
	return of
}()

func neighbourBefore(text []byte, offset int) neighbour {
	if offset == 0 {
		return edge
	}
	return neighbours[text[offset-1]]
}

// threads are the places that a program has reached between two bytes.
type threads struct {
	insts  []uint32
	before neighbour
}

// A symbolRange has symbols that a step does not tell apart.
type symbolRange struct{ first, last int }

// alikeAround returns the digits or the letters of one case that symbol is among, or else symbol alone.
func alikeAround(symbol int) symbolRange {
	for _, r := range []symbolRange{{'0', '9'}, {'A', 'Z'}, {'a', 'z'}} {
		if r.first <= symbol && symbol <= r.last {
			return r
		}
	}
	return symbolRange{symbol, symbol}
}

// narrow keeps the symbols next to symbol that inst treats as it does that one.
func (r *symbolRange) narrow(inst *syntax.Inst, symbol int, taken bool) {
	first, last := symbol, symbol
	for first > r.first && takes(inst, first-1) == taken {
		first--
	}
	for last < r.last && takes(inst, last+1) == taken {
		last++
	}
	r.first, r.last = first, last
}

// step returns the threads that survive symbol, and whether one matched just before it.
func (t threads) step(program *syntax.Prog, symbol int) (next threads, isMatch bool, alike symbolRange) {
	next.before, alike = neighbours[symbol], alikeAround(symbol)
	holds := syntax.EmptyOpContext(typicalRune[t.before], typicalRune[next.before])
	seen := make([]bool, len(program.Inst))
	for pending := slices.Clone(t.insts); len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			isMatch = true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			taken := takes(inst, symbol)
			if alike.narrow(inst, symbol, taken); taken {
				next.insts = append(next.insts, inst.Out)
			}
		}
	}
	if symbol >= utf8.RuneSelf && symbol != endOfText {
		if next.before = partOfChar; t.before == partOfChar && !utf8.RuneStart(byte(symbol)) {
			// It may be the rest of the character that led here.
			next.insts = append(next.insts, t.insts...)
		}
	}
	return next, isMatch, alike
}

func takes(inst *syntax.Inst, symbol int) bool {
	if symbol < utf8.RuneSelf {
		return inst.MatchRune(rune(symbol))
	}
	return symbol != endOfText && len(inst.Rune) > 0 && slices.Max(inst.Rune) >= utf8.RuneSelf
}
