package match

import (
	"encoding/binary"
	"slices"
)

// maxStates bounds the memory of one cache; a full one starts afresh.
const maxStates = 8192

// The first two state numbers have empty rows.
const (
	unbuilt = iota
	dead
	firstState
)

// matched is set in a transition if a match ends just before its symbol.
// Assertions such as \b cannot be decided any earlier.
const matched = 1 << 15

const (
	// A walk of longWalk bytes or more leaves a landmark at each multiple of landmarkStride.
	longWalk       = 256
	landmarkStride = 32
)

// lookAhead is how far a start is walked before it is worth landmarks.
const lookAhead = 32

// A dfaCache holds lazily built automata for all patterns, for one goroutine.
// Each accepts a superset of its pattern, as characters outside ASCII are not
// told apart.
type dfaCache struct {
	// next has a row for each state. It is apart from states so that a step is one load.
	next   [][endOfText + 1]uint16
	states []threads
	byKey  map[string]uint16
	starts [][neighbourKinds]uint16 // by pattern
	// outcomes says where the longest match ended for a walk that passed a
	// landmark. A later walk that joins it stops there, or a long run of a
	// token's prefix would be walked once for each copy of the prefix.
	outcomes map[landmark]int
	passed   []landmark
}

type landmark struct {
	offset int
	state  uint16
}

func newDFACache(patterns int) *dfaCache {
	c := &dfaCache{starts: make([][neighbourKinds]uint16, patterns)}
	c.reset()
	return c
}

func (c *dfaCache) reset() {
	c.next, c.states, c.byKey, c.passed = make([][endOfText + 1]uint16, firstState), make([]threads, firstState), map[string]uint16{}, nil
	clear(c.starts)
	c.forgetText()
}

// forgetText must be called before longest is given another text.
func (c *dfaCache) forgetText() { c.outcomes = nil }

// skipDead returns the first start before offset end at which p is not known to give up within lookAhead bytes, or else end.
// Nearly all starts end here, and are spared what longest must set up.
func (c *dfaCache) skipDead(p *pattern, text []byte, start, end int) int {
	starts, next := &c.starts[p.index], c.next
	for before := neighbourBefore(text, start); start < end; start++ {
		if id := next[starts[before]][text[start]]; id != dead && !c.diesIn(id, text[start+1:min(start+lookAhead, len(text))]) {
			break
		}
		before = neighbours[text[start]]
	}
	return start
}

// diesIn reports whether the transitions built so far end a walk within text, with no match.
func (c *dfaCache) diesIn(transition uint16, text []byte) bool {
	for i, next := 0, c.next; i < len(text) && transition >= firstState && transition&matched == 0; i++ {
		transition = next[transition][text[i]]
	}
	return transition == dead
}

// longest returns the end of the longest match that p might have at start, or -1.
func (c *dfaCache) longest(p *pattern, text []byte, start int) int {
	id, end, at := c.startState(p, neighbourBefore(text, start)), -1, start
	for c.passed = c.passed[:0]; id != dead; at++ {
		if at%landmarkStride == 0 {
			if known, ok := c.outcomes[landmark{at, id}]; ok {
				end = max(end, known)
				break
			}
			c.passed = append(c.passed, landmark{at, id})
		}
		symbol := endOfText
		if at < len(text) {
			symbol = int(text[at])
		}
		next := c.next[id][symbol]
		if next == unbuilt {
			next = c.build(p, id, symbol)
		}
		if id = next &^ matched; next != id {
			end = at
		}
	}
	if at-start >= longWalk {
		c.recordOutcome(end)
	}
	return end
}

func (c *dfaCache) recordOutcome(end int) {
	if c.outcomes == nil {
		c.outcomes = map[landmark]int{}
	}
	for _, l := range c.passed {
		if l.offset > end {
			end = -1
		}
		c.outcomes[l] = end
	}
}

func (c *dfaCache) startState(p *pattern, before neighbour) uint16 {
	id := &c.starts[p.index][before]
	if *id == unbuilt {
		*id = c.intern(p, threads{[]uint32{uint32(p.program().Start)}, before})
	}
	return *id
}

func (c *dfaCache) build(p *pattern, from uint16, symbol int) uint16 {
	next, isMatch, alike := c.states[from].step(p.program(), symbol)
	known := len(c.states)
	transition := c.intern(p, next)
	if isMatch {
		transition |= matched
	}
	for other := alike.first; other <= alike.last && len(c.states) >= known; other++ { // else the cache has started afresh
		c.next[from][other] = transition
	}
	return transition
}

func (c *dfaCache) intern(p *pattern, t threads) uint16 {
	if len(t.insts) == 0 {
		return dead
	}
	slices.Sort(t.insts)
	t.insts = slices.Compact(t.insts)
	key := binary.AppendUvarint([]byte{byte(t.before)}, uint64(p.index))
	for _, pc := range t.insts {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	id, ok := c.byKey[string(key)]
	if !ok {
		if len(c.states) >= maxStates {
			c.reset()
		}
		id = uint16(len(c.states))
		c.next, c.states = append(c.next, [endOfText + 1]uint16{}), append(c.states, t)
		c.byKey[string(key)] = id
	}
	return id
}
