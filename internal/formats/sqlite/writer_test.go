package sqlite

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// A writer builds small databases. It shares no code with the reader, so that
// they cannot share a mistake.
type writer struct {
	pageSize, reserved int
	wide               binary.AppendByteOrder // nil for UTF-8
	pages              [][]byte
	schemaCells        [][]byte
	firstTrunk         uint32
}

func newWriter(pageSize int) *writer {
	w := &writer{pageSize: pageSize}
	w.allocate()
	return w
}

func (w *writer) usable() int          { return w.pageSize - w.reserved }
func (w *writer) page(n uint32) []byte { return w.pages[n-1] }

func (w *writer) allocate() uint32 {
	w.pages = append(w.pages, make([]byte, w.pageSize))
	return uint32(len(w.pages))
}

func appendVarint(b []byte, n int) []byte {
	digits := []byte{byte(n & 0x7f)}
	for n >>= 7; n > 0; n >>= 7 {
		digits = slices.Insert(digits, 0, byte(n)|0x80)
	}
	return append(b, digits...)
}

func (w *writer) encode(s string) []byte {
	if w.wide == nil {
		return []byte(s)
	}
	var b []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		b = w.wide.AppendUint16(b, unit)
	}
	return b
}

// record encodes strings, byte slices, uint32s and nils.
func (w *writer) record(values ...any) []byte {
	var types, body []byte
	for _, value := range values {
		switch v := value.(type) {
		case string:
			text := w.encode(v)
			types, body = appendVarint(types, 13+2*len(text)), append(body, text...)
		case []byte:
			types, body = appendVarint(types, 12+2*len(v)), append(body, v...)
		case uint32:
			types, body = append(types, 4), binary.BigEndian.AppendUint32(body, v)
		default:
			types = append(types, 0)
		}
	}
	size := len(types) + 1
	if size > 127 {
		size++
	}
	return slices.Concat(appendVarint(nil, size), types, body)
}

// row returns a table leaf's cell, and writes its overflow pages.
func (w *writer) row(rowid int, values ...any) []byte {
	record := w.record(values...)
	return w.spill(appendVarint(appendVarint(nil, len(record)), rowid), record, w.usable()-35)
}

// entry is row for an index leaf.
func (w *writer) entry(values ...any) []byte {
	record := w.record(values...)
	return w.spill(appendVarint(nil, len(record)), record, (w.usable()-12)*64/255-23)
}

func (w *writer) spill(cell, record []byte, maxLocal int) []byte {
	if len(record) <= maxLocal {
		return append(cell, record...)
	}
	minLocal := (w.usable()-12)*32/255 - 23
	local := minLocal + (len(record)-minLocal)%(w.usable()-4)
	if local > maxLocal {
		local = minLocal
	}
	cell = append(append(cell, record[:local]...), 0, 0, 0, 0)
	pointer := cell[len(cell)-4:]
	for chunk := range slices.Chunk(record[local:], w.usable()-4) {
		n := w.allocate()
		binary.BigEndian.PutUint32(pointer, n)
		pointer = w.page(n)
		copy(pointer[4:], chunk)
	}
	return cell
}

func (w *writer) fill(n uint32, kind byte, cells [][]byte) {
	page, at, top := w.page(n), 0, w.usable()
	if n == 1 {
		at = 100
	}
	pointers := at + 8
	if kind == tableInterior {
		pointers += 4
	}
	for i, cell := range cells {
		top -= len(cell)
		copy(page[top:], cell)
		binary.BigEndian.PutUint16(page[pointers+2*i:], uint16(top))
	}
	page[at] = kind
	binary.BigEndian.PutUint16(page[at+3:], uint16(len(cells)))
	binary.BigEndian.PutUint16(page[at+5:], uint16(top))
}

func (w *writer) tree(kind byte, cells ...[]byte) uint32 {
	n := w.allocate()
	w.fill(n, kind, cells)
	return n
}

func (w *writer) leaf(cells ...[]byte) uint32 { return w.tree(tableLeaf, cells...) }

func (w *writer) interior(rightmost uint32, children ...uint32) uint32 {
	var cells [][]byte
	for _, child := range children {
		cells = append(cells, append(binary.BigEndian.AppendUint32(nil, child), 1))
	}
	n := w.tree(tableInterior, cells...)
	binary.BigEndian.PutUint32(w.page(n)[8:], rightmost)
	return n
}

// deleteRow turns a leaf's cell of the given size into a freeblock.
func (w *writer) deleteRow(n uint32, index, size int) {
	page := w.page(n)
	pointer := page[8+2*index:]
	binary.BigEndian.PutUint32(page[binary.BigEndian.Uint16(pointer):], uint32(size))
	count := int(binary.BigEndian.Uint16(page[3:])) - 1
	copy(pointer[:2*(count-index)], pointer[2:])
	binary.BigEndian.PutUint16(page[3:], uint16(count))
}

func (w *writer) table(name, definition string, root uint32) {
	w.schemaCells = append(w.schemaCells, w.row(len(w.schemaCells)+1, "table", name, name, root, "CREATE TABLE "+name+definition))
}

func (w *writer) items(root uint32) { w.table("items", "(key, value)", root) }

func (w *writer) bytes() []byte {
	w.fill(1, tableLeaf, w.schemaCells)
	head := w.page(1)
	copy(head, "SQLite format 3\x00")
	binary.BigEndian.PutUint16(head[16:], uint16(w.pageSize|w.pageSize>>16))
	head[20] = byte(w.reserved)
	binary.BigEndian.PutUint32(head[32:], w.firstTrunk)
	head[59] = map[binary.AppendByteOrder]byte{nil: 1, binary.LittleEndian: 2, binary.BigEndian: 3}[w.wide]
	return slices.Concat(w.pages...)
}

func (w *writer) logHeader() []byte {
	log := make([]byte, 32)
	binary.BigEndian.PutUint32(log, 0x377f0682)
	binary.BigEndian.PutUint32(log[8:], uint32(w.pageSize))
	return log
}

// transaction returns frames for the pages as they are now, the last a commit.
func (w *writer) transaction(salt byte, pages ...uint32) []byte {
	var log []byte
	for i, n := range pages {
		var head [24]byte
		binary.BigEndian.PutUint32(head[:], n)
		if i == len(pages)-1 {
			binary.BigEndian.PutUint32(head[4:], uint32(len(w.pages)))
		}
		head[8] = salt
		log = slices.Concat(log, head[:], w.page(n))
	}
	return log
}
