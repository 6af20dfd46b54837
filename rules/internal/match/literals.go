package match

// maxLiteral bounds the literals, and with them the size of the table. A longer
// one is cut, which only lets a few more windows through to the DFA.
const maxLiteral = 8

const (
	rowSize    = 64
	hasOutputs = 1 << 31
)

// literals finds many short strings at once, ignoring ASCII case: an
// Aho-Corasick automaton with every failure transition filled in.
type literals struct {
	column [256]uint8
	// next holds a row per state. A cell is the offset of the next state's
	// row, with hasOutputs set if a literal ends there.
	next    []uint32
	outputs [][]int32
}

// A literalHit says that the automaton reached state just before offset end.
type literalHit struct {
	end   int
	state uint32
}

func newLiterals(words []string) *literals {
	l := &literals{outputs: make([][]int32, 1)}
	letters := 1
	for _, word := range words {
		letters += len(word)
	}
	l.next = make([]uint32, rowSize, letters*rowSize)
	var columns uint8
	for id, word := range words {
		row := uint32(0)
		for _, b := range []byte(word) {
			if l.column[b] == 0 {
				// Bytes past the last column share it; a pattern's hit is checked later anyway.
				columns = min(columns+1, rowSize-1)
				l.column[b] = columns
				if 'a' <= b && b <= 'z' {
					l.column[b-'a'+'A'] = columns
				}
			}
			cell := row + uint32(l.column[b])
			if l.next[cell] == 0 {
				l.next[cell] = uint32(len(l.next))
				l.next = l.next[:len(l.next)+rowSize]
				l.outputs = append(l.outputs, nil)
			}
			row = l.next[cell]
		}
		l.outputs[row/rowSize] = append(l.outputs[row/rowSize], int32(id))
	}
	l.fillFailures()
	return l
}

// fillFailures goes breadth first, so that a state's fallback is always finished before it.
func (l *literals) fillFailures() {
	type pending struct{ row, fallback uint32 }
	queue := make([]pending, 1, len(l.outputs))
	for i := 0; i < len(queue); i++ {
		row, fallback := queue[i].row, queue[i].fallback
		for column := range uint32(rowSize) {
			var inherited uint32
			if row != 0 {
				inherited = l.next[fallback+column]
			}
			child := l.next[row+column]
			if child == 0 {
				l.next[row+column] = inherited
				continue
			}
			inherited &^= hasOutputs
			outputs := &l.outputs[child/rowSize]
			if *outputs = append(*outputs, l.outputs[inherited/rowSize]...); len(*outputs) > 0 {
				l.next[row+column] |= hasOutputs
			}
			queue = append(queue, pending{child, inherited})
		}
	}
}

// scan puts the hits of each quarter of text into hits. Each step waits for a
// table load, so four streams in one loop run nearly four times as fast as one.
func (l *literals) scan(text []byte, hits *[4][]literalHit) {
	for i := range hits {
		hits[i] = hits[i][:0]
	}
	n := len(text) / 4
	if n < maxLiteral {
		l.scanFrom(0, text, 0, &hits[3])
		return
	}
	next, column := l.next, &l.column
	t0, t1, t2, t3 := text[:n], text[n:][:n], text[2*n:][:n], text[3*n:][:n]
	s0, s1, s2, s3 := uint32(0), l.stateAt(text, n), l.stateAt(text, 2*n), l.stateAt(text, 3*n)
	for i := range t0 {
		s0 = next[s0+uint32(column[t0[i]])]
		s1 = next[s1+uint32(column[t1[i]])]
		s2 = next[s2+uint32(column[t2[i]])]
		s3 = next[s3+uint32(column[t3[i]])]
		if (s0|s1|s2|s3)&hasOutputs != 0 {
			s0 = noteHit(s0, i+1, &hits[0])
			s1 = noteHit(s1, n+i+1, &hits[1])
			s2 = noteHit(s2, 2*n+i+1, &hits[2])
			s3 = noteHit(s3, 3*n+i+1, &hits[3])
		}
	}
	l.scanFrom(s3, text, 4*n, &hits[3])
}

func (l *literals) scanFrom(state uint32, text []byte, from int, hits *[]literalHit) {
	for i := from; i < len(text); i++ {
		state = noteHit(l.next[state+uint32(l.column[text[i]])], i+1, hits)
	}
}

// stateAt is the state on reaching offset, which only the last few bytes decide.
func (l *literals) stateAt(text []byte, offset int) uint32 {
	var state uint32
	for _, b := range text[offset-maxLiteral : offset] {
		state = l.next[state+uint32(l.column[b])] &^ hasOutputs
	}
	return state
}

func noteHit(state uint32, end int, hits *[]literalHit) uint32 {
	if state&hasOutputs != 0 {
		state &^= hasOutputs
		*hits = append(*hits, literalHit{end, state / rowSize})
	}
	return state
}
