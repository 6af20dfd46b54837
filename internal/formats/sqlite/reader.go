package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
)

// A slot numbers a stored copy of a page, from 0. A database has one for each
// page; a log may have many.
type slot int64

// A store knows where the copies of pages are.
type store interface {
	// count is how many slots the file being read has. Any beyond are another file's.
	count() slot
	// locate returns the file and offset of a slot.
	locate(s slot) (io.ReaderAt, int64)
	// resolve returns the copy of a page that a pointer found in from means.
	resolve(page uint32, from slot) (slot, bool)
}

// slotState is all that is remembered of a slot.
type slotState struct {
	// fingerprint identifies the value whose overflow chain starts here, so that
	// stale copies of its cell do not deliver it again in part.
	fingerprint uint32
	table       uint32 // index into schema.tables
	taken       bool   // its content is accounted for
	root        bool   // the schema points here
	walked      bool   // a tree points here
	inTree      bool   // read as a b-tree page, whose unused space is read later
	trunk       bool   // a freelist trunk
	continues   bool   // a leftover page points here
}

const statesPerChunk = 256

// A reader holds what reading a database and reading a log have in common.
type reader struct {
	header
	store
	ctx    context.Context
	visit  func(Cell)
	err    error // once set, every read fails, which ends every loop
	schema schema
	// states grows by chunks, since a claimed page count must not size anything.
	states map[slot]*[statesPerChunk]slotState
	// rereads is how many more times a taken page may serve in another chain.
	rereads int

	value, converted []byte
}

func newReader(ctx context.Context, visit func(Cell)) *reader {
	return &reader{
		ctx: ctx, visit: visit,
		schema: newSchema(),
		states: map[slot]*[statesPerChunk]slotState{},
	}
}

// state returns a copy of what is known of s, and allocates nothing.
func (r *reader) state(s slot) slotState {
	if chunk := r.states[s/statesPerChunk]; chunk != nil {
		return chunk[s%statesPerChunk]
	}
	return slotState{}
}

// mark returns the state of s for changing.
func (r *reader) mark(s slot) *slotState {
	chunk := r.states[s/statesPerChunk]
	if chunk == nil {
		chunk = new([statesPerChunk]slotState)
		r.states[s/statesPerChunk] = chunk
	}
	return &chunk[s%statesPerChunk]
}

// readAt returns the part of buf that the file could fill.
func (r *reader) readAt(file io.ReaderAt, offset int64, buf []byte) []byte {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil {
		return nil
	}
	n, err := file.ReadAt(buf, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = fmt.Errorf("sqlite: %w", err)
		return nil
	}
	return buf[:n]
}

// read reports whether it could fill buf from offset within s.
func (r *reader) read(s slot, offset int, buf []byte) bool {
	file, start := r.locate(s)
	return len(r.readAt(file, start+int64(offset), buf)) == len(buf)
}

// newPage returns a buffer for the usable part of a page.
func (r *reader) newPage() []byte { return make([]byte, r.usable) }

// slots yields the file's slots, and stops at an error.
func (r *reader) slots() iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for s := range r.count() {
			if r.err != nil || !yield(s) {
				return
			}
		}
	}
}
