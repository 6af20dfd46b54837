package scan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
)

// readMemory comes after the files, so that it can look for what they hold.
func (s *sweep) readMemory() {
	if s.SkipMemory || s.live.table == nil {
		return
	}
	declared := func(value secret.Value) bool {
		return slices.Contains(s.Fingerprints, secret.Fingerprint(s.FingerprintKey, value))
	}
	s.readAllMemory(true)
	// A value that one process has under a name, another may have under none.
	if s.tally.dropGarbled(declared) > 0 {
		s.readAllMemory(false)
		s.tally.dropGarbled(declared)
	}
}

func (s *sweep) readAllMemory(first bool) {
	reader := &memoryReader{s, first, extract.Extractor{Rules: s.rules, Known: s.known(), Wanted: s.wanted()}, heldFiles{}}
	for _, p := range s.live.table.Sorted() {
		// A process that denies its environment has its gap. Another keysweep holds what it has found.
		if s.ctx.Err() != nil || p.Unread != nil || procs.SameProgram(s.live.dir, p) {
			continue
		}
		s.guarded(Gap{PID: p.PID}, func() {
			if err := reader.read(p); errors.Is(err, errors.ErrUnsupported) {
				s.tally.gap(Gap{Path: "/proc", Code: gapcode.Unsupported, Reason: "this system does not show the memory of processes"})
			} else if err != nil && !hostfs.Absent(err) && s.ctx.Err() == nil {
				s.tally.gap(Gap{PID: p.PID, Code: gapcode.Of(err), Reason: "memory: " + hostfs.Reason(err)})
			}
		})
	}
}

type memoryReader struct {
	*sweep
	first     bool
	extractor extract.Extractor
	shared    heldFiles
}

func (r *memoryReader) read(p *procs.Process) error {
	memory, err := procs.OpenMemory(r.live.dir, p)
	if err != nil {
		return err
	}
	defer memory.Close()
	h := holder{Sighting: r.about(p)}
	h.Source = SourceMemory
	counted := &countingReader{Reader: memory}
	extracted, err := r.extractor.Memory(r.ctx, counted)
	r.tally.keep(h, extracted)
	if r.first {
		r.tally.countMemory(counted.total)
	}
	for _, mapped := range memory.Shared {
		if places.InSystem(mapped.Name) { // a library that an upgrade has replaced
			continue
		}
		extracted, sharedErr := r.shared.read(mapped, func(opened *hostfs.File) (*extract.Result, error) {
			return r.extractor.Memory(r.ctx, opened.Data())
		})
		if extracted != nil {
			r.tally.keep(h, extracted)
		}
		if sharedErr != nil && !hostfs.Absent(sharedErr) {
			err = fmt.Errorf("a shared mapping: %w", sharedErr)
		}
	}
	if err == nil && memory.Secret {
		err = gapcode.Errorf(gapcode.Unsupported, "it has pages that the kernel hides even from root")
	}
	return err
}
