// Package sqlite reads the text in SQLite files: live rows, deleted rows and
// unused space, in databases and in their write-ahead logs.
//
// A scan of the raw bytes glues neighbouring columns together and splits long
// values at page boundaries, so this package follows the file format
// (https://sqlite.org/fileformat2.html). It trusts nothing in the file: what
// does not parse is passed on as residue.
package sqlite

import "fmt"

// A Cell is one TEXT or BLOB value of a row, or a stretch of unused space.
type Cell struct {
	// Table and Column are "" where the schema does not tell (old WAL frames,
	// freed pages), and where a name is too long or not printable.
	Table, Column string
	// Key is the row's first TEXT column, if that is short, printable and not
	// this cell itself: in a key-value table it is the value's name. With more
	// than two text columns, the one called key or name is preferred.
	Key string
	// Value is valid only during the call. Text is UTF-8, whatever the database
	// uses. A value over 16 MiB comes in pieces that overlap by 64 KiB.
	Value []byte
	// Deleted marks residue, and a record recovered from unused space, a freed
	// page or an old WAL frame.
	Deleted bool
	// Residue says Value is raw unused or damaged space, whose values may be
	// cut or glued.
	Residue bool
}

// Format keeps Value and Key, which may be credentials, out of what fmt prints.
func (c Cell) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "{table %q column %q, %d bytes, deleted %t, residue %t}",
		c.Table, c.Column, len(c.Value), c.Deleted, c.Residue)
}
