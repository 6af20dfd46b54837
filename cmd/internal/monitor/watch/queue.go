package watch

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/keysweep/keysweep/scan"
)

const (
	// A file whose look may cost this much gets a worker of its own, so that no other waits for it or pays for it.
	costly   = 200 * time.Millisecond
	maxAlone = 4
	// settle is how long a new file waits in a folder where many have been gone as soon as they were read.
	settle = 2 * time.Second
)

// A queue decides when each changed file is read, and when one may call for a full sweep.
// Either is charged to the file, which then waits until it has paid. No file waits for another's debt.
type queue struct {
	root  string
	sizes readSizes
	// waiting has the time of each file's first change that has not been read.
	waiting map[string]time.Time
	started []int
	// reading has the files of the looks under way: one shared, and some that are alone.
	reading map[string]bool
	shared  bool
	alone   int
	// nextShared lets changes gather, so that a stream of them does not keep a core busy.
	nextShared time.Time
	// asking has the files that call for a full sweep.
	asking map[string]bool
	// passing is for folders, which pay for temporary files, as each has a new name.
	looks, sweeps, passing budget
	nextTidy               time.Time
}

// A look is the work of one worker.
type look struct {
	scan.Changes
	alone bool
}

func newQueue(root string) *queue {
	return &queue{
		root: root, sizes: readSizes{}, waiting: map[string]time.Time{}, reading: map[string]bool{}, asking: map[string]bool{},
		looks: budget{}, sweeps: budget{}, passing: budget{},
	}
}

// add reports whether there was room. If not, it has dropped all, as a full sweep is quicker.
func (q *queue) add(changed map[string]bool, started []int, now time.Time) bool {
	for name := range changed {
		if _, ok := q.waiting[name]; !ok {
			q.waiting[name] = now
		}
	}
	if now.After(q.nextTidy) {
		for _, b := range []budget{q.looks, q.sweeps, q.passing} {
			b.forgetPaid(now)
		}
		q.nextTidy = now.Add(10 * time.Second)
	}
	if q.started = append(q.started, started...); len(q.waiting)+len(q.started) > maxWaiting {
		q.waiting, q.started = map[string]time.Time{}, nil
		return false
	}
	return true
}

// take returns the looks to start now. Each must be given to done.
func (q *queue) take(now time.Time) (looks []*look) {
	if q.shared || now.Before(q.nextShared) {
		return nil
	}
	shared := &look{Changes: scan.Changes{PIDs: q.started, From: map[string]int64{}}}
	q.started = nil
	for name := range q.waiting {
		if len(shared.Paths) == maxChanges {
			break
		}
		info := q.due(name, now)
		if info == nil {
			continue
		}
		into := shared
		if a := q.looks[name]; a.last >= costly || a.charges == 0 && info.Size() > smallFile {
			if q.alone == maxAlone {
				continue
			}
			into = &look{scan.Changes{From: map[string]int64{}}, true}
			looks, q.alone = append(looks, into), q.alone+1
		}
		delete(q.waiting, name)
		q.reading[name] = true
		into.Paths, into.From[name] = append(into.Paths, name), q.sizes.unreadFrom(filepath.Join(q.root, name), info)
	}
	if q.shared = len(shared.Paths)+len(shared.PIDs) > 0; q.shared {
		looks = append(looks, shared)
	}
	return looks
}

// due returns nil for a file that must wait, or that needs no look and so has stopped waiting.
func (q *queue) due(name string, now time.Time) fs.FileInfo {
	if q.reading[name] {
		return nil
	}
	a, folder := q.looks[name], path.Dir(name)
	if a.charges > 1 && q.looks.owed(name, now) > credit {
		return nil
	}
	// What has gone or is empty holds no key. A name can, but that is rare enough for the full sweep.
	info, err := os.Lstat(filepath.Join(q.root, name))
	if err != nil && a.charges == 1 {
		q.passing.charge(folder, a.last, now)
		a.charges++
		q.looks[name] = a
	}
	if err != nil || !info.IsDir() && info.Size() == 0 {
		delete(q.waiting, name)
		return nil
	}
	if q.looks.owed(name, now) > credit || a.charges == 0 && q.passing.owed(folder, now) > credit && now.Sub(q.waiting[name]) < settle {
		return nil
	}
	return info
}

// done charges the CPU time of a look, which took so long by the clock.
func (q *queue) done(l *look, cost, took time.Duration, now time.Time) {
	if l.alone {
		q.alone--
	} else {
		q.shared, q.nextShared = false, now.Add(min(took, tick))
	}
	// It is not known which of several was costly, so each is only marked to be read alone the next time.
	if count := len(l.Paths) + len(l.PIDs); count > 1 {
		cost = min(cost/time.Duration(count), costly)
	}
	for _, name := range l.Paths {
		delete(q.reading, name)
		q.looks.charge(name, cost, now)
	}
}

// askForSweep notes that only a full sweep can settle what has happened to these files.
func (q *queue) askForSweep(names ...string) {
	for _, name := range names {
		q.asking[name] = true
	}
}

// payers returns the files that call for a full sweep and may have one now. Each may owe
// for one, so that a key which comes and goes again is settled at once both times.
func (q *queue) payers(now time.Time) (names []string) {
	for name := range q.asking {
		if q.sweeps.owed(name, now) <= max(credit, q.sweeps[name].last) {
			names = append(names, name)
		}
	}
	return names
}

func (q *queue) swept(payers []string, cost time.Duration, now time.Time) {
	for _, name := range payers {
		q.sweeps.charge(name, cost/time.Duration(len(payers)), now)
	}
}

// causes returns the files of the look that led to a place, or none if one of its processes did.
func (l *look) causes(at spot) []string {
	for _, name := range at.paths() {
		if _, ok := l.From[name]; ok {
			return []string{name}
		}
	}
	if slices.Contains(l.PIDs, at.pid) {
		return nil
	}
	return l.Paths
}
