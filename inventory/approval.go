package inventory

import (
	"cmp"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
)

// This file has the part of the format that says who must approve a plan.

const defaultValidFor = 24 * time.Hour

type approval struct {
	position
	Required *int
	ValidFor time.Duration
	People   []*person
}

type person struct {
	position
	Name        string
	Key, Agents []string
}

// validate leaves the keys to the commands that use them, so that a mistake in one does not stop the sweeps.
// It lets a person have agents that are not here, as a fleet shares one list.
func (a *approval) validate(found *problems) {
	for _, p := range a.People {
		if (nameSet{}).add("person", p.Name, p.position, found); len(p.Key) == 0 {
			found.add(p.position, `this person has no key; add "key:" with an SSH public key`)
		}
		if _, limited := p.fieldLines["agents"]; limited && len(p.Agents) == 0 {
			p.Agents = []string{}
		}
	}
	if required := a.settings().Required; required < 1 || required > len(a.People) {
		found.add(a.of("required"), `"required" must be between 1 and the number of people, %d; for a single operator, leave "approval" out`, len(a.People))
	}
}

func (a *approval) settings() *declared.Approval {
	if a == nil {
		return nil
	}
	settings := &declared.Approval{Required: *cmp.Or(a.Required, new(1)), ValidFor: cmp.Or(a.ValidFor, defaultValidFor)}
	for _, p := range a.People {
		settings.People = append(settings.People, declared.Person{Name: p.Name, Keys: p.Key, Agents: p.Agents, At: p.String()})
	}
	return settings
}
