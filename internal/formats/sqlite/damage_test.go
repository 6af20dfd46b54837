package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// meteredFile counts the bytes read, and fails once there have been too many.
type meteredFile struct {
	data []byte
	left int
}

var errReadTooMuch = errors.New("read too much")

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(m.data).ReadAt(p, offset)
	if m.left -= n; m.left < 0 {
		return 0, errReadTooMuch
	}
	return n, err
}

func TestTreeThatLoops(t *testing.T) {
	w, token := newWriter(512), mint.GitHub()
	leaf := w.leaf(w.row(1, "k", token))
	w.items(w.interior(leaf+1, 1, leaf, leaf, leaf+1, 0, 1<<31))
	readDatabase(t, w.bytes()).wantOnly(t, token, item("k"))
}

func TestOverflowChainThatLoops(t *testing.T) {
	value := mint.Opaque(1200)
	w := oneRow(value)
	binary.BigEndian.PutUint32(w.page(2), 2)
	binary.BigEndian.PutUint32(w.page(3), 3)
	got := readDatabase(t, w.bytes())
	got.wantResidue(t, value[:600])
	got.wantResidue(t, value[800:])
}

func TestHugeClaimedLength(t *testing.T) {
	w, token := newWriter(512), mint.Opaque(20)
	const size = 39 + 508<<20 // leaves 39 bytes in the page
	cell := slices.Concat(appendVarint(nil, size), []byte{1, 6}, appendVarint(nil, 13+2*(size-6)), []byte(token), make([]byte, 13+4))
	w.items(w.leaf(cell))
	readDatabase(t, w.bytes()).wantResidue(t, token)
}

func TestDamagedPageKeepsItsText(t *testing.T) {
	w, token := newWriter(512), mint.GitHub()
	leaf := w.leaf(w.row(1, "k", token))
	w.items(leaf)
	w.page(leaf)[3] = 0xff
	if got := readDatabase(t, w.bytes()).holding(token); len(got) != 1 || !got[0].Deleted {
		t.Errorf("got %v", got)
	}
}

func TestErrors(t *testing.T) {
	w := oneRow(mint.Opaque(1200))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, file := range [][]byte{w.bytes(), append(w.logHeader(), w.transaction(0, 2, 3, 4)...)} {
		read := func(ctx context.Context, from io.ReaderAt) error {
			if IsLog(file) {
				return ReadLog(ctx, from, int64(len(file)), nil, func(Cell) {})
			}
			return ReadDatabase(ctx, from, int64(len(file)), func(Cell) {})
		}
		if err := read(cancelled, bytes.NewReader(file)); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %v", err)
		}
		for allowed := 0; allowed < len(file); allowed += 100 {
			if err := read(t.Context(), &meteredFile{file, allowed}); !errors.Is(err, errReadTooMuch) {
				t.Errorf("failing after %d bytes: %v", allowed, err)
			}
		}
		noPageSize := slices.Concat(file[:10], make([]byte, 8), file[18:])
		if err := read(t.Context(), bytes.NewReader(noPageSize)); !errors.Is(err, errHeader) {
			t.Errorf("broken header: %v", err)
		}
	}
}

// FuzzRead checks that what is read and what is delivered stay in proportion to
// the input.
func FuzzRead(f *testing.F) {
	for _, wide := range []binary.AppendByteOrder{nil, binary.LittleEndian} {
		w := newWriter(512)
		w.wide = wide
		gone := w.row(2, "gone", "a deleted value")
		leaf := w.leaf(gone, w.row(1, "long", mint.Chars(600, mint.Lower+" ")))
		w.deleteRow(leaf, 0, len(gone))
		w.items(w.interior(leaf))
		w.table("w", "(a, [b], PRIMARY KEY(b)) WITHOUT ROWID", w.tree(indexLeaf, w.entry("b", []byte("a"))))
		w.firstTrunk = w.allocate()
		f.Add(w.bytes(), slices.Concat(w.logHeader(), w.transaction(0, 1, 2, leaf), w.transaction(0, leaf), w.transaction(1, 2)))
	}
	f.Fuzz(func(t *testing.T, db, log []byte) {
		limit := 32 * (len(db) + len(log))
		delivered := 0
		visit := func(c Cell) {
			delivered += len(c.Value)
			if c.Residue && (!c.Deleted || isZero(c.Value)) || len(c.Key) > 200 {
				t.Errorf("bad cell %v", c)
			}
		}
		for _, err := range []error{
			ReadDatabase(t.Context(), &meteredFile{db, limit}, int64(len(db)), visit),
			ReadLog(t.Context(), &meteredFile{log, limit}, int64(len(log)), &meteredFile{db, limit}, visit),
			ReadLog(t.Context(), &meteredFile{log, limit}, int64(len(log)), nil, visit),
		} {
			if err != nil && !errors.Is(err, errHeader) {
				t.Error(err)
			}
		}
		if delivered > limit {
			t.Errorf("%d bytes delivered", delivered)
		}
	})
}
