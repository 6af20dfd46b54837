package agents

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A role is what a process was recognised as.
type role struct {
	// runs is the runtime whose program it is.
	runs *runtimes.Profile
	// leads is what the agent is called if this is its topmost process.
	leads *runtimes.Profile
	// dotenvs are the files that show it to be a bot.
	dotenvs []string
}

func (s *search) findRunning() {
	all := s.Processes.Sorted()
	roles := s.recognise(all)
	owners := map[int]*record{}
	for _, p := range all {
		role, ok := roles[p.PID]
		if !ok {
			continue
		}
		top := p
		for _, ancestor := range s.ancestorsAlike(p) {
			if roles[ancestor.PID].leads != nil {
				top = ancestor
			}
		}
		r := s.record(roles[top.PID].leads, hostfs.AccountWithID(s.Accounts, p.UID), p.Unit, p.Container)
		owners[p.PID], r.processes, r.signs = r, append(r.processes, p), append(r.signs, role.dotenvs...)
		if top == p {
			r.PIDs, r.Dir = append(r.PIDs, p.PID), cmp.Or(r.Dir, p.Cwd)
		}
		switch {
		case role.runs == nil:
		case len(r.processes) <= limits.Launches:
			r.add(s.launchOf(p, role.runs))
		default:
			s.gap("/proc", gapcode.Limit, "an agent has too many processes to read the settings of each")
		}
	}
	for _, p := range all {
		if r := owners[p.Parent]; r != nil && roles[p.PID].runs == nil {
			r.addChildServer(s, p)
		}
	}
}

func (s *search) recognise(all []*procs.Process) map[int]role {
	roles := map[int]role{}
	// drives has the processes that have started a runtime, by whatever way.
	drives := map[int]bool{}
	for _, p := range all {
		if rt := commandOf(p).runtimeGiven(func(rt *runtimes.Profile) bool { return s.launchOf(p, rt).hasState() }); rt != nil {
			roles[p.PID] = role{runs: rt, leads: rt}
			for _, ancestor := range s.ancestorsAlike(p) {
				drives[ancestor.PID] = true
			}
		}
	}
	for _, p := range all {
		if roles[p.PID].runs != nil {
			continue
		}
		if dotenvs, ok := s.runsBot(p, drives[p.PID]); ok {
			roles[p.PID] = role{leads: runtimes.SlackBot, dotenvs: dotenvs}
		}
	}
	for _, p := range all {
		if roles[p.PID].runs != runtimes.ClaudeCode || !drivenBySDK(p) {
			continue
		}
		roles[p.PID] = role{runs: runtimes.ClaudeCode, leads: runtimes.ClaudeSDK}
		// The agent is the program that uses the SDK, which outlives each claude that it starts.
		if above := s.ancestorsAlike(p); len(above) > 0 && roles[above[0].PID].leads == nil && isApplication(commandOf(above[0])) {
			roles[above[0].PID] = role{leads: runtimes.ClaudeSDK}
		}
	}
	return roles
}

// ancestorsAlike returns p's ancestors as far as they have its account, unit and container.
func (s *search) ancestorsAlike(p *procs.Process) []*procs.Process {
	ancestors := s.Processes.Ancestors(p)
	if slices.Contains(ancestors, p) { // ids are reused, so a snapshot can hold a loop
		return nil
	}
	for i, ancestor := range ancestors {
		if ancestor.UID != p.UID || ancestor.Unit != p.Unit || ancestor.Container != p.Container {
			return ancestors[:i]
		}
	}
	return ancestors
}
