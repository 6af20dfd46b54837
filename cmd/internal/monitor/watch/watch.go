// Package watch keeps a machine under watch: a quick look at each file that
// changes and each process that starts, and a full sweep on an interval.
package watch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/scan"
)

const (
	// tick is how often changes are collected.
	tick = 400 * time.Millisecond
	// A full sweep that a change calls for waits so long after the last, and for
	// restRatio times that one's length, so that no change can keep a core busy.
	shortestRest = 2 * time.Second
	restRatio    = 10
	// A quick look takes maxChanges files. With more than maxWaiting, a full sweep is quicker.
	maxChanges, maxWaiting = 2000, 100_000
)

// A Config says what to watch and how to sweep it.
type Config struct {
	Interval time.Duration
	// Root is the folder that stands for "/", if any.
	Root string
	// Inputs are files or folders of keysweep's own, a change to which calls for a full sweep.
	Inputs    []string
	Processes *procs.Poller
	// Sweep sweeps everything if changes is nil. It tells visited of each place as it comes to it.
	Sweep func(ctx context.Context, changes *scan.Changes, visited func(path string, folder bool)) alert.Run
	// Announce and Warn are never called twice at once.
	Announce func(alert.Run)
	Warn     func(error)
}

type watcher struct {
	Config
	files *fileEvents
	known baseline
	sizes readSizes
	// inputs describes the Inputs as they last were.
	inputs string
	// lookedMeanwhile says that a quick look has found something since the full sweep began.
	lookedMeanwhile bool
	// changed and started wait for the next quick look.
	changed                    map[string]bool
	started                    []int
	looking, sweeping          bool
	nextFull, rested, nextLook time.Time
	done                       chan alert.Run
	running                    sync.WaitGroup
}

// Run watches until ctx ends.
//
// It watches each folder that the last sweep read, in containers too, and each file that has a hard link
// or that a pointer, a link or the ledger names. A quick look reads a process's environment, command line
// and deleted files, and a changed file with the files that it names. It reads a database whole. It does
// not report a text that resembles known keys too much to be compared.
func Run(ctx context.Context, config Config) {
	w := &watcher{Config: config, files: newFileEvents(config.Root), sizes: readSizes{}, changed: map[string]bool{}, done: make(chan alert.Run, 2)}
	defer w.files.close()
	defer w.running.Wait()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ctx.Err() == nil {
		w.step(ctx)
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case run := <-w.done:
			if ctx.Err() == nil {
				w.finish(run)
			}
		}
	}
}

// step lets a quick look run beside a full sweep, which may take minutes.
func (w *watcher) step(ctx context.Context) {
	complete, err := w.files.collect(w.changed)
	if err != nil {
		w.Warn(err)
	}
	started, ended := w.Processes.Poll()
	if w.started = append(w.started, started...); !complete || len(w.changed)+len(w.started) > maxWaiting {
		w.changed, w.started = map[string]bool{}, nil
		w.sweepSoon()
	}
	if inputs := describe(w.Inputs); inputs != w.inputs || w.known.affectedBy(w.changed, ended) || w.files.reachedThrough(ended) {
		w.inputs = inputs
		w.sweepSoon()
	}
	now := time.Now()
	if !w.sweeping && !now.Before(w.nextFull) && !now.Before(w.rested) {
		w.sweeping, w.lookedMeanwhile, w.nextFull = true, false, now.Add(w.Interval)
		w.Processes.Forget()
		w.start(ctx, nil)
	}
	if w.looking || now.Before(w.nextLook) {
		return
	}
	if changes := w.takeChanges(); len(changes.Paths)+len(changes.PIDs) > 0 {
		w.looking = true
		w.start(ctx, changes)
	}
}

func (w *watcher) takeChanges() *scan.Changes {
	changes := &scan.Changes{PIDs: w.started, From: map[string]int64{}}
	w.started = nil
	for name := range w.changed {
		if len(changes.Paths) == maxChanges {
			break
		}
		delete(w.changed, name)
		// What has gone or is empty holds no key. A name can, but that is rare enough for the full sweep.
		if info, err := os.Lstat(filepath.Join(w.Root, name)); err == nil && (info.IsDir() || info.Size() > 0) {
			changes.Paths, changes.From[name] = append(changes.Paths, name), w.sizes.unreadFrom(name, info)
		}
	}
	return changes
}

// describe gives a text that changes when one of the files does.
func describe(inputs []string) string {
	var text strings.Builder
	for _, input := range inputs {
		_ = filepath.WalkDir(input, func(name string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(name); err == nil {
				fmt.Fprintln(&text, info.Size(), info.ModTime())
			}
			return nil
		})
	}
	return text.String()
}

func (w *watcher) sweepSoon() { w.nextFull = time.Time{} }

func (w *watcher) start(ctx context.Context, changes *scan.Changes) {
	w.running.Go(func() { w.done <- w.Sweep(ctx, changes, w.files.add) })
}

func (w *watcher) finish(run alert.Run) {
	if !run.Quick {
		w.sweeping, w.rested = false, time.Now().Add(max(shortestRest, restRatio*time.Since(run.Started)))
		if latest := time.Now().Add(w.Interval); w.rested.After(latest) {
			w.rested = latest
		}
		// The sweep may have passed the place before the key came, or the key may have gone again.
		if w.known.learn(run.Report); w.lookedMeanwhile {
			w.sweepSoon()
		}
		w.Announce(run)
		return
	}
	w.looking, w.nextLook = false, time.Now().Add(min(time.Since(run.Started), tick))
	// A full sweep settles what a quick look cannot, and reports an error once.
	if run.Err != nil || !w.known.keepCertain(run.Report) {
		w.sweepSoon()
	}
	if run.Err = nil; run.Report != nil && len(run.Report.Keys) > 0 {
		w.lookedMeanwhile = true
		w.Announce(run)
	}
}
