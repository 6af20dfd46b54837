package revoke

import (
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
)

// A leftSecret is one of an agent's config that no entry takes.
type leftSecret struct {
	agent declared.Agent
	task
}

// accountFor says so if a secret that stays resembles a key to remove, as no sweep would show it.
func (p *planner) accountFor(s leftSecret) {
	entry := s.agent.Key(s.secret.Name)
	if p.removes(s.agent, entry) && s.secret.Hidden {
		s.Action, s.Irreversible, s.beyondSweep, s.agents = Manual, false, true, []string{s.agent.Name}
		s.note("The secret is restricted, so it cannot be compared with the entry's fingerprint. If it is the key, delete it by hand, or plan again with a token that can read it.")
		p.tasks = append(p.tasks, s.task)
	}
	for _, m := range p.valuesOf(s.secret) {
		left := Key{Fingerprint: p.fingerprint(m.Value), Name: s.Secret, Agent: s.agent.Name, Status: inventory.Unexpected}
		if key, planned := p.key(left.Fingerprint); p.removes(s.agent, entry) {
			p.leaveUndecided(left)
			p.warn("%s in Doppler config %s is left alone: its entry has another fingerprint.", s.Secret, s.Doppler)
		} else if planned && !key.kept() && entry.Action == "" {
			p.leaveUndecided(left)
			p.warn("%s in Doppler config %s has the same guessable value as %s, and is left alone. If it is a copy, declare it too.", s.Secret, s.Doppler, key.Name)
		}
	}
}
