package sqlite

import (
	"math"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const (
	// Indexes into schema.tables.
	unknownTable = 0
	schemaTable  = 1

	tableOverhead = 128
)

// ErrLargeSchema says that all cells were given, but some without their column's name.
var ErrLargeSchema = gapcode.Errorf(gapcode.Limit, "sqlite: the schema is too large")

// A table names what a b-tree holds. An index goes by the name of its table.
type table struct {
	name    string
	columns []string // in the order of storage
}

func (t *table) column(i int) string {
	if i < len(t.columns) {
		return t.columns[i]
	}
	return ""
}

type root struct{ page, table uint32 }

type schema struct {
	tables   []*table
	roots    []root
	size     int
	learning bool // the rows being read are the schema's
	// cut is ErrLargeSchema once a table's columns have gone unnamed.
	cut error
}

func newSchema() schema {
	return schema{tables: []*table{
		unknownTable: {},
		schemaTable:  {name: "sqlite_schema", columns: []string{"type", "name", "tbl_name", "rootpage", "sql"}},
	}}
}

// learnTable notes the b-tree that a row of the schema describes.
func (r *reader) learnTable(w row) {
	const tableName, rootPage, statement = 2, 3, 4
	if len(w.fields) <= statement {
		return
	}
	f := w.fields[rootPage]
	if f.serialType >= 12 || !w.isWhole(f) {
		return
	}
	page := integer(f, r.slice(w.payload, int64(f.offset), f.size))
	if page == 0 || page > math.MaxUint32 {
		return
	}
	// Each tree needs a page of its own, which bounds the list.
	s, ok := r.resolve(uint32(page), r.count())
	if !ok || r.state(s).root || !r.read(s, 0, make([]byte, 1)) {
		return
	}
	r.mark(s).root = true
	found := root{page: uint32(page), table: unknownTable}
	if r.schema.size >= limits.Schema || w.fields[statement].size > limits.TableDefinition {
		r.schema.cut = ErrLargeSchema
	}
	if r.schema.size < limits.Schema {
		name, sql := asName(r.text(w, tableName, 2*maxNameSize)), r.text(w, statement, limits.TableDefinition)
		r.schema.size += tableOverhead + len(name) + len(sql)
		found.table = uint32(len(r.schema.tables))
		r.schema.tables = append(r.schema.tables, &table{name: name, columns: storedColumns(sql)})
	}
	r.schema.roots = append(r.schema.roots, found)
}
