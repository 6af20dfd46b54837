package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

const megabyte = 1_000_000

func (b *bench) transcript() error {
	planted, err := b.writeTranscript(b.path("transcript", "root"), "/data/session.jsonl", b.scaledCount(300)*megabyte, true)
	if err != nil {
		return err
	}
	return b.besidePeers("transcript", planted)
}

func (b *bench) goTree() error { return b.goTreeWithout("go") }

func (b *bench) plainGoTree() error {
	return b.goTreeWithout("go-plain", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".tar")
}

func (b *bench) goTreeWithout(work string, suffixes ...string) error {
	root := b.path(work, "root")
	for _, tree := range []string{"src", "test"} {
		if err := os.CopyFS(filepath.Join(root, "data", tree), os.DirFS(filepath.Join(b.source.root, tree))); err != nil {
			return err
		}
	}
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && slices.Contains(suffixes, filepath.Ext(name)) {
			err = os.Remove(name)
		}
		return err
	})
	p := plant{value: mint.GitHub(), path: "/data/src/net/http/notes.go", line: 1}
	if err := cmp.Or(err, writeFile(root+p.path, "// "+p.value+"\n")); err != nil {
		return err
	}
	return b.besidePeers(work, []plant{p})
}

func (b *bench) empty() error {
	if err := os.MkdirAll(b.path("empty", "root", "data"), 0o700); err != nil {
		return err
	}
	return b.besidePeers("empty", nil)
}

// scaled compares the sweeps that build makes of n things and of ten times as many.
func (b *bench) scaled(work string, n int, build func(root string, n int) (tool, error)) error {
	var tools []tool
	for _, n := range []int{b.scaledCount(n), 10 * b.scaledCount(n)} {
		t, err := build(b.path(work, strconv.Itoa(n)), n)
		if err != nil {
			return err
		}
		tools = append(tools, t)
	}
	return b.compare(work, tools...)
}

func (b *bench) bytes() error {
	return b.scaled("bytes", 100, func(root string, n int) (tool, error) {
		planted, err := b.writeTranscript(root, "/data/session.jsonl", n*megabyte, true)
		return b.sweep(fmt.Sprintf("one file of %d MB", n), root, planted, "scan", "/data"), err
	})
}

func (b *bench) files() error {
	return b.scaled("files", 10_000, func(root string, n int) (tool, error) {
		var planted []plant
		for i := range n {
			name, content := fmt.Sprintf("/data/%d/%d/file%d.go", i/2500, i/50, i), b.source.excerpt(60)
			if i%1000 == 0 {
				planted = append(planted, plant{value: mint.GitHub(), path: name, line: 1})
				content = "// " + planted[len(planted)-1].value + "\n" + content
			}
			if err := writeFile(root+name, content); err != nil {
				return tool{}, err
			}
		}
		return b.sweep(fmt.Sprintf("%d files", n), root, planted, "scan", "/data"), nil
	})
}

// ledger has verify look for removed keys, of which one is back under no name.
func (b *bench) ledger() error {
	return b.scaled("ledger", 1000, func(root string, n int) (tool, error) {
		back, inventory := plant{value: mint.Opaque(40), path: "/home/agent/notes.txt", line: 1}, root+".yaml"
		planted, err := b.writeTranscript(root, "/home/agent/session.jsonl", b.scaledCount(100)*megabyte, true)
		return b.sweep(fmt.Sprintf("%d removed keys", n), root, append(planted, back), "verify", "--inventory", inventory),
			cmp.Or(err, writeFile(root+back.path, back.value+"\n"), writeFile(inventory, "version: 1\n"), writeLedger(root+".state", back.value, n))
	})
}

// writeLedger retires first, and as many other keys as make n.
func writeLedger(stateDir, first string, n int) error {
	key, err := state.FingerprintKey(stateDir)
	if err != nil {
		return err
	}
	return ledger.Store{Dir: stateDir, Key: key}.Update(func(l *ledger.Ledger) {
		for i, value := 0, secret.New(first); i < n; i, value = i+1, secret.New(mint.GitHub()) {
			declared := ledger.Declaration{Name: fmt.Sprintf("OLD_TOKEN_%d", i), Action: "delete"}
			l.Retire(ledger.Key{Fingerprint: secret.Fingerprint(key, value), Declaration: declared, Trace: rules.Trace(key, value)}, false, time.Now())
		}
	})
}

func appendFile(name, content string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return cmp.Or(err, file.Close())
}

func writeFile[Text string | []byte](name string, content Text) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o600)
}
