//go:build thirdparty

package sqlite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const createItems = "PRAGMA secure_delete=off; CREATE TABLE items(key TEXT UNIQUE, value);\n"

// sqlite3 runs a script, and returns the database and the log, if any, it leaves.
func sqlite3(t *testing.T, script string) (db, log []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	cmd := exec.CommandContext(t.Context(), "sqlite3", "-bail", "-init", os.DevNull, path)
	cmd.Stdin = strings.NewReader(".dbconfig no_ckpt_on_close on\nPRAGMA synchronous=off;\n" + script)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("sqlite3: %v: %s", err, out)
	}
	db, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if log, err = os.ReadFile(path + "-wal"); err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return db, log
}

func insert(key, value string) string {
	return fmt.Sprintf("INSERT OR REPLACE INTO items(key, value) VALUES('%s', '%s');\n", key, value)
}

func TestRealLayouts(t *testing.T) {
	for _, pageSize := range []int{512, 1024, 4096, 65536} {
		for name, setup := range map[string]string{
			"plain":         createItems,
			"UTF-16le":      "PRAGMA encoding='UTF-16le';" + createItems,
			"UTF-16be":      "PRAGMA encoding='UTF-16be';" + createItems,
			"auto-vacuum":   "PRAGMA auto_vacuum=full;" + createItems,
			"reserved":      ".filectrl reserve_bytes 24\n" + createItems + "VACUUM;",
			"without rowid": "CREATE TABLE items(value, /* first, */ [key] TEXT, PRIMARY KEY(key)) WITHOUT ROWID;",
		} {
			t.Run(fmt.Sprint(name, " ", pageSize), func(t *testing.T) {
				script := fmt.Sprintf("PRAGMA page_size=%d;\n%s\nPRAGMA secure_delete=on;\n", pageSize, setup)
				values := []string{mint.Opaque(3 * pageSize)}
				for n := range 100 {
					values = append(values, mint.Opaque(20+n*23)+"é🔑"+mint.Opaque(16))
				}
				for i, value := range values {
					script += insert(fmt.Sprint("k", i), value)
				}
				db, _ := sqlite3(t, script)
				got := readDatabase(t, db)
				for i, value := range values {
					got.want(t, value, item(fmt.Sprint("k", i)))
				}
				got.wantOnly(t, values[0], item("k0"))
			})
		}
	}
}

func TestRealLog(t *testing.T) {
	for _, encoding := range []string{"UTF-8", "UTF-16le"} {
		old, now, token := mint.Opaque(20000), mint.Opaque(21000), mint.GitHub()
		db, log := sqlite3(t, "PRAGMA encoding='"+encoding+"'; PRAGMA journal_mode=wal;"+createItems+
			insert("long", old)+insert("long", now)+insert("short", token))
		if !IsLog(log) || len(readDatabase(t, db).holding(token)) > 0 {
			t.Fatal("the log was checkpointed")
		}
		for _, got := range []cells{readLog(t, log, db), readLog(t, log, nil)} {
			got.wantOnly(t, now, item("long"))
			got.wantOnly(t, token, item("short"))
			got.want(t, old, Cell{Key: "long", Deleted: true})
		}
	}
}

func TestRealDeletedRows(t *testing.T) {
	short, medium, long := mint.GitHub(), mint.Opaque(300), mint.Opaque(30000)
	db, _ := sqlite3(t, createItems+insert("short", short)+insert("a", "stays")+insert("medium", medium)+
		insert("b", "stays")+insert("long", long)+"DELETE FROM items WHERE value != 'stays';")
	got := readDatabase(t, db)
	got.want(t, short, deletedItem("short"))
	got.want(t, medium, deletedItem("medium"))
	// The freelist's trunk overwrites the start of the first overflow page.
	got.wantResidue(t, long[2000:])
}

func TestRealDroppedTable(t *testing.T) {
	script := createItems + "CREATE TABLE trunk(a); BEGIN;"
	var values []string
	for i := range 200 {
		values = append(values, mint.Opaque(40+i*40))
		script += insert(fmt.Sprint("k", i), values[i])
	}
	db, _ := sqlite3(t, script+"COMMIT; DROP TABLE trunk; DROP TABLE items;")
	got := readDatabase(t, db)
	for i, value := range values {
		got.want(t, value, Cell{Key: fmt.Sprint("k", i), Deleted: true})
	}
}

// Recovering columns must never cut what a scan of the raw bytes would find.
func TestRealChurnLosesNothing(t *testing.T) {
	marked := regexp.MustCompile(`<[0-9A-Za-z]{24}>`)
	stored := regexp.MustCompile(`<[0-9A-Za-z]{24}>|<\x00(?:[0-9A-Za-z]\x00){24}>\x00`)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		script := fmt.Sprintf("PRAGMA page_size=%d; PRAGMA encoding='%s'; PRAGMA journal_mode=%s; PRAGMA wal_autocheckpoint=200;",
			[]int{512, 2048, 4096, 65536}[seed%4], []string{"UTF-8", "UTF-16le"}[seed/4%2], []string{"off", "off", "wal"}[seed%3]) + createItems
		for range 1500 {
			var value string
			for range 1 + random.IntN(1<<random.IntN(8)) {
				value += "<" + mint.Opaque(24) + ">"
			}
			script += insert(fmt.Sprint("k", random.IntN(400)), value)
			if random.IntN(50) == 0 {
				script += fmt.Sprintf("DELETE FROM items WHERE rowid %% 7 < %d;\n", random.IntN(6))
			}
		}
		db, log := sqlite3(t, script)
		got := readDatabase(t, db)
		if len(log) > 0 {
			got = append(got, readLog(t, log, db)...)
		}
		delivered := map[string]bool{}
		for _, c := range got {
			for _, token := range marked.FindAll(c.Value, -1) {
				delivered[string(token)] = true
			}
		}
		raw := slices.Concat(db, log)
		for _, at := range stored.FindAllIndex(raw, -1) {
			if !delivered[strings.ReplaceAll(string(raw[at[0]:at[1]]), "\x00", "")] {
				t.Errorf("seed %d: the token at offset %d was lost", seed, at[0])
			}
		}
	}
}
