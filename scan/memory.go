package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/hostfs"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/internal/procs"
)

// readMemory comes after the files, so that it can look for what they hold.
func (s *sweep) readMemory() {
	if !s.Memory || s.live.table == nil {
		return
	}
	reader := &memoryReader{s, extract.Extractor{Rules: s.rules, Known: s.known()}, map[hostfs.ID]*extract.Haul{}}
	for _, p := range s.live.table.Sorted() {
		// A process that denies its environment has its gap. Another keysweep holds what it has found.
		if s.ctx.Err() != nil || p.Unread != "" || procs.SameProgram(s.live.dir, p) {
			continue
		}
		s.guarded(Gap{PID: p.PID}, func() {
			if err := reader.read(p); errors.Is(err, errors.ErrUnsupported) {
				s.tally.gap(Gap{Path: "/proc", Reason: "this system does not show the memory of processes"})
			} else if err != nil && !hostfs.Absent(err) && s.ctx.Err() == nil {
				s.tally.gap(Gap{PID: p.PID, Reason: "memory: " + reasonOf(err)})
			}
		})
	}
	s.tally.dropGarbled()
}

type memoryReader struct {
	*sweep
	extractor extract.Extractor
	// shared has each mapped file that has been read.
	shared map[hostfs.ID]*extract.Haul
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
	haul, err := r.extractor.Memory(r.ctx, counted)
	r.tally.keep(h, haul)
	r.tally.countMemory(counted.total)
	for _, mapped := range memory.Shared {
		haul, sharedErr := r.readShared(mapped)
		if haul != nil {
			r.tally.keep(h, haul)
		}
		// Only root may open a mapping. The pages that the process has in use have been read all the same.
		if sharedErr != nil && !hostfs.Absent(sharedErr) && !errors.Is(sharedErr, fs.ErrPermission) {
			err = fmt.Errorf("a shared mapping: %w", sharedErr)
		}
	}
	return err
}

func (r *memoryReader) readShared(mapped procs.OpenFile) (*extract.Haul, error) {
	opened, err := hostfs.OpenDescriptor(mapped.Link, mapped.Name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	haul, seen := r.shared[opened.ID]
	if !seen && !places.InSystem(mapped.Name) { // a library that an upgrade has replaced
		haul, err = r.extractor.Memory(r.ctx, opened.Data())
		r.shared[opened.ID] = haul
	}
	return haul, err
}

// dropGarbled removes the bad copies that memory holds of a value: cut short,
// partly overwritten, or run together with the next string.
func (t *tally) dropGarbled() {
	defer t.lock()()
	sure, holders := map[string]bool{}, map[string]int{}
	for _, held := range t.holdings {
		for _, found := range held.Values {
			value := found.Value.Reveal()
			holders[value]++
			sure[value] = sure[value] || found.Exact || held.Source != SourceMemory
		}
	}
	garbled := map[string]bool{}
	// In sorted order, the copies of one value are neighbours.
	for values := t.distinctValues(); len(values) > 0; {
		n := 1
		for n < len(values) && sameStart(values[0].Reveal(), values[n].Reveal()) {
			n++
		}
		best := values[0].Reveal()
		for _, each := range values[:n] {
			if value := each.Reveal(); !sure[best] && (sure[value] || holders[value] > holders[best]) {
				best = value
			}
		}
		for _, each := range values[:n] {
			value := each.Reveal()
			garbled[value] = !sure[value] && value != best && sameStart(value, best)
		}
		values = values[n:]
	}
	for _, held := range t.holdings {
		held.Drop(func(value string) bool { return garbled[value] })
	}
}

// sameStart reports whether two values start alike for longer than two keys of one vendor do.
func sameStart(a, b string) bool {
	const shortest, pastAnyPrefix = 16, 40
	if n := min(len(a), len(b)); a[:n] == b[:n] {
		return n >= shortest
	}
	// Different JWTs and private keys share long starts.
	structured := slices.ContainsFunc([]string{"eyJ", "-----", "://"}, func(mark string) bool { return strings.Contains(a, mark) })
	return !structured && min(len(a), len(b)) >= pastAnyPrefix && a[:pastAnyPrefix] == b[:pastAnyPrefix]
}
