package sqlite

import (
	"slices"
	"unicode/utf8"
)

const (
	// freeblockHeaderSize bytes of a deleted cell are overwritten, with the next
	// freeblock's offset and this one's size.
	freeblockHeaderSize = 4
	// maxCarvedHeaderSize bounds the work spent at each offset of unused space.
	maxCarvedHeaderSize = 64
	workPerByte         = 32
	maxOneByteVarint    = 127
	maxOneByteText      = (maxOneByteVarint - 13) / 2
)

// readUnused delivers what lies between the cells of p. Going by the cells
// rather than by the freeblock list leaves out nothing if that list is damaged.
func (r *reader) readUnused(p treePage, t *table) {
	start := p.gapStart
	for _, c := range p.cells {
		r.emitResidue(r.carve(p, start, c.start, t), t.name)
		start = c.end
	}
	r.emitResidue(r.carve(p, start, len(p.data), t), t.name)
}

// carve delivers the deleted rows between start and end and the residue before
// each, and returns the bytes after the last.
func (r *reader) carve(p treePage, start, end int, t *table) []byte {
	if isZero(p.data[start:end]) {
		return p.data[start:end]
	}
	c := carver{header: r.header, data: p.data[:end], kind: tableLeaf, columns: len(t.columns), budget: workPerByte * (end - start)}
	if p.kind == indexLeaf || p.kind == indexInterior {
		c.kind = indexLeaf
	}
	for at := start; at+freeblockHeaderSize < end && c.budget > 0 && r.err == nil; at++ {
		found, ok := c.rowAt(at)
		if !ok {
			continue
		}
		names := t
		if len(found.fields) != len(t.columns) {
			names = &table{name: t.name}
		}
		r.readRow(found.pageCell, found.fields, p.slot, names, true)
		// A wrong guess could cut a token, so its bytes stay in the residue too.
		if found.certain(r.encoding) {
			r.emitResidue(p.data[start:at], t.name)
			start = found.end
		}
		at = found.end - 1
	}
	return p.data[start:end]
}

// A carver recognises deleted cells in one stretch of unused space.
type carver struct {
	header
	data    []byte // the page, up to the end of the stretch
	kind    byte
	columns int // 0 if unknown
	budget  int // fields and bytes that may still be checked; when spent, the rest is residue
	fields  [maxCarvedHeaderSize + 1]field
}

type carvedRow struct {
	pageCell
	fields  []field
	guessed bool // the schema does not confirm the layout, or a size was inferred
}

// localText returns as much of a TEXT field as is in the page.
func (w carvedRow) localText(f field) []byte {
	if !f.isText() || f.offset >= len(w.local) {
		return nil
	}
	return w.local[f.offset:min(f.end(), len(w.local))]
}

// certain reports whether w is beyond doubt. A BLOB gives nothing to check.
func (w carvedRow) certain(e encoding) bool {
	return !w.guessed && !slices.ContainsFunc(w.fields, func(f field) bool {
		return f.hasBytes() && !f.isText() || e.mayHide(w.localText(f))
	})
}

func (c *carver) rowAt(at int) (carvedRow, bool) {
	if w, ok := c.intactAt(at); ok && c.plausible(w) {
		return w, true
	}
	blockEnd, ok := c.freeblockAt(at)
	if !ok || c.kind != tableLeaf {
		return carvedRow{}, false
	}
	if w, ok := c.withHeader(at, blockEnd); ok {
		return w, true
	}
	return c.withTypes(at, blockEnd)
}

// intactAt finds a cell that was moved away, or freed into an earlier freeblock.
func (c *carver) intactAt(at int) (carvedRow, bool) {
	if c.data[at] == 0 {
		return carvedRow{}, false
	}
	cell, ok := c.parseCell(c.data, at, c.kind)
	if !ok {
		return carvedRow{}, false
	}
	fields, size, ok := parseRecordHeader(c.fields[:0], cell.local, maxCarvedHeaderSize)
	// Plain text can add up by chance, but has no control bytes.
	return carvedRow{pageCell: cell, fields: fields}, ok && size == cell.size && hasControlByte(cell.local[:fields[0].offset])
}

// freeblockAt returns the end of the freeblock whose header seems to be at at.
func (c *carver) freeblockAt(at int) (end int, ok bool) {
	// In a large page, any four letters would pass for an offset and a size.
	if at+freeblockHeaderSize > len(c.data) || c.isText(c.data[at:at+freeblockHeaderSize]) {
		return 0, false
	}
	next, size := be16(c.data[at:]), be16(c.data[at+2:])
	end = at + size
	return end, size >= freeblockHeaderSize && end <= c.usable && (next == 0 || next >= end && next < c.usable)
}

func (c *carver) isText(b []byte) bool {
	twoLetters := func(x, y, zeros byte) bool { return x >= ' ' && y >= ' ' && zeros == 0 }
	return !hasControlByte(b) || c.encoding.wide() && (twoLetters(b[0], b[2], b[1]|b[3]) || twoLetters(b[1], b[3], b[0]|b[2]))
}

// withHeader finds a freed cell that lost no more than its size and its rowid.
func (c *carver) withHeader(at, blockEnd int) (carvedRow, bool) {
	const maxPrefixSize = 3 + 9
	for start := at + freeblockHeaderSize; start <= at+maxPrefixSize && start < len(c.data); start++ {
		if fields, size, ok := parseRecordHeader(c.fields[:0], c.data[start:], maxCarvedHeaderSize); ok {
			if w, ok := c.fit(at, start, size, fields, blockEnd); ok {
				return w, true
			}
		}
		if start > at+freeblockHeaderSize && c.data[start-1] < 0x80 {
			break // the rowid cannot go on
		}
	}
	return carvedRow{}, false
}

// withTypes finds a freed cell that also lost its header's size, and perhaps its
// first serial type, by trying ever more of the types that follow.
func (c *carver) withTypes(at, blockEnd int) (carvedRow, bool) {
	const sizeLost, typeLost = freeblockHeaderSize - 1, freeblockHeaderSize - 2 // where the record began
	fields, body := c.fields[:1], 0
	for next := at + freeblockHeaderSize; next-at < maxCarvedHeaderSize && (c.columns == 0 || len(fields) <= c.columns); {
		f, after, ok := parseField(c.data, next)
		if !ok || f.size > maxPayloadSize-maxCarvedHeaderSize*2-body {
			break
		}
		fields, body, next = append(fields, f), body+f.size, after
		end := next + body
		// Only a short row has a prefix small enough to lose a type.
		for size := 0; len(fields) == c.columns && size <= maxOneByteText && end+size-at-typeLost <= maxOneByteVarint; size++ {
			// A first column of no size is the NULL that stands for the rowid.
			if fields[0] = (field{}); size > 0 {
				fields[0] = field{serialType: textType(size), size: size}
			}
			if w, ok := c.layOut(at, at+typeLost, next, end+size, fields, blockEnd); ok {
				w.guessed = size > 0
				return w, true
			}
		}
		if w, ok := c.layOut(at, at+sizeLost, next, end, fields[1:], blockEnd); ok {
			return w, true
		}
	}
	return carvedRow{}, false
}

// layOut is fit for a record from start to end whose fields lack their offsets.
func (c *carver) layOut(at, start, body, end int, fields []field, blockEnd int) (carvedRow, bool) {
	offset := body - start
	for i := range fields {
		fields[i].offset = offset
		offset += fields[i].size
	}
	return c.fit(at, start, end-start, fields, blockEnd)
}

// fit accepts a freed cell that ends with its freeblock, or where another
// begins that was merged into the block.
func (c *carver) fit(at, start, size int, fields []field, blockEnd int) (carvedRow, bool) {
	c.budget -= len(fields)
	cell, ok := c.cellWithPayload(c.data, at, start, size, c.kind)
	if !ok || cell.end > blockEnd || fields[0].offset > len(cell.local) || cell.end < blockEnd && !c.startsCell(cell.end) {
		return carvedRow{}, false
	}
	w := carvedRow{pageCell: cell, fields: fields, guessed: len(fields) != c.columns}
	// A guess must not take overflow pages, which would then be no residue.
	return w, (!w.guessed || len(w.local) == size) && c.plausible(w)
}

func (c *carver) startsCell(at int) bool {
	if _, ok := c.freeblockAt(at); ok {
		return true
	}
	cell, ok := c.parseCell(c.data, at, c.kind)
	if !ok {
		return false
	}
	var fields [maxCarvedHeaderSize]field
	_, size, ok := parseRecordHeader(fields[:0], cell.local, maxCarvedHeaderSize)
	return ok && size == cell.size
}

// plausible reports whether w has TEXT and all of it reads as text, which it
// does not if the match is chance or the row is partly overwritten.
func (c *carver) plausible(w carvedRow) bool {
	if !slices.ContainsFunc(w.fields, func(f field) bool { return f.isText() && f.size > 0 }) {
		return false
	}
	var converted []byte
	for _, f := range w.fields {
		stored := w.localText(f)
		if len(stored) == 0 {
			continue
		}
		if c.budget <= 0 {
			return false
		}
		c.budget -= len(stored)
		text := c.encoding.toUTF8(stored, &converted)
		if hasControlByte(text) || len(stored) == f.size && !utf8.Valid(text) || c.encoding.wide() && f.size%2 != 0 {
			return false
		}
	}
	return true
}
