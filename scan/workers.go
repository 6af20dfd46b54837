package scan

import (
	"runtime"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const (
	// maxWorkers keeps memory flat on a machine with many cores.
	maxWorkers = 16
	// maxQueued lets the walk run ahead, so that no thread sleeps and wakes for each file. Each holds a descriptor.
	maxQueued = 64
)

func (s *sweep) startWorkers() (stop func()) {
	s.jobs = make(chan func(), maxQueued)
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		go func() {
			for job := range s.jobs {
				job()
				s.busy.Done()
			}
		}()
	}
	return func() { close(s.jobs) }
}

// spawn queues job for a worker, waiting for room.
func (s *sweep) spawn(where Gap, job func()) {
	s.busy.Add(1)
	s.jobs <- func() { s.guarded(where, job) }
}

// guarded turns a fault of ours into a gap, without the panic's message, which could quote a value.
func (s *sweep) guarded(where Gap, job func()) {
	defer func() {
		if recover() != nil {
			where.Code, where.Reason = gapcode.InternalError, "keysweep failed while reading it; please report this"
			s.tally.gap(where)
		}
	}()
	job()
}
