package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// readMemory comes after the files, so that it can look for what they hold.
func (s *sweep) readMemory() {
	if s.SkipMemory || s.live.table == nil {
		return
	}
	declared := func(value secret.Value) bool {
		return slices.Contains(s.Fingerprints, secret.Fingerprint(s.FingerprintKey, value))
	}
	// A process that denies its environment has its gap. Another keysweep holds what it has found.
	processes := slices.DeleteFunc(slices.Clone(s.live.table.Sorted()), func(p *procs.Process) bool { return p.Unread != nil || procs.SameProgram(s.live.dir, p) })
	// Those that are read before a value turns up may have to be read again, so the small ones come first.
	slices.SortStableFunc(processes, func(a, b *procs.Process) int { return cmp.Compare(a.Pages, b.Pages) })
	late := s.newLateValues()
	reader := &memoryReader{s, extract.Extractor{Rules: s.rules, Known: s.known(), Wanted: s.wanted()}, heldFiles{}}
	for _, p := range processes {
		reader.readOrReport(p, late.keep)
		if known := late.next(p); known != nil {
			reader.extractor.Known, reader.shared = known, heldFiles{}
		}
	}
	// A value that one process has under a name, another may have under none.
	if s.tally.dropGarbled(declared) == 0 {
		return
	}
	values := late.settle()
	reader.extractor.Known, _ = rules.NewKnown(s.FingerprintKey, values) // only a trace can be at fault
	reader.extractor.KnownOnly, reader.shared = true, heldFiles{}
	for _, p := range processes {
		if !reader.extractor.Known.Empty() && late.mayHaveMissed(p, values) {
			reader.readOrReport(p, s.tally.keep)
		}
	}
}

type memoryReader struct {
	*sweep
	extractor extract.Extractor
	shared    heldFiles
}

func (r *memoryReader) readOrReport(p *procs.Process, keep func(holder, *extract.Result)) {
	if r.ctx.Err() != nil {
		return
	}
	r.guarded(Gap{PID: p.PID}, func() {
		if err := r.read(p, keep); errors.Is(err, errors.ErrUnsupported) {
			r.tally.gap(Gap{Path: "/proc", Code: gapcode.Unsupported, Reason: "this system does not show the memory of processes"})
		} else if err != nil && !hostfs.Absent(err) && r.ctx.Err() == nil {
			r.tally.gap(Gap{PID: p.PID, Code: gapcode.Of(err), Reason: "memory: " + hostfs.Reason(err)})
		}
	})
}

func (r *memoryReader) read(p *procs.Process, keep func(holder, *extract.Result)) error {
	memory, err := procs.OpenMemory(r.live.dir, p)
	if err != nil {
		return err
	}
	defer memory.Close()
	h := holder{Sighting: r.about(p)}
	h.Source = SourceMemory
	counted := &countingReader{Reader: memory}
	extracted, err := r.extractor.Memory(r.ctx, counted)
	keep(h, extracted)
	if !r.extractor.KnownOnly {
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
			keep(h, extracted)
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
