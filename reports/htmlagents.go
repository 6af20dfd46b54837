package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// An agentView counts an agent's claims, once for each machine. A review is done once for all of them.
type agentView struct {
	Name, Owners string
	Machines     int
	tally
	Overdue, Findings int
	// Readable are the keys that it can read and has no claim on, and ReadableFindings those of them that are findings.
	Readable, ReadableFindings int
	Bar                        bar

	progress progress
	owners   map[string]bool
	hosts    map[*fleet.Host]bool
}

// viewAgents puts those with the most to do first.
func viewAgents(f *fleet.Fleet, reviews []*dueReview) []*agentView {
	agents := map[string]*agentView{}
	on := func(name string, h *fleet.Host) *agentView {
		if agents[name] == nil {
			agents[name] = &agentView{Name: name, owners: map[string]bool{}, hosts: map[*fleet.Host]bool{}}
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
		a := on(cmp.Or(agentOf(c.Row), noAgent), c.Host)
		a.owners[c.Owner] = true
		a.progress.add(c.Row)
		a.add(c)
		count(&a.Findings, c.Status.IsFinding())
	}
	for name, c := range borrowed(f) {
		a := on(name, c.Host)
		a.Readable++
		count(&a.ReadableFindings, c.Status.IsFinding())
	}
	for _, h := range f.Reports() {
		for _, a := range h.Report.Agents {
			if a.Name != "" {
				on(a.Name, h)
			}
		}
	}
	for _, r := range reviews {
		if a := agents[r.Agent]; a != nil && r.Overdue {
			a.Overdue++
		}
	}
	for _, a := range agents {
		delete(a.owners, "")
		a.Owners, a.Machines, a.Bar = someOf(slices.Sorted(maps.Keys(a.owners)), linkedMachines), len(a.hosts), doneFirst(a.Name, a.progress)
	}
	return slices.SortedFunc(maps.Values(agents), func(a, b *agentView) int {
		return cmp.Or(b.Findings-a.Findings, b.Overdue-a.Overdue, b.ReadableFindings-a.ReadableFindings, strings.Compare(a.Name, b.Name))
	})
}
