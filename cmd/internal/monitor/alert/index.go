package alert

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/inventory"
)

// Findings that share an identity are the same thing. They are looked up by it,
// since a flood makes too many to compare each with every other.
type identity struct {
	status, fingerprint, agent, name, kind, place string
	placeless                                     bool
}

func (f Finding) byValue() []identity {
	if f.Fingerprint == "" {
		return nil
	}
	return []identity{{status: f.Status, fingerprint: f.Fingerprint}}
}

// bySlot takes a token that has refreshed itself for the one that it replaced.
func (f Finding) bySlot() (slots []identity) {
	slot := identity{status: f.Status, agent: f.Agent, name: f.Name, kind: f.Kind, placeless: len(f.Places) == 0}
	if slot.placeless {
		return []identity{slot}
	}
	for _, slot.place = range f.Places {
		slots = append(slots, slot)
	}
	return slots
}

// A pool gives out each of its findings once.
type pool struct {
	findings []Finding
	taken    []bool
}

// taker returns a function that takes the first finding which shares an identity with f, or returns nil.
func (p *pool) taker(identities func(Finding) []identity) func(f Finding) *Finding {
	waiting := map[identity][]int{}
	for i, f := range p.findings {
		for _, id := range identities(f) {
			waiting[id] = append(waiting[id], i)
		}
	}
	return func(f Finding) *Finding {
		first := len(p.findings)
		for _, id := range identities(f) {
			queue := waiting[id]
			for len(queue) > 0 && p.taken[queue[0]] {
				queue = queue[1:]
				waiting[id] = queue
			}
			if len(queue) > 0 {
				first = min(first, queue[0])
			}
		}
		if first == len(p.findings) {
			return nil
		}
		p.taken[first] = true
		return &p.findings[first]
	}
}

func (p *pool) rest() (findings []Finding) {
	for i, f := range p.findings {
		if !p.taken[i] {
			findings = append(findings, f)
		}
	}
	return findings
}

// An index knows where some findings have their gaps and their undeclared keys.
type index struct {
	undeclared  map[kindAt]bool
	gapPlaces   map[string]bool
	gapLineages map[string]bool
	gapPIDs     map[int]bool
}

type kindAt struct{ kind, place string }

func indexOf(findings []Finding) index {
	x := index{map[kindAt]bool{}, map[string]bool{}, map[string]bool{}, map[int]bool{}}
	for _, f := range findings {
		x.add(f)
	}
	return x
}

func (x index) add(f Finding) {
	switch f.Status {
	case string(inventory.Unexpected):
		for _, place := range f.Places {
			x.undeclared[kindAt{f.Kind, place}] = true
		}
	case statusGap:
		for _, place := range f.Places {
			x.gapPlaces[place], x.gapLineages[lineageOf(place)] = true, true
		}
		for _, pid := range f.PIDs {
			x.gapPIDs[pid] = true
		}
	}
}

// repeats recognises a token that comes or goes in a process which is known to hold others of its kind.
func (x index) repeats(f Finding) bool {
	return f.Status == string(inventory.Unexpected) && slices.ContainsFunc(f.Places, func(place string) bool {
		return x.undeclared[kindAt{f.Kind, place}]
	})
}

// hides reports whether a gap is at one of f's processes, at or above one of its places, or at a later name of one of its files.
func (x index) hides(f Finding) bool {
	return slices.ContainsFunc(f.PIDs, func(pid int) bool { return x.gapPIDs[pid] }) || slices.ContainsFunc(f.Places, x.withinGap)
}

func (x index) withinGap(place string) bool {
	if strings.HasPrefix(place, "/") && x.gapLineages[lineageOf(place)] {
		return true
	}
	for above := place; ; {
		for _, gap := range []string{above, above + "/"} {
			if x.gapPlaces[gap] && places.Within(place, gap) {
				return true
			}
		}
		slash := strings.LastIndexByte(above, '/')
		if slash < 0 {
			return false
		}
		above = above[:slash]
	}
}
