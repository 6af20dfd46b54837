// Bench measures keysweep beside betterleaks, ripgrep and jq, which must be in the
// PATH, on corpora that it makes. It fails if keysweep loses a planted key.
//
//	go run ./cmd/internal/bench [-runs N] [-keep DIR] [-keysweep BINARY] [WORK...]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A bench keeps all that it makes and reads under one folder.
type bench struct {
	dir, keysweep string
	runs          int
	source        *goSource
}

type work struct {
	name string
	run  func(*bench) error
}

var works = []work{
	{"transcript", (*bench).transcript}, {"go", (*bench).goTree}, {"empty", (*bench).empty},
	{"bytes", (*bench).bytes}, {"files", (*bench).files}, {"processes", (*bench).processes}, {"ledger", (*bench).ledger},
	{"logs", (*bench).gatewayLogs},
}

func main() {
	b := &bench{}
	flag.IntVar(&b.runs, "runs", 3, "run each command `N` times, and print the medians")
	flag.StringVar(&b.dir, "keep", "", "make the corpora in the new folder `DIR`, and leave them there")
	flag.StringVar(&b.keysweep, "keysweep", "", "measure `BINARY` in place of a fresh build")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(chosen []string) (err error) {
	for _, name := range chosen {
		if !slices.ContainsFunc(works, func(w work) bool { return w.name == name }) {
			return fmt.Errorf("no work is called %q", name)
		}
	}
	if b.dir == "" {
		b.dir, err = os.MkdirTemp("", "keysweep-bench")
		defer os.RemoveAll(b.dir) //nolint:errcheck // the figures stand
	} else if b.dir, err = filepath.Abs(b.dir); err == nil {
		err = os.Mkdir(b.dir, 0o700)
	}
	if err != nil {
		return err
	}
	if err := b.prepare(); err != nil {
		return err
	}
	printHeader()
	for _, w := range works {
		if len(chosen) == 0 || slices.Contains(chosen, w.name) {
			if err := w.run(b); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

func (b *bench) prepare() (err error) {
	if b.keysweep == "" {
		b.keysweep = b.path("keysweep")
		build := exec.Command("go", "build", "-o", b.keysweep, "github.com/keysweep/keysweep/cmd/keysweep")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building keysweep: %w", err)
		}
	}
	if b.source, err = findGoSource(); err != nil {
		return err
	}
	return cmp.Or(b.writeLiterals(), os.Mkdir(b.path("home"), 0o700))
}

func (b *bench) path(steps ...string) string { return filepath.Join(b.dir, filepath.Join(steps...)) }
