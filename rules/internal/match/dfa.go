package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds the memory of one cache; a full one starts afresh.
const maxStates = 8192

// The first two state numbers have no row of their own.
const (
	unbuilt = iota
	dead
	firstState
)

// A dfaCache holds lazily built automata for all patterns, for one goroutine.
// Each accepts a superset of its pattern: assertions always hold, and
// characters outside ASCII are not told apart.
type dfaCache struct {
	states []*dfaState
	byKey  map[string]uint16
	starts map[*pattern]uint16
}

type dfaState struct {
	next    [256]uint16
	accepts bool
	insts   []uint32
}

func (c *dfaCache) reset() {
	*c = dfaCache{make([]*dfaState, firstState), map[string]uint16{}, map[*pattern]uint16{}}
}

// longest returns the length of the longest prefix of text that p might match, or -1.
func (c *dfaCache) longest(p *pattern, text []byte) int {
	if c.states == nil || len(c.states) >= maxStates {
		c.reset()
	}
	id, ok := c.starts[p]
	if !ok {
		id = c.intern(p, reach(p.program(), nil, uint32(p.program().Start), map[uint32]bool{}))
		c.starts[p] = id
	}
	length := -1
	for i := 0; id != dead; i++ {
		state := c.states[id]
		if state.accepts {
			length = i
		}
		if i == len(text) {
			break
		}
		if id = state.next[text[i]]; id == unbuilt {
			if len(c.states) >= maxStates {
				c.reset()
			}
			id = c.intern(p, step(p.program(), state.insts, text[i]))
			state.next[text[i]] = id
		}
	}
	return length
}

func (c *dfaCache) intern(p *pattern, insts []uint32) uint16 {
	if len(insts) == 0 {
		return dead
	}
	slices.Sort(insts)
	key := binary.AppendUvarint(nil, uint64(p.index))
	accepts := false
	for _, pc := range insts {
		key = binary.AppendUvarint(key, uint64(pc))
		accepts = accepts || p.program().Inst[pc].Op == syntax.InstMatch
	}
	id, ok := c.byKey[string(key)]
	if !ok {
		id = uint16(len(c.states))
		c.states = append(c.states, &dfaState{accepts: accepts, insts: insts})
		c.byKey[string(key)] = id
	}
	return id
}

func step(program *syntax.Prog, insts []uint32, b byte) []uint32 {
	var next []uint32
	seen := map[uint32]bool{}
	for _, pc := range insts {
		if inst := &program.Inst[pc]; inst.Op != syntax.InstMatch && takes(inst, b) {
			next = reach(program, next, inst.Out, seen)
		}
		if !utf8.RuneStart(b) {
			// It may be the rest of the character that led here.
			next = reach(program, next, pc, seen)
		}
	}
	return next
}

func takes(inst *syntax.Inst, b byte) bool {
	if b < utf8.RuneSelf {
		return inst.MatchRune(rune(b))
	}
	return len(inst.Rune) > 0 && slices.Max(inst.Rune) >= utf8.RuneSelf
}

// reach appends the instructions that can be reached from pc without input.
func reach(program *syntax.Prog, insts []uint32, pc uint32, seen map[uint32]bool) []uint32 {
	if seen[pc] {
		return insts
	}
	seen[pc] = true
	switch inst := &program.Inst[pc]; inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return reach(program, reach(program, insts, inst.Out, seen), inst.Arg, seen)
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return reach(program, insts, inst.Out, seen)
	case syntax.InstFail:
		return insts
	default:
		return append(insts, pc)
	}
}
