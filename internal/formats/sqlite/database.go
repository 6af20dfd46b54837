package sqlite

import (
	"cmp"
	"context"
	"io"
	"math"
)

// ReadDatabase passes every value and all unused space of a database to visit,
// live rows first. Damaged pages become residue. It fails only on an I/O error,
// when ctx ends, or when the header does not say where pages are; the caller
// should then scan the raw bytes.
func ReadDatabase(ctx context.Context, file io.ReaderAt, size int64, visit func(Cell)) error {
	file = io.NewSectionReader(file, 0, max(size, 0))
	r := newReader(ctx, visit)
	h, ok := parseHeader(r.readAt(file, 0, make([]byte, databaseHeaderSize)))
	if r.err != nil {
		return r.err
	}
	count := size / int64(max(h.pageSize, 1))
	if !ok || count > math.MaxUint32 {
		return errHeader
	}
	pages := database{file: file, pageSize: int64(h.pageSize), pages: slot(count)}
	r.header, r.store = h, pages

	// Live values take their overflow pages before any stale pointer can.
	r.readLiveRows()
	r.markTrunks()
	r.readDeletedRows()
	r.readLeftovers()
	r.readReserved()
	r.emitResidue(r.readAt(file, count*pages.pageSize, make([]byte, h.pageSize)), "")
	return cmp.Or(r.err, r.schema.cut)
}

// database is the store of a main file, in which page n is slot n-1.
type database struct {
	file     io.ReaderAt
	pageSize int64
	pages    slot
}

func (d database) count() slot { return d.pages }

func (d database) locate(s slot) (io.ReaderAt, int64) { return d.file, int64(s) * d.pageSize }

func (d database) resolve(page uint32, _ slot) (slot, bool) {
	return slot(page) - 1, page != 0 && slot(page) <= d.pages
}

func (r *reader) readLiveRows() {
	r.walkSchema(0, func(p treePage, table uint32) bool {
		r.mark(p.slot).taken = true
		r.readCells(p, r.schema.tables[table], false)
		return true
	})
}

// markTrunks finds the freelist's trunks, whose first bytes are not content.
// Its leaves need no marking: every page outside the trees counts as freed.
func (r *reader) markTrunks() {
	var next [4]byte
	for page := r.firstTrunk; ; page = be32(next[:]) {
		s, ok := r.resolve(page, 0)
		if !ok || r.state(s).taken || r.state(s).trunk || !r.read(s, 0, next[:]) {
			return
		}
		r.mark(s).trunk = true
	}
}

// readDeletedRows reads the unused space of live pages, and freed pages that
// still parse.
func (r *reader) readDeletedRows() {
	buf := r.newPage()
	for s := range r.slots() {
		state := r.state(s)
		if state.taken && !state.inTree {
			continue
		}
		p, ok := r.readTreePage(s, buf)
		if !ok {
			continue
		}
		t := r.schema.tables[state.table]
		if !state.inTree {
			r.mark(s).taken = true
			r.readCells(p, t, true)
		}
		r.readUnused(p, t)
	}
}
