package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// An agentView counts an agent's claims, once for each machine. A review is done once for all of them.
type agentView struct {
	Name, Owners string
	Machines     int
	// KeptHere are those of Kept that were found. Unwanted are the other keys that were.
	Kept, KeptHere, Unwanted, Overdue, Findings int
	Bar                                         bar

	progress progress
	overdue  map[review]bool
	owners   map[string]bool
	hosts    map[*fleet.Host]bool
}

// viewAgents puts those with the most to do first.
func viewAgents(f *fleet.Fleet) []*agentView {
	agents := map[string]*agentView{}
	on := func(name string, h *fleet.Host) *agentView {
		if agents[name] == nil {
			agents[name] = &agentView{Name: name, overdue: map[review]bool{}, owners: map[string]bool{}, hosts: map[*fleet.Host]bool{}}
		}
		agents[name].hosts[h] = true
		return agents[name]
	}
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for c := range f.Claims() {
		a, kept := on(cmp.Or(agentOf(c.Row), noAgent), c.Host), c.Action == declared.Keep
		a.owners[c.Owner] = true
		a.progress.add(c.Row)
		count(&a.Kept, kept)
		count(&a.KeptHere, kept && c.IsHere() && c.Status != inventory.Mismatched)
		count(&a.Unwanted, !kept && c.Status.IsFinding())
		if c.Overdue {
			a.overdue[review{c.Owner, c.Expires, c.Agent, c.Name, c.Reason, true}] = true
		}
		count(&a.Findings, c.Status.IsFinding())
	}
	for _, h := range f.Reports() {
		for _, a := range h.Report.Agents {
			if a.Name != "" {
				on(a.Name, h)
			}
		}
	}
	for _, a := range agents {
		delete(a.owners, "")
		a.Overdue = len(a.overdue)
		a.Owners, a.Machines, a.Bar = someOf(slices.Sorted(maps.Keys(a.owners)), linkedMachines), len(a.hosts), doneFirst(a.Name, a.progress)
	}
	return slices.SortedFunc(maps.Values(agents), func(a, b *agentView) int {
		return cmp.Or(b.Findings-a.Findings, b.Overdue-a.Overdue, strings.Compare(a.Name, b.Name))
	})
}
