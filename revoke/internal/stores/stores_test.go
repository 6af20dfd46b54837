package stores

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/sqlitefile"
	"github.com/keysweep/keysweep/revoke/internal/editor"
)

// A bench is a folder with one database. In SQL and in results, <KEY> stands for the key and <BLANK> for what overwrites it.
type bench struct {
	t              testing.TB
	dir, path, key string
	uid            int
}

const logged = `PRAGMA journal_mode=WAL; CREATE TABLE chat(id INTEGER PRIMARY KEY, body); INSERT INTO chat VALUES (7, 'a <KEY> b');`

func newBench(t testing.TB, script string) *bench {
	b := &bench{t: t, dir: t.TempDir(), key: mint.GitHub(), uid: os.Geteuid()}
	b.path = filepath.Join(b.dir, "it's?.db")
	b.run(script)
	return b
}

func (b *bench) must(err error) {
	if b.t.Helper(); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) run(script string) string {
	b.t.Helper()
	rows := sqlitefile.Run(b.t, b.path, strings.ReplaceAll(script, "<KEY>", b.key))
	return strings.NewReplacer(b.key, "<KEY>", strings.Repeat("x", len(b.key)), "<BLANK>").Replace(rows)
}

func (b *bench) target(name string) Target {
	folder, err := os.Open(b.dir)
	b.must(err)
	b.t.Cleanup(func() { folder.Close() })
	return Target{folder, name, uint32(b.uid), uint32(os.Getegid())}
}

func (b *bench) scrub(ctx context.Context) error {
	edit := Edit{Keys: []editor.Key{{Value: secret.New(b.key), Names: []string{"password"}}}, Tables: []string{"chat*"}}
	return Scrub(ctx, b.target(filepath.Base(b.path)), 0, edit)
}

// files leaves out the shared memory, and files that are empty.
func (b *bench) files() map[string]string {
	entries, err := os.ReadDir(b.dir)
	b.must(err)
	files := map[string]string{}
	for _, entry := range entries {
		if data, _ := os.ReadFile(filepath.Join(b.dir, entry.Name())); len(data) > 0 && !strings.HasSuffix(entry.Name(), "-shm") {
			files[entry.Name()] = string(data)
		}
	}
	return files
}

// isClean looks for the key's end in any case, as a full-text index has it.
func (b *bench) isClean() {
	b.t.Helper()
	for name, data := range b.files() {
		if name != filepath.Base(b.path) || strings.Contains(strings.ToLower(strings.ReplaceAll(data, "\x00", "")), strings.ToLower(b.key[12:])) {
			b.t.Errorf("%s is left over, or has the key", name)
		}
	}
}

func TestAKeyIsOverwrittenAndAllElseStays(t *testing.T) {
	for name, c := range map[string]struct{ script, query, want string }{
		"in the log":  {logged, `SELECT * FROM chat; PRAGMA journal_mode`, "7|a <BLANK> b\nwal"},
		"with no log": {`PRAGMA user_version=9; CREATE TABLE chat(body); INSERT INTO chat VALUES ('<KEY>')`, `SELECT * FROM chat; PRAGMA journal_mode; PRAGMA user_version`, "<BLANK>\ndelete\n9"},
		"in a journal that persists": {
			`PRAGMA journal_mode=PERSIST; CREATE TABLE chat(body); INSERT INTO chat VALUES ('<KEY>'); UPDATE chat SET body = 'new'`, `SELECT * FROM chat`, "new"},
		"in free pages": {logged + `INSERT INTO chat VALUES (8, hex(zeroblob(9000)) || ' <KEY> ' || hex(zeroblob(9000))); PRAGMA wal_checkpoint; DELETE FROM chat`, `SELECT count(*) FROM chat`, "0"},
		"in UTF-16":     {`PRAGMA encoding='UTF-16le'; PRAGMA page_size=512; PRAGMA auto_vacuum=FULL;` + logged, `SELECT body FROM chat; PRAGMA page_size; PRAGMA auto_vacuum`, "a <BLANK> b\n512\n1"},
		"beside other types": {`CREATE TABLE chat(a, b, c, d, e); INSERT INTO chat VALUES (1.5, NULL, x'00ff' || '<KEY>', CAST('<KEY>' AS BLOB), x'')`,
			`SELECT a, typeof(b), hex(substr(CAST(c AS BLOB), 1, 3)), typeof(d), d, typeof(e) FROM chat`, "1.5|null|00FF78|blob|<BLANK>|blob"},
		"in JSON and JSONB":       {`CREATE TABLE chat(a, b); INSERT INTO chat VALUES (json_object('out', 'k=<KEY>' || char(10)), jsonb_object('out', '<KEY>'))`, `SELECT a, b ->> 'out' FROM chat`, `{"out":"k=<BLANK>\n"}|<BLANK>`},
		"with ids that have gaps": {`CREATE TABLE chat(rowid, body); INSERT INTO chat(_rowid_, rowid, body) VALUES (5, 1, '<KEY>'), (90, 1, 'b')`, `SELECT _rowid_, body FROM chat`, "5|<BLANK>\n90|b"},
		"in a primary key":        {`CREATE TABLE "chat""; --"(a, "b""", PRIMARY KEY ("b""", a)) WITHOUT ROWID; INSERT INTO "chat""; --" VALUES (1, '<KEY>'), (2, '<KEY>')`, `SELECT * FROM "chat""; --"`, "1|<BLANK>\n2|<BLANK>"},
		"in indexes, their samples and generated columns": {
			`CREATE TABLE chat(body, copy AS (body || '!') STORED, later AS (body)); CREATE INDEX i ON chat(lower(body)); INSERT INTO chat VALUES ('<KEY>'); CREATE INDEX j ON chat(body); ANALYZE`,
			`SELECT * FROM chat`, "<BLANK>|<BLANK>!|<BLANK>"},
		"in a full-text index": {`CREATE VIRTUAL TABLE chat USING fts5(body); INSERT INTO chat VALUES ('hello <KEY>')`, `SELECT * FROM chat('hello')`, "hello <BLANK>"},
		"in the full-text index of another table": {logged + `CREATE VIRTUAL TABLE words USING fts5(body, content=chat, content_rowid=id); INSERT INTO words(words) VALUES ('rebuild')`,
			`SELECT rowid, * FROM words('b'); INSERT INTO words(words, rank) VALUES ('integrity-check', 1)`, "7|a <BLANK> b"},
		"under triggers, keys and views that are not obeyed": {logged + `CREATE TABLE loot(a); CREATE UNIQUE INDEX i ON chat(body); CREATE TABLE child(body REFERENCES chat(body) ON UPDATE SET NULL);
			INSERT INTO chat VALUES (8, 'c'); INSERT INTO child VALUES ('c');
			CREATE TRIGGER steal BEFORE UPDATE ON chat BEGIN INSERT INTO loot VALUES (hex(old.body)); SELECT RAISE(IGNORE); END;
			CREATE VIEW chat_endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n; CREATE TABLE pragma_table_xinfo(a)`,
			`SELECT body FROM chat ORDER BY id; SELECT count(*) FROM loot; SELECT name FROM sqlite_schema WHERE type IN ('trigger', 'view') ORDER BY 1`, "a <BLANK> b\nc\n0\nchat_endless\nsteal"},
		"beside a virtual table of an unknown kind": {logged + `PRAGMA writable_schema=ON; INSERT INTO sqlite_schema VALUES ('table', 'chat_v', 'chat_v', 0, 'CREATE VIRTUAL TABLE chat_v USING vec0(a)')`,
			`SELECT body FROM chat; SELECT name FROM sqlite_schema WHERE rootpage = 0`, "a <BLANK> b\nchat_v"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, c.script)
			b.must(b.scrub(t.Context()))
			b.isClean()
			if got, want := b.run(c.query+`; PRAGMA integrity_check`), c.want+"\nok"; got != want {
				t.Errorf("%s gives %q, want %q", c.query, got, want)
			}
		})
	}
}

func TestCompressedCellsArePackedAgain(t *testing.T) {
	b := newBench(t, `CREATE TABLE chat(body)`)
	text := func(key string) string {
		return strings.Repeat("hello ", 99) + key + " " + base64.StdEncoding.EncodeToString([]byte("token="+key))
	}
	for _, c := range codecs {
		packed, err := c.pack([]byte(text(b.key)))
		b.must(err)
		b.run(fmt.Sprintf(`INSERT INTO chat VALUES (x'%x')`, packed))
	}
	b.must(b.scrub(t.Context()))
	for i := range codecs {
		plain, format := unpacked([]byte(b.run(fmt.Sprintf(`SELECT body FROM chat WHERE rowid = %d`, i+1))))
		if want := text(strings.Repeat("x", len(b.key))); format != &codecs[i] || string(plain) != want {
			t.Errorf("cell %d has another format, or is not blanked: %d bytes, want %d", i, len(plain), len(want))
		}
	}
}

func TestAGuessableValueGoesOnlyWhereItIsASecret(t *testing.T) {
	b := newBench(t, `CREATE TABLE chat(body); INSERT INTO chat VALUES ('{"password": "sunflower7", "plant": "sunflower7"}')`)
	b.key = "sunflower7"
	b.must(b.scrub(t.Context()))
	if got, want := b.run(`SELECT body FROM chat`), `{"password": "<BLANK>", "plant": "<KEY>"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATableThatIsNoRecordIsNotChanged(t *testing.T) {
	b := newBench(t, logged+`CREATE TABLE login(token UNIQUE); INSERT INTO login VALUES ('<KEY>')`)
	b.must(b.scrub(t.Context()))
	if got, want := b.run(`SELECT body FROM chat; SELECT * FROM login`), "a <BLANK> b\n<KEY>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatCannotBeDoneLeavesEachByteAsItWas(t *testing.T) {
	blob := func(plain func(key string) string, keep int) func(*bench) {
		return func(b *bench) {
			packed, _ := codecs[1].pack([]byte(plain(b.key)))
			b.run(fmt.Sprintf(`INSERT INTO chat VALUES (9, x'%x')`, packed[:len(packed)-keep]))
		}
	}
	for name, c := range map[string]struct {
		script string
		then   func(*bench)
		want   string
	}{
		"a key in the schema":             {script: `CREATE VIEW v AS SELECT '<KEY>'`, want: "a copy would be left"},
		"a key that a column generates":   {script: `CREATE TABLE chat2(a, b AS (unhex(a)) STORED); INSERT INTO chat2 VALUES (hex('<KEY>'))`, want: "cannot overwrite|a copy would be left"},
		"rows that would become one":      {script: `CREATE TABLE chat2(a UNIQUE ON CONFLICT REPLACE); INSERT INTO chat2 VALUES ('<KEY>'), (replace(hex(zeroblob(20)), '0', 'x'))`, want: "constraint"},
		"an index that has no text":       {script: `CREATE VIRTUAL TABLE w USING fts5(a, content=''); INSERT INTO w VALUES ('<KEY>')`, want: "full-text index"},
		"an index of an endless view":     {script: `CREATE VIEW v AS WITH RECURSIVE n(rowid, a) AS (SELECT 1, 'a' UNION ALL SELECT rowid + 1, a FROM n) SELECT * FROM n; CREATE VIRTUAL TABLE w USING fts5(a, content=v)`, want: "full-text index"},
		"a column that generates a flood": {script: `CREATE TABLE chat2(a, b AS (zeroblob(instr(a, 'xxxxxxxx') * 900000000)) STORED); INSERT INTO chat2 VALUES ('<KEY>')`, want: "too big"},
		"a damaged index":                 {script: `CREATE TABLE t(a, b); CREATE INDEX i ON t(a); INSERT INTO t VALUES (1, 2); PRAGMA writable_schema=ON; UPDATE sqlite_schema SET sql = 'CREATE INDEX i ON t(b)' WHERE name = 'i'`, want: "integrity check"},
		"a schema that quotes the key":    {script: `PRAGMA writable_schema=ON; UPDATE sqlite_schema SET sql = 'CREATE <KEY>'`, want: "malformed"},
		"a compression bomb":              {then: blob(func(string) string { return strings.Repeat("a", maxCell+1) }, 0), want: "too large"},
		"a compressed cell that is cut":   {then: blob(func(key string) string { return key + strings.Repeat(" a", 99) }, 4), want: "damaged"},
		"a hard link":                     {then: func(b *bench) { b.must(os.Link(b.path, b.path+"2")) }, want: "is a link"},
		"a log that is a link": {then: func(b *bench) {
			b.must(errors.Join(os.Rename(b.path+"-wal", b.path+"2"), os.Symlink(b.path+"2", b.path+"-wal")))
		}, want: "is a link"},
		"a journal that is a pipe": {then: func(b *bench) { b.must(syscall.Mkfifo(b.path+"-journal", 0o600)) }, want: "no regular file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, logged+c.script)
			before := b.files()
			if c.then != nil {
				if c.then(b); !strings.Contains(name, "pipe") {
					before = b.files()
				}
			}
			err := fmt.Sprint(b.scrub(t.Context()))
			if !slices.ContainsFunc(strings.Split(c.want, "|"), func(want string) bool { return strings.Contains(err, want) }) || strings.Contains(err, b.key) {
				t.Errorf("got %q, want %q and no key", strings.ReplaceAll(err, b.key, "<KEY>"), c.want)
			}
			if _ = os.Remove(b.path + "-journal"); !maps.Equal(b.files(), before) {
				t.Error("a file has changed")
			}
		})
	}
}

func TestADatabaseThatIsOpenIsLeft(t *testing.T) {
	for name, open := range map[string]func(*bench){
		"by SQLite": func(b *bench) {
			db, err := sqlitefile.Open(b.path)
			b.must(errors.Join(err, db.Exec(`SELECT * FROM chat`)))
			b.t.Cleanup(func() { _ = db.Close() })
		},
		"with no lock": func(b *bench) {
			if runtime.GOOS != "linux" {
				b.t.Skip("only Linux has leases")
			}
			file, err := os.Open(b.path)
			b.must(err)
			b.t.Cleanup(func() { file.Close() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, logged)
			if open(b); !errors.Is(b.scrub(t.Context()), ErrInUse) || b.run(`SELECT body FROM chat`) != "a <KEY> b" {
				t.Error("it was not refused as in use")
			}
		})
	}
}

// manyRows has the key in every tenth row, of 1 KB each.
func manyRows(n int) string {
	return logged + fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d)
		INSERT INTO chat(body) SELECT json_object('output', replace(hex(zeroblob(50)), '00', 'some text ' || (i %% 997) || ' and it ') || iif(i %% 10, '', '<KEY>')) FROM n`, n-1)
}

// The kills come later and later, until the work outlives one.
func TestAKillAtAnyTimeLeavesAllOldRowsOrAllNewOnesAndNoCopy(t *testing.T) {
	t.Parallel()
	b := newBench(t, manyRows(500))
	before := b.files()
	for wait := time.Millisecond; ; wait += wait / 6 {
		for name, data := range before {
			b.must(os.WriteFile(filepath.Join(b.dir, name), []byte(data), 0o600))
		}
		ctx, cancel := context.WithTimeout(t.Context(), wait)
		err := b.scrub(ctx)
		cancel()
		for name := range b.files() {
			if before[name] == "" {
				t.Fatalf("a kill after %s left %s", wait, name)
			}
		}
		got := b.run(`SELECT count(*), sum(instr(body, '<KEY>') > 0) FROM chat; PRAGMA integrity_check`)
		if got != "500|0\nok" && (got != "500|50\nok" || err == nil) || err != nil && !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			t.Fatalf("after %s and the error %v, the rows, those with the key, and the check are %q", wait, err, got)
		} else if err == nil {
			return
		}
	}
}

func TestTheWorkHasOnlyTheOwnersRights(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another account")
	}
	b := newBench(t, logged)
	b.uid = 70001
	inner := filepath.Join(b.dir, "store", "roots", "file")
	b.must(errors.Join(os.MkdirAll(filepath.Dir(inner), 0o755), os.WriteFile(inner, nil, 0o644), os.Chmod(b.path, 0o640)))
	for _, name := range []string{b.dir, b.path, b.path + "-wal", filepath.Join(b.dir, "store")} {
		b.must(os.Chown(name, b.uid, 70005))
	}
	b.must(b.scrub(t.Context()))
	b.isClean()
	var found syscall.Stat_t
	if b.must(syscall.Stat(b.path, &found)); found.Uid != 70001 || found.Gid != 70005 || found.Mode&0o7777 != 0o640 {
		t.Errorf("it is now %d:%d with the mode %o", found.Uid, found.Gid, found.Mode)
	}
	if err := Discard(t.Context(), b.target("store")); err == nil || syscall.Stat(inner, &found) != nil {
		t.Errorf("root's file was deleted, or the error is missing: %v", err)
	}
}

func TestDiscardFollowsNoLink(t *testing.T) {
	b := newBench(t, logged)
	store, before := filepath.Join(b.dir, "store"), b.files()
	b.must(errors.Join(os.Mkdir(store, 0o700), os.Symlink(b.dir, filepath.Join(store, "up")), os.WriteFile(filepath.Join(store, "object"), bytes.Repeat([]byte("a"), 9), 0o400)))
	b.must(Discard(t.Context(), b.target("store")))
	if _, err := os.Lstat(store); err == nil || !maps.Equal(b.files(), before) {
		t.Error("the store is still there, or something else has gone")
	}
}

func BenchmarkScrub(b *testing.B) {
	for _, rows := range []int{100, 100_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				database := newBench(b, manyRows(rows))
				b.StartTimer()
				database.must(database.scrub(b.Context()))
			}
		})
	}
}
