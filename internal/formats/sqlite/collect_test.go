package sqlite

import (
	"bytes"
	"io"
	"slices"
	"testing"
)

type cells []Cell

func (all *cells) add(c Cell) {
	c.Value = bytes.Clone(c.Value)
	*all = append(*all, c)
}

func readDatabase(t testing.TB, file []byte) (all cells) {
	t.Helper()
	if err := ReadDatabase(t.Context(), bytes.NewReader(file), int64(len(file)), all.add); err != nil {
		t.Fatal(err)
	}
	return all
}

func readLog(t testing.TB, log, file []byte) (all cells) {
	t.Helper()
	var db io.ReaderAt
	if file != nil {
		db = bytes.NewReader(file)
	}
	if err := ReadLog(t.Context(), bytes.NewReader(log), int64(len(log)), db, all.add); err != nil {
		t.Fatal(err)
	}
	return all
}

func (all cells) holding(text string) cells {
	part := []byte(text)
	return slices.DeleteFunc(slices.Clone(all), func(c Cell) bool { return !bytes.Contains(c.Value, part) })
}

func (all cells) has(value string, want Cell) bool {
	return slices.ContainsFunc(all, func(c Cell) bool {
		return string(c.Value) == value && c.Table == want.Table && c.Column == want.Column &&
			c.Key == want.Key && c.Deleted == want.Deleted && c.Residue == want.Residue
	})
}

func (all cells) want(t testing.TB, value string, want Cell) {
	t.Helper()
	if !all.has(value, want) {
		t.Errorf("no %v with key %q and the %d bytes; its start is in %v", want, want.Key, len(value), all.holding(value[:16]))
	}
}

// wantOnly is want, and checks that neither end of value is anywhere else.
func (all cells) wantOnly(t testing.TB, value string, want Cell) {
	t.Helper()
	all.want(t, value, want)
	for _, end := range []string{value[:16], value[len(value)-16:]} {
		if got := all.holding(end); len(got) != 1 {
			t.Errorf("want one cell with an end of the value, got %v", got)
		}
	}
}

func (all cells) wantResidue(t testing.TB, text string) {
	t.Helper()
	if got := all.holding(text); len(got) != 1 || !got[0].Residue || !got[0].Deleted {
		t.Errorf("want the %d bytes in one residue, got %v", len(text), got)
	}
}

func item(key string) Cell { return Cell{Table: "items", Column: "value", Key: key} }
func deletedItem(key string) Cell {
	return Cell{Table: "items", Column: "value", Key: key, Deleted: true}
}
