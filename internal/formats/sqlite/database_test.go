package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestLiveValuesAreWholeAndGivenOnce(t *testing.T) {
	for pageSize := 512; pageSize <= 65536; pageSize *= 2 {
		for _, reserved := range []int{0, 32} {
			for _, wide := range []binary.AppendByteOrder{nil, binary.LittleEndian, binary.BigEndian} {
				t.Run(fmt.Sprint(pageSize, reserved, wide), func(t *testing.T) {
					w := newWriter(pageSize)
					w.reserved, w.wide = reserved, wide
					short, long, blob := mint.GitHub()+"é🔑", mint.Opaque(3*pageSize), mint.Bytes(50)
					w.items(w.interior(w.leaf(w.row(1, "short", short), w.row(2, "blob", blob)), w.leaf(w.row(3, "long", long))))
					got := readDatabase(t, w.bytes())
					got.wantOnly(t, short, item("short"))
					got.wantOnly(t, long, item("long"))
					got.wantOnly(t, string(blob), item("blob"))
					if i := slices.IndexFunc(got, func(c Cell) bool { return c.Deleted }); i >= 0 {
						t.Errorf("a clean database gave %v", got[i])
					}
				})
			}
		}
	}
}

func TestEveryLengthAroundTheOverflowLimits(t *testing.T) {
	for n := 16; n < 1600; n++ {
		w := newWriter(512)
		inTable, inIndex := mint.Opaque(n), mint.Opaque(n)
		w.items(w.leaf(w.row(1, "k", inTable)))
		w.table("w", "(v, k PRIMARY KEY) WITHOUT ROWID", w.tree(indexLeaf, w.entry("k", inIndex)))
		got := readDatabase(t, w.bytes())
		got.wantOnly(t, inTable, item("k"))
		got.wantOnly(t, inIndex, Cell{Table: "w", Column: "v", Key: "k"})
	}
}

func TestRecordHeaderThatOverflows(t *testing.T) {
	w, token := newWriter(512), mint.GitHub()
	w.items(w.leaf(w.row(1, append([]any{"k", token}, make([]any, 900)...)...)))
	readDatabase(t, w.bytes()).wantOnly(t, token, item("k"))
}

func TestADefinitionThatIsTooLongIsToldAfterAllCells(t *testing.T) {
	w, token := newWriter(4096), mint.GitHub()
	w.table("t", "(token"+strings.Repeat(" ", limits.TableDefinition)+")", w.leaf(w.row(1, token)))
	file, seen := w.bytes(), false
	err := ReadDatabase(t.Context(), bytes.NewReader(file), int64(len(file)), func(c Cell) { seen = seen || string(c.Value) == token })
	if !errors.Is(err, ErrLargeSchema) || !seen {
		t.Errorf("got %v, and the cell: %t", err, seen)
	}
}

func TestKey(t *testing.T) {
	token := mint.GitHub()
	for name, c := range map[string]struct {
		columns, key string
		values       []any
	}{
		"first text":  {"(id, a, v)", "one", []any{uint32(1), "one", token}},
		"itself":      {"(v, name)", "", []any{token, "two"}},
		"called name": {"(a, v, Name)", "two", []any{"one", token, "two"}},
		"called key":  {"(name, v, key)", "two", []any{"one", token, "two"}},
		"too long":    {"(a, v)", "", []any{strings.Repeat("k", 201), token}},
		"unprintable": {"(a, v)", "", []any{"\x1b[2J", token}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriter(512)
			w.table("t", c.columns, w.leaf(w.row(1, c.values...)))
			readDatabase(t, w.bytes()).wantOnly(t, token, Cell{Table: "t", Column: "v", Key: c.key})
		})
	}
}

func TestHugeValueComesInOverlappingPieces(t *testing.T) {
	w, value := newWriter(65536), mint.Bytes(17<<20)
	w.items(w.leaf(w.row(1, "k", value)))
	got := readDatabase(t, w.bytes())
	if !got.has(string(value[:16<<20]), item("k")) || !got.has(string(value[16<<20-64<<10:]), item("k")) {
		t.Errorf("got %v", got)
	}
}

func TestDeletedRowInFreeblock(t *testing.T) {
	for name, c := range map[string]struct{ rowid, size int }{
		"first type lost":  {1, 40},
		"header size lost": {1, 200},
		"header whole":     {300, 200},
		"long rowid":       {1 << 30, 200},
		"overflowing":      {1, 3300},
	} {
		t.Run(name, func(t *testing.T) {
			w, value, live := newWriter(1024), mint.Opaque(c.size), mint.GitHub()
			cell := w.row(c.rowid, "gone", value)
			leaf := w.leaf(cell, w.row(2, "live", live))
			w.deleteRow(leaf, 0, len(cell))
			w.items(leaf)
			got := readDatabase(t, w.bytes())
			got.want(t, value, deletedItem("gone"))
			got.wantOnly(t, live, item("live"))
		})
	}
}

func TestFreedLeafGivesDeletedRows(t *testing.T) {
	w, value := newWriter(512), mint.Opaque(2000)
	w.leaf(w.row(1, "k", value))
	readDatabase(t, w.bytes()).wantOnly(t, value, Cell{Key: "k", Deleted: true})
}

func TestStaleCopyOfLiveRowGivesNoPiece(t *testing.T) {
	w, value := newWriter(512), mint.Opaque(2000)
	cell := w.row(1, "k", value)
	w.leaf(cell)
	w.items(w.leaf(cell))
	readDatabase(t, w.bytes()).wantOnly(t, value, item("k"))
}

func TestFreedOverflowPagesAreJoined(t *testing.T) {
	for _, trunk := range []bool{false, true} {
		w, value := newWriter(512), mint.Opaque(3000)
		w.row(1, value)
		if trunk {
			w.firstTrunk = 2
			copy(w.page(2), []byte{0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 3})
		}
		readDatabase(t, w.bytes()).wantResidue(t, value[500:])
	}
}

func TestUnusedSpaceIsResidue(t *testing.T) {
	w := newWriter(512)
	w.reserved = 32
	leaf := w.leaf(w.row(1, "k", mint.Opaque(480)))
	w.items(leaf)
	unknown := w.allocate()
	var hidden []string
	for _, place := range [][]byte{w.page(1)[150:], w.page(leaf)[20:], w.page(leaf)[480:], w.page(leaf - 1)[456:], w.page(unknown)} {
		hidden = append(hidden, mint.Opaque(24))
		copy(place, hidden[len(hidden)-1])
	}
	trailer := mint.GitHub()
	got := readDatabase(t, append(w.bytes(), trailer...))
	for _, text := range append(hidden, trailer) {
		got.wantResidue(t, text)
	}
}

func TestUTF16ResidueIsConvertedAtEitherAlignment(t *testing.T) {
	for _, offset := range []int{100, 101} {
		w, token := newWriter(512), mint.GitHub()
		w.wide = binary.LittleEndian
		copy(w.page(w.allocate())[offset:], w.encode(token))
		if got := readDatabase(t, w.bytes()).holding(token); len(got) == 0 {
			t.Errorf("text at offset %d was missed", offset)
		}
	}
}

func TestFormatHidesValueAndKey(t *testing.T) {
	token := mint.GitHub()
	c := Cell{Table: "items", Key: token, Value: []byte(token)}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
		if got := fmt.Sprintf(verb, c); got != `{table "items" column "", `+fmt.Sprint(len(token))+" bytes, deleted false, residue false}" {
			t.Errorf("%s gave %s", verb, got)
		}
	}
}

func TestFileKinds(t *testing.T) {
	w := newWriter(512)
	db, log := w.bytes()[:64], w.logHeader()
	if !IsDatabase(db) || !IsLog(log) || IsDatabase(log) || IsLog(db) || IsLog(nil) || IsDatabase(bytes.ToLower(db)) {
		t.Error("a kind of file was mistaken")
	}
}
