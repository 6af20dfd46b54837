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
	Sweep func(ctx context.Context, changes *scan.Changes, visited func(path string, folder bool)) (_ alert.Run, cpu time.Duration)
	// Announce and Warn are never called twice at once.
	Announce func(alert.Run)
	Warn     func(error)
}

type watcher struct {
	Config
	files *fileEvents
	queue *queue
	known baseline
	// inputs describes the Inputs as they last were.
	inputs           string
	sweeping         bool
	nextFull, rested time.Time
	done             chan outcome
	running          sync.WaitGroup
}

// An outcome is of a quick look, or else of a full sweep that its payers, if any, called for.
type outcome struct {
	alert.Run
	cost   time.Duration
	look   *look
	payers []string
}

// lostEvents pays for the full sweeps that an overflow of the kernel's queue calls for.
const lostEvents = ""

// Run watches until ctx ends.
//
// It watches each folder that the last sweep read, in containers too, and each file that has a hard link
// or that a pointer, a link or the ledger names. A quick look reads a process's environment, command line
// and deleted files, and a changed file with the files that it names. It reads a database whole. It does
// not report a text that resembles known keys too much to be compared.
func Run(ctx context.Context, config Config) {
	w := &watcher{Config: config, files: newFileEvents(config.Root), queue: newQueue(config.Root), done: make(chan outcome, 2+maxAlone)}
	defer w.files.close()
	defer w.running.Wait()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ctx.Err() == nil {
		w.step(ctx)
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case o := <-w.done:
			switch {
			case ctx.Err() != nil:
			case o.look != nil:
				w.finishLook(o)
			default:
				w.finishSweep(o)
			}
		}
	}
}

// step lets quick looks run beside a full sweep, which may take minutes.
func (w *watcher) step(ctx context.Context) {
	changed, complete, err := w.files.collect()
	if err != nil {
		w.Warn(err)
	}
	if !complete {
		w.queue.askForSweep(lostEvents)
	}
	w.queue.askForSweep(w.known.affectedBy(changed)...)
	started, ended := w.Processes.Poll()
	now := time.Now()
	if !w.queue.add(changed, started, now) {
		w.sweepSoon()
	}
	if inputs := describe(w.Inputs); inputs != w.inputs || w.known.heldBy(ended) || w.files.reachedThrough(ended) {
		w.inputs = inputs
		w.sweepSoon()
	}
	if !w.sweeping && !now.Before(w.rested) {
		if !now.Before(w.nextFull) {
			w.startSweep(ctx, nil)
		} else if payers := w.queue.payers(now); len(payers) > 0 {
			w.startSweep(ctx, payers)
		}
	}
	for _, l := range w.queue.take(now) {
		w.start(ctx, &l.Changes, outcome{look: l})
	}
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

func (w *watcher) startSweep(ctx context.Context, payers []string) {
	w.sweeping, w.nextFull = true, time.Now().Add(w.Interval)
	clear(w.queue.asking)
	w.Processes.Forget()
	w.start(ctx, nil, outcome{payers: payers})
}

func (w *watcher) start(ctx context.Context, changes *scan.Changes, o outcome) {
	w.running.Go(func() {
		o.Run, o.cost = w.Sweep(ctx, changes, w.files.add)
		w.done <- o
	})
}

func (w *watcher) finishSweep(o outcome) {
	now := time.Now()
	w.sweeping, w.rested = false, now.Add(min(max(shortestRest, restRatio*now.Sub(o.Started)), w.Interval))
	w.queue.swept(o.payers, o.cost, now)
	w.known.learn(o.Report)
	w.Announce(o.Run)
}

func (w *watcher) finishLook(o outcome) {
	w.queue.done(o.look, o.cost, time.Since(o.Started), time.Now())
	// A full sweep settles what a quick look cannot, and reports an error once.
	unsettled := []spot{{}}
	if o.Err == nil {
		unsettled = w.known.keepCertain(o.Report)
	}
	if o.Err = nil; o.Report != nil && len(o.Report.Keys) > 0 {
		if w.sweeping { // it may have passed the place before the key came, or the key may go again
			unsettled = append(unsettled, spotsOf(o.Report.Keys...)...)
		}
		w.Announce(o.Run)
	}
	for _, at := range unsettled {
		causes := o.look.causes(at)
		if w.queue.askForSweep(causes...); len(causes) == 0 {
			w.sweepSoon()
		}
	}
}
