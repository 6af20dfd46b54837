package scan

import (
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// A late value is one that turns up first in memory. Each is searched for in the processes that are still to
// be read, which spares those a second reading. It may yet prove a bad copy, so what that search finds is held back.

// mostLate bounds the work for a flood of values. Past it, processes are read again.
const mostLate = 32

type lateValues struct {
	*sweep
	// early are the values from before memory was read, and list has the late ones in their order.
	early, list []secret.Value
	// rank is 0 for an early value, and counts from 1 for those of list.
	rank map[string]int
	told map[string]bool
	// sought is how many of list the present search is for, and soughtIn says so for each process that has been read.
	sought   int
	soughtIn map[int]int
	holds    map[heldValue]bool
	heldBack []*holding
}

type heldValue struct {
	pid   int
	value string
}

func (s *sweep) newLateValues() *lateValues {
	l := &lateValues{sweep: s, early: s.tally.values(), rank: map[string]int{}, told: s.toldFingerprints(), soughtIn: map[int]int{}, holds: map[heldValue]bool{}}
	for _, value := range l.early {
		l.rank[value.Reveal()] = 0
	}
	return l
}

// keep gives the tally what a search without the late values would have found.
func (l *lateValues) keep(h holder, extracted *extract.Result) {
	var sure extract.Result
	sure.Merge(extracted)
	back, onlySought := &holding{holder: h}, map[string]bool{}
	for _, found := range sure.Values {
		text := found.Value.Reveal()
		rank, met := l.rank[text]
		if !met && len(l.list) < mostLate {
			l.list = append(l.list, found.Value)
			rank, l.rank[text] = len(l.list), len(l.list)
		}
		if rank == 0 {
			continue
		}
		if l.holds[heldValue{h.PID, text}] = true; found.Exact && !l.told[secret.Fingerprint(l.FingerprintKey, found.Value)] {
			back.Values = append(back.Values, new(*found))
			found.Exact, onlySought[text] = false, found.Kind == ""
			if found.ByRule != nil { // that has its name
				found.Locations = []extract.Location{*found.ByRule}
			}
		}
	}
	if len(back.Values) > 0 {
		l.heldBack = append(l.heldBack, back)
	}
	sure.Drop(func(value string) bool { return onlySought[value] })
	l.tally.keep(h, &sure)
}

// next notes that p has been read, and returns a new search if that has given late values.
func (l *lateValues) next(p *procs.Process) *rules.Known {
	if l.soughtIn[p.PID] = l.sought; l.sought == len(l.list) {
		return nil
	}
	l.sought = len(l.list)
	return l.knownOf(slices.Concat(l.early, l.list))
}

// settle returns the late values that the tally still has, and gives it their places that were held back.
func (l *lateValues) settle() []secret.Value {
	kept := map[string]bool{}
	values := slices.DeleteFunc(l.tally.values(), func(value secret.Value) bool {
		kept[value.Reveal()] = true
		rank, met := l.rank[value.Reveal()]
		return met && rank == 0
	})
	for _, back := range l.heldBack {
		back.Drop(func(value string) bool { return !kept[value] })
		l.tally.keep(back.holder, &back.Result)
	}
	return values
}

// mayHaveMissed reports whether p could hold one of values without the tally knowing.
func (l *lateValues) mayHaveMissed(p *procs.Process, values []secret.Value) bool {
	return slices.ContainsFunc(values, func(value secret.Value) bool {
		rank, met := l.rank[value.Reveal()]
		return !met || rank > l.soughtIn[p.PID] && !l.holds[heldValue{p.PID, value.Reveal()}]
	})
}
