// Package sqlitefile makes and reads SQLite databases for tests, as an agent's runtime would.
package sqlitefile

import (
	"cmp"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// Open returns a connection whose Close leaves the log as it is, like a program that is killed.
func Open(name string) (*sqlite3.Conn, error) {
	db, err := sqlite3.Open(name)
	if err != nil {
		return nil, err
	}
	_, err = db.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
	return db, cmp.Or(err, db.Exec(`PRAGMA synchronous=OFF; PRAGMA trusted_schema=ON`), fts5.Register(db))
}

// Run runs a script, and returns a line for each row that it gives, with "|" between the columns.
func Run(t testing.TB, name, script string) string {
	t.Helper()
	db, err := Open(name)
	var lines []string
	for err == nil && strings.TrimSpace(script) != "" {
		var statement *sqlite3.Stmt
		if statement, script, err = db.Prepare(script); err != nil {
			break
		}
		for statement.Step() {
			columns := make([]string, statement.ColumnCount())
			for i := range columns {
				columns[i] = statement.ColumnText(i)
			}
			lines = append(lines, strings.Join(columns, "|"))
		}
		err = cmp.Or(statement.Err(), statement.Close())
	}
	if err = cmp.Or(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, "\n")
}
