package agents

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A record is an agent while its signs are being gathered.
type record struct {
	Agent
	// uses has its own runtime and those that it has started.
	uses      map[string]bool
	processes []*procs.Process
	// signs are the files that show it and are not its configs.
	signs []string
	// started has the subject of each server, by which its process is known.
	started map[string]bool
}

// record returns the one agent of an account, unit or container, and runtime.
func (s *search) record(rt *runtimes.Profile, account hostfs.Account, unit, container string) *record {
	for _, r := range s.agents {
		if r.Runtime == rt.Name && r.UID == account.UID && r.Unit == unit && r.Container == container {
			return r
		}
	}
	r := &record{
		Agent: Agent{Runtime: rt.Name, UID: account.UID, User: account.Name, Unit: unit, Container: container},
		uses:  map[string]bool{rt.Name: true}, started: map[string]bool{},
	}
	s.agents = append(s.agents, r)
	return r
}

// join adds signs to each agent that they belong to, and reports whether there was one.
func (s *search) join(signs []string, belongs func(*record) bool) (joined bool) {
	for _, r := range s.agents {
		if belongs(r) {
			r.signs, joined = append(r.signs, signs...), true
		}
	}
	return joined
}

// add reads the configs of one launch into the agent.
func (r *record) add(l *launch) {
	r.uses[l.runtime.Name] = true
	l.load()
	for _, layer := range slices.Concat(l.settings, l.serverLists) {
		if layer.path != "" && !slices.Contains(r.Paths, layer.path) {
			r.Paths = append(r.Paths, layer.path)
		}
	}
	r.PromptsOff = cmp.Or(r.PromptsOff, l.promptsOff())
	for _, found := range l.servers() {
		r.addServer(l.search, found)
	}
}

func (r *record) addServer(s *search, found server) {
	r.started[found.subject] = true
	switch {
	case slices.Contains(r.Servers, found.Server):
	case len(r.Servers) < limits.Servers:
		r.Servers = append(r.Servers, found.Server)
	default:
		s.gap(cmp.Or(found.Path, "/proc"), gapcode.Limit, "too many MCP servers to list")
	}
}

func (r *record) shownBy(name string) bool {
	return slices.Contains(r.Paths, name) || slices.Contains(r.signs, name)
}

func (r *record) finish(s *search) Agent {
	agent := r.Agent
	agent.Paths = nil
	for _, name := range slices.Concat(r.Paths, r.signs) {
		switch masked := display.MaskPath(name); {
		case slices.Contains(agent.Paths, masked):
		case len(agent.Paths) < limits.AgentPaths:
			agent.Paths = append(agent.Paths, masked)
		case len(agent.PIDs) == 0: // an ignore that covers the listed paths takes a stopped agent out
			s.gap(name, gapcode.Limit, "a stopped agent has too many files to list")
		}
	}
	agent.User, agent.Unit, agent.Dir = display.MaskPath(agent.User), display.MaskPath(agent.Unit), display.MaskPath(agent.Dir)
	slices.Sort(agent.PIDs)
	slices.SortStableFunc(agent.Servers, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
	return agent
}
