// Bench measures keysweep beside other tools, on corpora that it makes. It fails if keysweep loses
// a planted key. It needs betterleaks, rg, git, zstd, sqlite3, jq and GNU find in the PATH, and a
// temporary folder that is not on tmpfs, where the index keeps nothing.
//
//	go run ./cmd/internal/bench [-runs N] [-scale F] [-keep DIR] [-keysweep BINARY] [-heaps DIR | -process-tree PID] [WORK...]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A bench keeps all that it makes and reads under one folder.
type bench struct {
	dir, keysweep, heaps string
	runs, processTree    int
	scale                float64
	keep                 bool
	source               *goSource
}

// ownHome is the HOME of every program that is run.
const ownHome = "own-home"

// A work keeps its corpus in the folder of its name.
type work struct {
	name string
	run  func(*bench) error
}

var works = []work{
	{"home", (*bench).home}, {"repeat", (*bench).repeat}, {"transcript", (*bench).transcript}, {"go-plain", (*bench).plainGoTree},
	{"git", (*bench).git}, {"zstd", (*bench).zstd}, {"memory", (*bench).memory},
	{"watch-db", (*bench).watchDatabase}, {"watch-json", (*bench).watchJSON},
	{"million", (*bench).million}, {"large", (*bench).large}, {"huge", (*bench).huge},
	{"go", (*bench).goTree}, {"empty", (*bench).empty},
	{"bytes", (*bench).bytes}, {"files", (*bench).files}, {"processes", (*bench).processes}, {"ledger", (*bench).ledger},
	{"logs", (*bench).gatewayLogs},
}

func main() {
	b := &bench{}
	flag.IntVar(&b.runs, "runs", 3, "run each command `N` times, and print the medians")
	flag.StringVar(&b.dir, "keep", "", "make the corpora in the new folder `DIR`, and leave them there")
	flag.StringVar(&b.keysweep, "keysweep", "", "measure `BINARY` in place of a fresh build")
	flag.Float64Var(&b.scale, "scale", 1, "multiply the size of each corpus but Go's tree by `F`")
	flag.StringVar(&b.heaps, "heaps", "", "for the work \"memory\", load the heap dumps in `DIR` into a process")
	flag.IntVar(&b.processTree, "process-tree", 0, "for the work \"memory\", read process `PID` and its descendants")
	holding := flag.Bool(holdFlag, false, "be the process that -heaps starts")
	flag.Parse()
	run := func() error { return b.run(flag.Args()) }
	if *holding {
		run = func() error { return hold(b.heaps) }
	}
	if err := run(); err != nil {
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
	if b.keep = b.dir != ""; !b.keep {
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
	var failures error
	for _, w := range works {
		if len(chosen) == 0 || slices.Contains(chosen, w.name) {
			failures = errors.Join(failures, b.do(w))
		}
	}
	return failures
}

func (b *bench) do(w work) error {
	started := time.Now()
	err := w.run(b)
	if !b.keep { // all the corpora together would fill many a disk
		err = cmp.Or(err, os.RemoveAll(b.path(w.name)))
	}
	if err != nil {
		fmt.Printf("%-11s FAILED\n", w.name)
		return fmt.Errorf("%s: %w", w.name, err)
	}
	fmt.Printf("%-11s took %s in all\n\n", w.name, time.Since(started).Round(time.Second))
	return nil
}

func (b *bench) scaledCount(n int) int { return max(int(float64(n)*b.scale), 1) }

func (b *bench) prepare() (err error) {
	if b.keysweep == "" {
		b.keysweep = b.path("keysweep")
		build := exec.Command("go", "build", "-o", b.keysweep, "github.com/keysweep/keysweep/cmd/keysweep")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building keysweep: %w", err)
		}
	}
	for _, name := range []*string{&b.keysweep, &b.heaps} { // the tools run in another folder
		if _, err := os.Stat(*name); err == nil {
			*name, _ = filepath.Abs(*name)
		}
	}
	if b.source, err = findGoSource(); err != nil {
		return err
	}
	return cmp.Or(b.writeLiterals(), os.Mkdir(b.path(ownHome), 0o700))
}

func (b *bench) path(steps ...string) string { return filepath.Join(b.dir, filepath.Join(steps...)) }
