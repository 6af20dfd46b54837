package inventory

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/scan"
)

// This file says whose a place is, and where a kept key may be.

func inProcess(s scan.Sighting) bool {
	return s.Source != scan.SourceFile && s.Source != scan.SourceLogin && s.Source != scan.SourceCache
}

func matchesAny(globs []string, paths ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return slices.ContainsFunc(paths, func(name string) bool { return name != "" && doublestar.MatchUnvalidated(glob, name) })
	})
}

func (e *entry) lists(s scan.Sighting) bool {
	return !inProcess(s) && (matchesAny(e.In, s.Path) || matchesAny(e.In, s.Aliases...))
}

// A tie is how closely a place is bound to an agent. The closest agents own it,
// which tells apart those that share an account.
type tie int

const (
	untied tie = iota
	// byDefault is for an agent that declares neither user nor unit.
	byDefault
	byUser
	byName // its unit, its Doppler config, or a file that it lists
)

func (a *agent) tie(s scan.Sighting) tie {
	switch {
	case a.Unit != "" && (s.Unit == a.Unit || slices.Contains(s.ForUnits, a.Unit)),
		a.Doppler != nil && s.Doppler == a.Doppler.name(),
		slices.ContainsFunc(a.Keys, func(e *entry) bool { return e.lists(s) }):
		return byName
	case a.User != "" && (s.User == a.User || slices.Contains(s.ForUsers, a.User)):
		return byUser
	case a.User == "" && a.Unit == "":
		return byDefault
	}
	return untied
}

func (d *differ) owners(s scan.Sighting) (closest []*agent) {
	best := byDefault
	for _, a := range d.Agents {
		if t := a.tie(s); t > best {
			best, closest = t, []*agent{a}
		} else if t == best {
			closest = append(closest, a)
		}
	}
	return closest
}

// within reports whether a name in this place can be e's.
func (d *differ) within(e *entry, s scan.Sighting) bool {
	owners := d.owners(s)
	if e.agent == nil {
		return e.lists(s) || !slices.ContainsFunc(owners, func(a *agent) bool { return a.tie(s) > byDefault })
	}
	// A file of nobody's, such as /etc/environment, serves whoever can read it.
	nobodys := len(owners)+len(s.ForUsers)+len(s.ForUnits) == 0
	return slices.Contains(owners, e.agent) || nobodys && slices.Contains(s.ReadableBy, e.agent.User) || d.supervises(s, e.agent)
}

// supervises reports whether the sighting is in a process above one of the agent's.
func (d *differ) supervises(s scan.Sighting, a *agent) bool {
	if !inProcess(s) {
		return false
	}
	if d.supervisors[a] == nil {
		d.supervisors[a] = map[int]bool{}
		for _, p := range d.processes {
			if slices.Contains(d.owners(scan.Sighting{Source: scan.SourceEnv, User: p.User, Unit: p.Unit}), a) {
				for _, above := range d.ancestors(p.PID) {
					d.supervisors[a][above] = true
				}
			}
		}
	}
	return d.supervisors[a][s.PID]
}

func (d *differ) ancestors(pid int) (line []int) {
	for pid = d.processes[pid].Parent; pid != 0 && !slices.Contains(line, pid); pid = d.processes[pid].Parent {
		line = append(line, pid)
	}
	return line
}

// allows reports whether the kept entry e admits its key in this place.
func (d *differ) allows(e *entry, s scan.Sighting) bool {
	if s.Source == scan.SourceArgv || slices.Contains([]string{places.History, places.Transcript, places.Log, places.Backup}, s.Role) {
		return false
	}
	inFile := e.lists(s) || len(e.In) == 0 && (s.Role == places.Config || s.Role == places.Login)
	if e.agent == nil {
		agents := slices.ContainsFunc(d.Agents, func(a *agent) bool { return a.tie(s) > byDefault })
		return !agents && len(s.ReadableBy) == 0 && (inProcess(s) || inFile)
	}
	own := slices.Contains(d.owners(s), e.agent)
	if inProcess(s) {
		return own || d.supervises(s, e.agent)
	}
	return own && (inFile || s.Source == scan.SourceCache && s.Tool == places.Doppler)
}
