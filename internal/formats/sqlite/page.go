package sqlite

import (
	"cmp"
	"math"
	"slices"
)

// The kinds of b-tree page, as their first byte gives them.
const (
	indexInterior = 2
	tableInterior = 5
	indexLeaf     = 10
	tableLeaf     = 13

	pointerSize    = 4
	maxPayloadSize = math.MaxInt32
)

func isTreeKind(b byte) bool {
	return b == indexInterior || b == tableInterior || b == indexLeaf || b == tableLeaf
}

// A treePage is a b-tree page whose cells are in bounds and do not overlap.
type treePage struct {
	slot     slot
	data     []byte
	kind     byte
	gapStart int        // where the cell pointers end
	cells    []pageCell // by position in the page
	children []uint32
}

func (p treePage) isLeaf() bool { return p.kind == tableLeaf || p.kind == indexLeaf }

// A pageCell is what the format calls a cell: a row's place in a b-tree page.
type pageCell struct {
	start, end int
	size       int // of the payload, overflow included
	local      []byte
	overflow   uint32
}

// readTreePage reads s into buf and reports whether it is a sound b-tree page.
func (r *reader) readTreePage(s slot, buf []byte) (treePage, bool) {
	if !r.read(s, 0, buf) {
		return treePage{}, false
	}
	at := 0
	if IsDatabase(buf) {
		at = databaseHeaderSize
	}
	p := treePage{slot: s, data: buf, kind: buf[at]}
	if !isTreeKind(p.kind) {
		return treePage{}, false
	}
	pointers := at + 8
	if !p.isLeaf() {
		p.children = append(p.children, be32(buf[pointers:]))
		pointers += pointerSize
	}
	count := be16(buf[at+3:])
	if p.gapStart = pointers + 2*count; p.gapStart > len(buf) {
		return treePage{}, false
	}
	p.cells = make([]pageCell, 0, count)
	for i := range count {
		start := be16(buf[pointers+2*i:])
		c, ok := r.parseCell(buf, start, p.kind)
		if !ok {
			return treePage{}, false
		}
		p.cells = append(p.cells, c)
		if !p.isLeaf() {
			p.children = append(p.children, be32(buf[start:]))
		}
	}
	slices.SortFunc(p.cells, func(a, b pageCell) int { return cmp.Compare(a.start, b.start) })
	end := p.gapStart
	for _, c := range p.cells {
		if c.start < end {
			return treePage{}, false
		}
		end = c.end
	}
	return p, true
}

// parseCell parses the cell at start, which must end within data.
func (h header) parseCell(data []byte, start int, kind byte) (pageCell, bool) {
	at := start
	if kind == tableInterior || kind == indexInterior {
		at += pointerSize
	}
	size, at, ok := varint(data, at)
	if kind == tableInterior { // that was a rowid, and there is no payload
		return pageCell{start: start, end: at}, ok
	}
	if ok && kind == tableLeaf {
		_, at, ok = varint(data, at)
	}
	if !ok || size > maxPayloadSize {
		return pageCell{}, false
	}
	return h.cellWithPayload(data, start, at, int(size), kind)
}

// cellWithPayload completes a cell whose payload of size bytes begins at at.
func (h header) cellWithPayload(data []byte, start, at, size int, kind byte) (pageCell, bool) {
	localEnd := at + h.localSize(size, kind)
	c := pageCell{start: start, end: localEnd, size: size}
	if localEnd-at < size {
		c.end += pointerSize
	}
	if c.end > len(data) {
		return pageCell{}, false
	}
	c.local = data[at:localEnd]
	if c.end > localEnd {
		c.overflow = be32(data[localEnd:])
	}
	return c, true
}

// localSize is how much of a payload stays in its b-tree page (section 1.6 of
// the format).
func (h header) localSize(size int, kind byte) int {
	most := h.usable - 35
	if kind != tableLeaf {
		most = (h.usable-12)*64/255 - 23
	}
	if size <= most {
		return size
	}
	least := (h.usable-12)*32/255 - 23
	if fitted := least + (size-least)%(h.usable-pointerSize); fitted <= most {
		return fitted
	}
	return least
}

// varint returns the integer at b[at:] and the offset after it.
func varint(b []byte, at int) (value uint64, next int, ok bool) {
	for i := at; i < len(b); i++ {
		if i-at == 8 {
			return value<<8 | uint64(b[i]), i + 1, true
		}
		value = value<<7 | uint64(b[i]&0x7f)
		if b[i] < 0x80 {
			return value, i + 1, true
		}
	}
	return 0, 0, false
}
