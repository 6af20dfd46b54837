package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// An agent is one item of the draft: an account, or one of its units.
type agent struct {
	name, user, unit string
	declared         bool
	seen             []scan.Agent
	keys             []inventory.Row
}

// agentsOf makes what an account runs outside any unit part of its first unit, as a sweep takes it.
func agentsOf(report *inventory.Report) (agents []*agent) {
	taken := names{}
	unitsFirst := func(a, b scan.Agent) int { return min(len(b.Unit), 1) - min(len(a.Unit), 1) }
	for _, s := range slices.SortedStableFunc(slices.Values(report.Agents), unitsFirst) {
		declared := s.Declared && report.Inventory != ""
		i := slices.IndexFunc(agents, func(a *agent) bool {
			return a.declared == declared && (declared && a.name == s.Name || !declared && a.user == s.User && (s.Unit == "" || a.unit == s.Unit))
		})
		if i < 0 {
			i, agents = len(agents), append(agents, &agent{user: s.User, unit: s.Unit, declared: declared})
		}
		if agents[i].seen = append(agents[i].seen, s); declared {
			agents[i].name, taken[s.Name] = s.Name, 1
		}
	}
	for _, a := range agents {
		if !a.declared {
			a.name = taken.claim(cmp.Or(strings.TrimSuffix(a.unit, ".service"), a.user), "agent", "-%d")
		}
	}
	return agents
}

// names are those in use in one list, each with the last number that was put after it.
type names map[string]int

// claim returns wanted, or fallback if that would not load, with a number in the given form if it is taken.
func (taken names) claim(wanted, fallback, numbered string) string {
	if wanted = strings.TrimSpace(wanted); wanted == "" || display.NameHoldsValue(wanted) {
		wanted = fallback
	}
	name := wanted
	for taken[name] > 0 {
		taken[wanted]++
		name = wanted + fmt.Sprintf(numbered, taken[wanted])
	}
	taken[name] = 1
	return name
}

// Describe words what was seen of an agent.
func Describe(seen scan.Agent) string {
	text := seen.Runtime
	if seen.Runtime == scan.RuntimeUnknown {
		text = "Unrecognised agent runtime"
	}
	if seen.Dir != "" {
		text += " in " + seen.Dir
	}
	if seen.PromptsOff {
		text += "; it runs tools without asking for permission"
	}
	return text
}

// closeness is higher for a place of its unit than for one of its account.
func (a *agent) closeness(s scan.Sighting) int {
	switch {
	case a.unit != "" && (s.Unit == a.unit || slices.Contains(s.ForUnits, a.unit)):
		return 2
	case slices.Contains(s.ForUsers, a.user):
		return 1
	// Root owns the files and processes of the whole machine.
	case s.User == a.user && (a.user != "root" || slices.ContainsFunc(a.seen, func(seen scan.Agent) bool { return slices.Contains(seen.PIDs, s.PID) })):
		return 1
	}
	return 0
}

// shareOut gives each key to the agents that are closest to one of its places, and returns the rest.
func shareOut(rows []inventory.Row, agents []*agent) (hostKeys []inventory.Row) {
	for _, row := range rows {
		var owners []*agent
		for _, s := range row.Sightings {
			var closest []*agent
			best := 1
			for _, a := range agents {
				if closeness := a.closeness(s.Sighting); closeness > best {
					best, closest = closeness, []*agent{a}
				} else if closeness == best {
					closest = append(closest, a)
				}
			}
			if len(closest) > 0 && !slices.Contains(owners, closest[0]) {
				owners = append(owners, closest[0])
			}
		}
		if len(owners) == 0 && len(row.Sightings) > 0 {
			hostKeys = append(hostKeys, row)
		}
		// One value takes one action, so those who need it keep it, and else one entry removes it everywhere.
		keepers := slices.DeleteFunc(slices.Clone(owners), func(a *agent) bool { return a.propose(row).action != keep })
		if len(keepers) == 0 {
			keepers = owners[:min(len(owners), 1)]
		}
		for _, a := range keepers {
			a.keys = append(a.keys, a.shareOf(row, keepers))
		}
	}
	return hostKeys
}

// shareOf leaves out the places of a key's other keepers. To list their files under "in" would make them this agent's too.
func (a *agent) shareOf(row inventory.Row, keepers []*agent) inventory.Row {
	row.Sightings = slices.DeleteFunc(slices.Clone(row.Sightings), func(s inventory.Sighting) bool {
		return slices.ContainsFunc(keepers, func(other *agent) bool { return other.closeness(s.Sighting) > a.closeness(s.Sighting) })
	})
	return row
}

// dopplerScope is known if all of the agent's caches come from one config.
func (a *agent) dopplerScope() (project, config string, ok bool) {
	scopes := map[string]bool{}
	for _, row := range a.keys {
		for _, s := range row.Sightings {
			if s.Doppler != "" && a.closeness(s.Sighting) > 0 {
				scopes[s.Doppler] = true
				project, config, _ = strings.Cut(s.Doppler, "/")
			}
		}
	}
	return project, config, len(scopes) == 1 && strings.TrimSpace(project) != "" && strings.TrimSpace(config) != ""
}
