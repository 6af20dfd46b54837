package revoke

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/text/display"
)

// weigh notes whom a delete reaches, and refuses one that would take a key from the gateway or from an agent that keeps it.
func (p *planner) weigh(t *task, impact doppler.Impact, going []string) error {
	switch {
	case len(impact.InheritedFrom) > 0:
		t.Action, t.Irreversible, t.beyondSweep = Manual, false, true
		t.note("The config inherits this secret from %s, so deleting it here would not remove it. Delete it there, which affects every config that inherits from that one, or turn off the inheritance.", list(impact.InheritedFrom))
		return nil
	case impact.GatewayLoses != "":
		return refuse("deleting %s in %s would break the gateway: %s; give the gateway a copy of its own first", t.Secret, t.Doppler, impact.GatewayLoses)
	case impact.GatewayUnknown != "":
		return refuse("deleting %s in %s might break the gateway: %s; use a token that can read the gateway's config, such as a service account's", t.Secret, t.Doppler, impact.GatewayUnknown)
	case p.settings.Gateway.Doppler == nil:
		p.warn(`The inventory's "gateway" names no Doppler config, so keysweep cannot check that the gateway keeps its own keys.`)
	}
	t.reached = append([]declared.Scope{t.scope}, impact.Reached...)
	for _, agent := range p.settings.Agents {
		if agent.Doppler == nil || !slices.Contains(t.reached, *agent.Doppler) {
			continue
		}
		for _, name := range append([]string{t.secret.Name}, impact.Breaks...) {
			entry := agent.Key(name)
			if entry.Action == declared.Keep {
				return refuse("deleting %s in %s would take %s from %s, which keeps it; first give that agent its own config or value", t.Secret, t.Doppler, name, agent.Name)
			} else if entry.Action == declared.Move && !p.takes(agent.Name, name) && name == t.secret.Name {
				return refuse("deleting %s in %s would take it from %s too, and this plan does not run that agent's probes; plan without --agent", t.Secret, t.Doppler, agent.Name)
			}
		}
	}
	t.note("Every host that uses %s loses it at its next fetch.", t.Doppler)
	for format, scopes := range map[string][]declared.Scope{
		"So do the configs that get it from this one: %s.": impact.Reached, "The value stays in %s.": impact.RemainsIn, "Your token cannot read %s, which may be affected too.": impact.Unread,
	} {
		if len(scopes) > 0 {
			t.note(format, list(scopes))
		}
	}
	slices.Sort(t.Notes)
	if broken := slices.DeleteFunc(impact.Breaks, func(name string) bool { return slices.Contains(going, name) }); len(broken) > 0 {
		t.note("It is referenced by %s, which will then hold the literal text of the reference.", display.WithoutRandomRuns(strings.Join(broken, ", ")))
	}
	if t.Irreversible {
		t.note("The secret is restricted, so your token cannot read it. It is deleted whatever its value is.")
	}
	return nil
}

func list(scopes []declared.Scope) string {
	const listed = 10
	var names []string
	for _, scope := range scopes[:min(len(scopes), listed)] {
		names = append(names, scope.String())
	}
	if len(scopes) > listed {
		return fmt.Sprintf("%s and %s", strings.Join(names, ", "), display.Count(len(scopes)-listed, "more config"))
	}
	return strings.Join(names, ", ")
}
