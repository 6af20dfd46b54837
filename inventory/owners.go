package inventory

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/scan"
)

// This file says whose a place is, and where a kept key may be.

func inProcess(s scan.Sighting) bool {
	return s.Source != scan.SourceFile && s.Source != scan.SourceLogin && s.Source != scan.SourceCache
}

func (e *entry) lists(s scan.Sighting) bool {
	return !inProcess(s) && (places.MatchesAny(e.In, s.Path, places.DatabaseOf(s.Path)) || places.MatchesAny(e.In, s.Aliases...))
}

// A tie is how closely a place is bound to an agent. The closest agents own it,
// which tells apart those that share an account.
type tie int

const (
	untied tie = iota
	// byDefault is for an agent that declares neither user nor unit, and for
	// one whose files are swept away from its machine.
	byDefault
	byUser
	byName // its unit, its Doppler config, or a file that it lists
)

// account returns the name by which sightings know the agent's user, and whether the machine has it.
func (d *differ) account(a *agent) (name string, known bool) {
	declared := cmp.Or(a.User, a.Unit)
	return cmp.Or(d.readers[declared], declared), d.readers[declared] != ""
}

func (d *differ) tie(a *agent, s scan.Sighting) tie {
	user, known := d.account(a)
	switch {
	case a.Unit != "" && (s.Unit == a.Unit || slices.Contains(s.ForUnits, a.Unit)),
		a.Doppler != nil && s.Doppler == a.Doppler.name(),
		slices.ContainsFunc(a.Keys, func(e *entry) bool { return e.lists(s) }):
		return byName
	case user != "" && (s.User == user || slices.Contains(s.ForUsers, user)):
		return byUser
	case user == "", !known && !d.coverage.Whole:
		return byDefault
	}
	return untied
}

func (d *differ) owners(s scan.Sighting) (closest []*agent) {
	best := byDefault
	for _, a := range d.Agents {
		if t := d.tie(a, s); t > best {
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
		return e.Action != keep || e.lists(s) || !slices.ContainsFunc(owners, func(a *agent) bool { return d.tie(a, s) > byDefault })
	}
	// A file of nobody's, such as /etc/environment, serves whoever can read it.
	nobodys := len(owners)+len(s.ForUsers)+len(s.ForUnits) == 0
	return slices.Contains(owners, e.agent) || nobodys && d.canRead(e.agent, s) || d.supervises(s, e.agent) || d.mayBe(e.agent, s)
}

// canRead is about the machine's files. That an agent can look into a process does not make its keys the agent's.
func (d *differ) canRead(a *agent, s scan.Sighting) bool {
	user, _ := d.account(a)
	return s.PID == 0 && slices.Contains(s.ReadableBy, user)
}

// mayBe keeps a misspelt user from hiding an agent's keys: any place that is no other agent's may be its.
func (d *differ) mayBe(a *agent, s scan.Sighting) bool {
	_, known := d.account(a)
	return !known && len(d.owners(s)) == 0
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
	switch {
	case s.Source == scan.SourceArgv, places.IsStream(s.Role), places.InRecordTable(s.Tool, s.Format, s.Field):
		return false
	case s.OwnCopy && e.agent != nil:
		return slices.Contains(d.owners(s), e.agent)
	case s.Role == places.Backup:
		return false
	}
	inFile := e.lists(s) || len(e.In) == 0 && (s.Role == places.Config || s.Role == places.Login)
	if e.agent == nil {
		agents := slices.ContainsFunc(d.Agents, func(a *agent) bool { return d.tie(a, s) > byDefault || d.canRead(a, s) })
		return !agents && (inProcess(s) || inFile)
	}
	own := slices.Contains(d.owners(s), e.agent)
	if inProcess(s) {
		return own || d.supervises(s, e.agent)
	}
	return own && (inFile || s.Source == scan.SourceCache && s.Tool == places.Doppler)
}
