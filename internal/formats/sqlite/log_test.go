package sqlite

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// oneRow returns a database whose row is on page 4 and overflows to 2 and 3.
func oneRow(value string) *writer {
	w := newWriter(512)
	w.items(w.leaf(w.row(1, "k", value)))
	return w
}

func TestEachVersionGetsItsOwnOverflowPages(t *testing.T) {
	stale, old, now := mint.Opaque(1200), mint.Opaque(1200), mint.Opaque(1200)
	w := oneRow(now)
	log := slices.Concat(w.logHeader(), oneRow(old).transaction(0, 4, 2, 3), w.transaction(0, 4, 2, 3), oneRow(stale).transaction(9, 2, 3, 4))
	got := readLog(t, log, nil)
	got.wantOnly(t, now, Cell{Key: "k"})
	got.wantOnly(t, old, Cell{Key: "k", Deleted: true})
	got.wantOnly(t, stale, Cell{Key: "k", Deleted: true})
	readLog(t, log, w.bytes()).wantOnly(t, now, item("k"))
}

func TestDatabaseSuppliesOverflowPages(t *testing.T) {
	value := mint.Opaque(1200)
	w := oneRow(value)
	log := slices.Concat(w.logHeader(), w.transaction(0, 4), w.transaction(0, 4))
	readLog(t, log, w.bytes()).wantOnly(t, value, item("k"))
	readLog(t, log[:32+24+512], nil).wantResidue(t, value[:100])
}

func TestVersionsShareUnchangedOverflowPages(t *testing.T) {
	tail := mint.Opaque(1160)
	old, now := mint.Opaque(40)+tail, mint.Opaque(40)+tail
	got := readLog(t, slices.Concat(oneRow(old).logHeader(), oneRow(old).transaction(0, 2, 3, 4), oneRow(now).transaction(0, 4)), nil)
	got.want(t, now, Cell{Key: "k"})
	got.want(t, old, Cell{Key: "k", Deleted: true})
}

func TestLogAloneStillConvertsUTF16(t *testing.T) {
	w, token := newWriter(512), mint.GitHub()
	w.wide = binary.BigEndian
	readLog(t, append(w.logHeader(), w.transaction(0, w.leaf(w.row(1, "k", token)))...), nil).wantOnly(t, token, Cell{Key: "k"})
}

func TestOrphanFramesAndTornFrameAreResidue(t *testing.T) {
	value, token := mint.Opaque(1200), mint.GitHub()
	w := oneRow(value)
	got := readLog(t, slices.Concat(w.logHeader(), w.transaction(0, 2, 3), make([]byte, 24), []byte(token)), nil)
	got.wantResidue(t, value[300:])
	got.wantResidue(t, token)
}
