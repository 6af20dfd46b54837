package stores

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// This file overwrites the values in the rows of the working copy.

// samples is the table in which SQLite keeps some entries of each index, only to plan its queries by.
const samples = "sqlite_stat4"

// IsRecord reports whether a table is cleared of the values, given the globs of an Edit.
func IsRecord(globs []string, table string) bool {
	return table == samples || slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, table)
		return matches
	})
}

// overwriteAll rebuilds every full-text index. No search can clear one: it has words in lower
// case and without the start that they share, and keeps those of deleted rows.
func (s scrubber) overwriteAll(db *sqlite3.Conn) error {
	const name, isVirtual, statement = 0, 1, 2
	tables, err := query(db, `SELECT name, rootpage = 0, sql FROM sqlite_schema WHERE type = 'table'`)
	if err != nil {
		return because("cannot read its schema", err)
	}
	var indexes []string
	isFullText, derived := regexp.MustCompile(`(?i)\busing\W+fts\d`), map[string]bool{}
	for _, table := range tables {
		if table[isVirtual] == "1" && isFullText.MatchString(table[statement]) {
			indexes = append(indexes, sqlite3.QuoteIdentifier(table[name]))
			derived[table[name]+"_data"], derived[table[name]+"_idx"] = true, true
		}
	}
	for _, table := range tables {
		if table[name] == samples {
			err = db.Exec(`DELETE FROM ` + samples)
		} else if table[isVirtual] != "1" && !derived[table[name]] && IsRecord(s.tables, table[name]) {
			err = s.overwriteTable(db, sqlite3.QuoteIdentifier(table[name]))
		}
		if err != nil {
			return because("cannot overwrite its rows", err)
		}
	}
	for _, index := range indexes {
		if err := db.Exec(fmt.Sprintf(`INSERT INTO %s(%[1]s) VALUES ('rebuild')`, index)); err != nil {
			return because("cannot rebuild a full-text index, which must be FTS5 and have its text in a table", err)
		}
	}
	return nil
}

// columnsOf returns, quoted, the columns that are not generated and those that identify a row.
func columnsOf(db *sqlite3.Conn, table string) (stored, identifying []string, err error) {
	const name, hidden, nameInKey = 1, 6, 2
	columns, errColumns := query(db, `PRAGMA table_xinfo(`+table+`)`)
	key, errKey := query(db, `PRAGMA index_info(`+table+`)`) // only a table WITHOUT ROWID has any
	rowID := []string{"rowid", "_rowid_", "oid"}
	for _, column := range columns {
		rowID = slices.DeleteFunc(rowID, func(alias string) bool { return strings.EqualFold(alias, column[name]) })
		if column[hidden] == "0" {
			stored = append(stored, sqlite3.QuoteIdentifier(column[name]))
		}
	}
	for _, column := range key {
		identifying = append(identifying, sqlite3.QuoteIdentifier(column[nameInKey]))
	}
	if err = cmp.Or(errColumns, errKey); err != nil || len(identifying) > 0 {
		return stored, identifying, err
	} else if len(rowID) == 0 {
		return nil, nil, errors.New("a table hides the ids of its rows")
	}
	return stored, rowID[:1], nil
}

func (s scrubber) overwriteTable(db *sqlite3.Conn, table string) error {
	stored, identifying, err := columnsOf(db, table)
	if err != nil {
		return err
	}
	rows, _, err := db.Prepare(fmt.Sprintf(`SELECT %s FROM %s NOT INDEXED`, strings.Join(slices.Concat(stored, identifying), ", "), table))
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // it repeats Err
	// OR ABORT overrides a schema's ON CONFLICT REPLACE, which would delete a row.
	update, _, err := db.Prepare(fmt.Sprintf(`UPDATE OR ABORT %s SET %s = ? WHERE %s = ?`, table, strings.Join(stored, " = ?, "), strings.Join(identifying, " = ? AND ")))
	if err != nil {
		return err
	}
	defer update.Close() //nolint:errcheck // it repeats Exec
	for rows.Step() {
		blanked, err := s.blankRow(rows, len(stored))
		if err == nil && len(blanked) > 0 {
			err = rewrite(update, rows, blanked)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

// blankRow returns, by column, the new content of the cells that have a value.
func (s scrubber) blankRow(row *sqlite3.Stmt, columns int) (blanked map[int][]byte, err error) {
	blanked = map[int][]byte{}
	for i := 0; i < columns && err == nil; i++ {
		var cell []byte
		switch row.ColumnType(i) {
		case sqlite3.TEXT:
			cell, err = s.editor.BlankCell(row.ColumnRawText(i))
		case sqlite3.BLOB:
			cell, err = s.blankBlob(row.ColumnRawBlob(i))
		default:
		}
		if cell != nil {
			blanked[i] = cell
		}
	}
	return blanked, err
}

// rewrite runs update, which has a parameter for each column of the row.
func rewrite(update, row *sqlite3.Stmt, blanked map[int][]byte) (err error) {
	for i := 0; i < row.ColumnCount() && err == nil; i++ {
		switch cell := blanked[i]; {
		case cell == nil:
			err = update.BindValue(i+1, row.ColumnValue(i))
		case row.ColumnType(i) == sqlite3.TEXT:
			err = update.BindRawText(i+1, cell)
		default:
			err = update.BindBlob(i+1, cell)
		}
	}
	if err != nil {
		return err
	}
	return update.Exec()
}
