package sqlite

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// rereadsPerFrame lets versions of a row share overflow pages while the total
// work stays linear.
const rereadsPerFrame = 4

// ReadLog is ReadDatabase for a write-ahead log. Rows outside the last
// committed frame of their page are Deleted. db may be nil; it supplies names,
// the text encoding, and the overflow pages that the log lacks.
func ReadLog(ctx context.Context, wal io.ReaderAt, size int64, db io.ReaderAt, visit func(Cell)) error {
	wal = io.NewSectionReader(wal, 0, max(size, 0))
	r := newReader(ctx, visit)
	head := r.readAt(wal, 0, make([]byte, logHeaderSize))
	if r.err != nil {
		return r.err
	}
	if len(head) < logHeaderSize || !IsLog(head) || !validPageSize(int(be32(head[8:]))) {
		return errHeader
	}
	l := &writeAheadLog{file: wal, db: db, pageSize: int(be32(head[8:]))}
	r.store = l
	l.index(r, binary.BigEndian.Uint64(head[16:]))
	r.header = l.databaseHeader(r)

	r.nameFrames(l)
	r.rereads = rereadsPerFrame * len(l.frames)
	r.readFrames(l, true)
	r.readFrames(l, false)
	r.readUnusedInFrames()
	r.readLeftovers()
	r.readReserved()
	r.emitResidue(r.readAt(wal, l.frameOffset(l.count()), make([]byte, frameHeaderSize+l.pageSize)), "")
	return cmp.Or(r.err, r.schema.cut)
}

type frame struct {
	page uint32
	// horizon is the last frame whose pages this one's pointers can mean.
	horizon uint32
	// runStart is the first frame with the same salt. A restarted log overwrites
	// its beginning, so earlier runs in the file are later in time.
	runStart uint32
	live     bool
}

// writeAheadLog is a store whose slots are the frames and then the pages of db.
type writeAheadLog struct {
	file, db io.ReaderAt
	pageSize int
	frames   []frame
	byPage   []uint32 // frame numbers, sorted by page and then by position
	// committed counts the frames that belong to the database's present state.
	committed uint32
}

func (l *writeAheadLog) count() slot { return slot(len(l.frames)) }

func (l *writeAheadLog) frameOffset(s slot) int64 {
	return logHeaderSize + int64(s)*int64(frameHeaderSize+l.pageSize)
}

// index reads the frames' headers. Checksums are ignored: a torn frame holds
// text as well.
func (l *writeAheadLog) index(r *reader, currentSalt uint64) {
	var runStart, open uint32 // open is the first frame of the unfinished transaction
	salt, current := currentSalt, true
	buf := make([]byte, frameHeaderSize+l.pageSize)
	closeTransaction := func() {
		for end := uint32(len(l.frames)); open < end; open++ {
			l.frames[open].horizon = end - 1
		}
	}
	for n := uint32(0); n < math.MaxUint32 && len(r.readAt(l.file, l.frameOffset(slot(n)), buf)) == len(buf); n++ {
		if s := binary.BigEndian.Uint64(buf[8:]); s != salt {
			closeTransaction()
			salt, runStart, current = s, n, false
		}
		l.frames = append(l.frames, frame{page: be32(buf), runStart: runStart})
		l.byPage = append(l.byPage, n)
		if isCommit := be32(buf[4:]) != 0; isCommit {
			closeTransaction()
			if current {
				l.committed = n + 1
			}
		}
	}
	closeTransaction()
	slices.SortFunc(l.byPage, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(l.frames[a].page, l.frames[b].page), cmp.Compare(a, b))
	})
	for i, n := range l.byPage {
		superseded := i+1 < len(l.byPage) && l.byPage[i+1] < l.committed && l.frames[l.byPage[i+1]].page == l.frames[n].page
		if n < l.committed && !superseded {
			l.frames[n].live, l.frames[n].horizon = true, l.committed-1
		}
	}
}

// databaseHeader finds page 1, and drops a db that cannot be this log's.
func (l *writeAheadLog) databaseHeader(r *reader) header {
	found := header{pageSize: l.pageSize, usable: l.pageSize}
	buf := make([]byte, databaseHeaderSize)
	if l.db != nil {
		if h, ok := parseHeader(r.readAt(l.db, 0, buf)); ok && h.pageSize == l.pageSize {
			found = h
		} else {
			l.db = nil
		}
	}
	if s, ok := l.resolve(1, l.count()); ok && r.read(s, 0, buf) {
		if h, ok := parseHeader(buf); ok && h.pageSize == l.pageSize {
			found = h
		}
	}
	return found
}

func (l *writeAheadLog) locate(s slot) (io.ReaderAt, int64) {
	if s < l.count() {
		return l.file, l.frameOffset(s) + frameHeaderSize
	}
	return l.db, int64(s-l.count()) * int64(l.pageSize)
}

// resolve picks the page as it was when from's transaction ended: the nearest
// frame up to there, else the database's copy, else the nearest other frame.
// From a page of the database, it picks the present state.
func (l *writeAheadLog) resolve(page uint32, from slot) (slot, bool) {
	if page == 0 {
		return 0, false
	}
	start, end := uint32(0), l.committed
	if from < l.count() {
		start, end = l.frames[from].runStart, l.frames[from].horizon+1
	}
	i, _ := slices.BinarySearchFunc(l.byPage, end, func(n, end uint32) int {
		return cmp.Or(cmp.Compare(l.frames[n].page, page), cmp.Compare(n, end))
	})
	holds := func(i int) bool { return i >= 0 && i < len(l.byPage) && l.frames[l.byPage[i]].page == page }
	switch {
	case holds(i-1) && l.byPage[i-1] >= start:
		return slot(l.byPage[i-1]), true
	case l.db != nil:
		return l.count() + slot(page) - 1, true
	case holds(i):
		return slot(l.byPage[i]), true
	case holds(i - 1):
		return slot(l.byPage[i-1]), true
	}
	return 0, false
}

// nameFrames walks the present trees in silence, to learn each live frame's table.
func (r *reader) nameFrames(l *writeAheadLog) {
	visit := r.visit
	r.visit = func(Cell) {}
	r.walkSchema(l.count(), func(p treePage, table uint32) bool {
		if table == schemaTable {
			r.readCells(p, r.schema.tables[table], false)
		}
		// Leaves are all at one depth, so the rest need not be read to be named.
		return table == schemaTable || !p.isLeaf()
	})
	r.visit = visit
	for _, chunk := range r.states {
		for i := range chunk {
			chunk[i] = slotState{table: chunk[i].table}
		}
	}
}

// readFrames reads the b-tree pages among the live frames, or among the others.
func (r *reader) readFrames(l *writeAheadLog, live bool) {
	buf := r.newPage()
	for s := range r.slots() {
		if l.frames[s].live == live && !r.state(s).taken {
			if p, ok := r.readTreePage(s, buf); ok {
				r.mark(s).taken, r.mark(s).inTree = true, true
				r.readCells(p, r.schema.tables[r.state(s).table], !live)
			}
		}
	}
}

func (r *reader) readUnusedInFrames() {
	buf := r.newPage()
	for s := range r.slots() {
		if state := r.state(s); state.inTree {
			if p, ok := r.readTreePage(s, buf); ok {
				r.readUnused(p, r.schema.tables[state.table])
			}
		}
	}
}
