package sqlite

import (
	"hash/crc32"
	"strings"
)

// A row is a record with its bytes.
type row struct {
	payload
	fields []field
}

func (w row) isWhole(f field) bool { return int64(f.end()) <= w.size }

func (r *reader) readCells(p treePage, t *table, deleted bool) {
	if p.kind == tableInterior {
		return
	}
	var fields []field
	for _, c := range p.cells {
		if r.err != nil {
			return
		}
		var ok bool
		if fields, ok = recordOf(fields[:0], c.local, c.size); ok {
			r.readRow(c, fields, p.slot, t, deleted)
			continue
		}
		// Either the record's header overflows too, or the cell is damaged.
		w := row{payload: r.followOverflow(c, p.slot, deleted)}
		if w.fields, ok = recordOf(nil, r.slice(w.payload, 0, int(min(w.size, maxRecordHeaderSize))), c.size); ok {
			r.emitRow(w, t, deleted)
		} else {
			r.emitRaw(w.payload, 0, Cell{Table: t.name})
		}
	}
}

// recordOf returns the fields of a record, if they add up to its size.
func recordOf(fields []field, head []byte, size int) ([]field, bool) {
	fields, sum, ok := parseRecordHeader(fields, head, maxRecordHeaderSize)
	return fields, ok && sum == size
}

// readRow delivers the values of a cell whose fields are known.
func (r *reader) readRow(c pageCell, fields []field, from slot, t *table, deleted bool) {
	first, spills := r.resolve(c.overflow, from)
	if !spills {
		r.emitRow(row{payload{local: c.local, size: int64(len(c.local))}, fields}, t, deleted)
		return
	}
	spilled := 0
	for fields[spilled].end() <= len(c.local) {
		spilled++
	}
	fingerprint := crc32.ChecksumIEEE(c.local[fields[spilled].offset:]) | 1
	if deleted && r.state(first).fingerprint == fingerprint {
		// A stale copy of a cell: what overflows has been delivered whole already.
		r.emitRow(row{payload{local: c.local, size: int64(len(c.local))}, fields[:spilled]}, t, deleted)
		return
	}
	p := r.followOverflow(c, from, deleted)
	if len(p.pages) > 0 {
		r.mark(first).fingerprint = fingerprint
	}
	r.emitRow(row{p, fields}, t, deleted)
}

func (r *reader) emitRow(w row, t *table, deleted bool) {
	if r.schema.learning {
		r.learnTable(w)
	}
	keyIndex, key := r.keyOf(w, t)
	for i, f := range w.fields {
		if !f.hasBytes() {
			continue
		}
		cell := Cell{Table: t.name, Column: t.column(i), Deleted: deleted}
		if i != keyIndex {
			cell.Key = key
		}
		if !w.isWhole(f) {
			r.emitRaw(w.payload, int64(f.offset), cell)
			return
		}
		r.emitValue(w.payload, f, cell)
	}
}

// keyOf returns the field that names the row's other values, and its text.
func (r *reader) keyOf(w row, t *table) (index int, key string) {
	first, named, texts := -1, -1, 0
	for i, f := range w.fields {
		if !f.isText() {
			continue
		}
		if texts++; first < 0 {
			first = i
		}
		if name := t.column(i); strings.EqualFold(name, "key") || named < 0 && strings.EqualFold(name, "name") {
			named = i
		}
	}
	if index = first; texts > 2 && named >= 0 {
		index = named
	}
	if index < 0 {
		return index, ""
	}
	return index, asName(r.text(w, index, 2*maxNameSize))
}

// text returns a TEXT field that is stored in at most limit bytes, or "".
func (r *reader) text(w row, index, limit int) string {
	f := w.fields[index]
	if !f.isText() || f.size > limit || !w.isWhole(f) {
		return ""
	}
	return string(r.encoding.toUTF8(r.slice(w.payload, int64(f.offset), f.size), &r.converted))
}
