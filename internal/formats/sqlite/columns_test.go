package sqlite

import (
	"strings"
	"testing"
)

func TestStoredColumns(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE TABLE t(a, b TEXT)": "a|b",
		"CREATE TABLE \"t(\"(\"a \"\"x\"\"\", [b,c], `d`, 'e', \"primary\")":                    `a "x"|b,c|d|e|primary`,
		"CREATE TABLE t( -- x, (\n a /* y, ) */ DECIMAL(1,2) DEFAULT ',', b CHECK(b IN (1,2)))": "a|b",
		"CREATE TABLE t(a, b, UNIQUE(a), FOREIGN KEY(b) REFERENCES u(c), CHECK(a))":             "a|b",
		"CREATE TABLE t(a, b AS (a), c GENERATED ALWAYS AS (a) STORED, d)":                      "a|c|d",
		"CREATE TABLE t(a, b, c, CONSTRAINT k PRIMARY KEY(C DESC, b)) STRICT, WITHOUT ROWID":    "c|b|a",
		"CREATE TABLE t(a, b PRIMARY KEY)":                                                      "a|b",
		"CREATE UNIQUE INDEX i ON t(b COLLATE nocase, lower(a), c)":                             "b||c",
		"CREATE TABLE t(\"\x1b\", b)":                                                           "|b",
		"CREATE TABLE t(,PRIMARY KEY)":                                                          "",
		"CREATE TABLE t(a, \"b":                                                                 "a",
	} {
		if got := strings.Join(storedColumns(sql), "|"); got != want {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}
