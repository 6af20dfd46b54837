// Package watch keeps a machine under watch: a quick look at each file that
// changes and each process that starts, and a full sweep on an interval.
package watch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/keysweep/keysweep/internal/alert"
	"github.com/keysweep/keysweep/internal/procs"
	"github.com/keysweep/keysweep/scan"
)

const (
	// tick is how often changes are collected. It also spaces the quick looks.
	tick = 400 * time.Millisecond
	// A full sweep that a change calls for waits so long after the last, and for
	// restRatio times that one's length, so that no change can keep a core busy.
	shortestRest = 2 * time.Second
	restRatio    = 10
	// maxChanges is how many are worth a quick look. More call for a full sweep.
	maxChanges = 2000
)

// A Config says what to watch and how to sweep it.
type Config struct {
	Interval time.Duration
	// Root is the folder that stands for "/", if any.
	Root      string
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
	known knowledge
	// changed and started wait for the next quick look.
	changed                    map[string]bool
	started                    []int
	looking, sweeping          bool
	nextFull, rested, lastLook time.Time
	done                       chan alert.Run
	running                    sync.WaitGroup
}

// Run watches until ctx ends.
func Run(ctx context.Context, config Config) {
	w := &watcher{Config: config, files: newFileEvents(config.Root), changed: map[string]bool{}, done: make(chan alert.Run, 2)}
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
	if w.started = append(w.started, started...); !complete || len(w.changed)+len(w.started) > maxChanges {
		w.changed, w.started = map[string]bool{}, nil
		w.sweepSoon()
	}
	if w.known.affectedBy(w.changed, ended) {
		w.sweepSoon()
	}
	now := time.Now()
	if !w.sweeping && !now.Before(w.nextFull) && !now.Before(w.rested) {
		w.sweeping, w.nextFull = true, now.Add(w.Interval)
		w.start(ctx, nil)
	}
	if !w.looking && len(w.changed)+len(w.started) > 0 && now.Sub(w.lastLook) >= tick/2 {
		changes := &scan.Changes{Paths: slices.Sorted(maps.Keys(w.changed)), PIDs: w.started}
		w.looking, w.lastLook, w.changed, w.started = true, now, map[string]bool{}, nil
		w.start(ctx, changes)
	}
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
		w.known.learn(run.Report)
		w.Announce(run)
		return
	}
	w.looking = false
	// A full sweep settles what a quick look cannot, and reports an error once.
	if run.Err != nil || !w.known.keepCertain(run.Report) {
		w.sweepSoon()
	}
	if run.Err = nil; run.Report != nil && len(run.Report.Keys) > 0 {
		w.Announce(run)
	}
}
