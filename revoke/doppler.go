package revoke

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/rules"
)

// A config is an agent's Doppler config. It has no secrets if it could not be read for want of a token.
type config struct {
	agent   declared.Agent
	secrets map[string]doppler.Secret
}

func (p *planner) removes(agent declared.Agent, entry declared.Key) bool {
	return entry.Action != "" && entry.Action != declared.Keep && p.takes(agent.Name, entry.Name)
}

func (p *planner) readDoppler(ctx context.Context) error {
	client, err := p.doppler()
	if err != nil && !errors.Is(err, errNoToken) {
		return err
	}
	for _, agent := range p.settings.Agents {
		if agent.Doppler == nil || !slices.ContainsFunc(agent.Keys, func(entry declared.Key) bool { return p.removes(agent, entry) }) {
			continue
		}
		c := config{agent: agent}
		if client != nil {
			if c.secrets, err = client.Secrets(ctx, *agent.Doppler); err != nil {
				return err
			}
		}
		p.configs = append(p.configs, c)
		for _, entry := range agent.Keys {
			if !p.removes(agent, entry) {
				continue
			}
			for _, m := range p.valuesOf(c.secrets[entry.Name]) {
				if entry.Spares(p.fingerprint(m.Value)) {
					continue
				}
				p.inDoppler = append(p.inDoppler, ledger.Key{
					Fingerprint: p.fingerprint(m.Value), Declaration: ledger.Declaration{Agent: agent.Name, Name: entry.Name, Action: entry.Action},
					Kind: m.Kind, Trace: rules.Trace(p.Sweep.FingerprintKey, m.Value), Root: hostfs.Absolute(p.Sweep.Root),
				})
			}
		}
	}
	return nil
}

// valuesOf reads a secret as a sweep would read the variable, so that a URL gives its password.
func (p *planner) valuesOf(s doppler.Secret) []rules.Match {
	matches := p.rules.FindField(rules.Field{Name: s.Name, Value: s.Computed, Setting: rules.InVariable})
	if text := strings.TrimSpace(s.Computed.Reveal()); len(matches) == 0 && text != "" && !classify.IsPlaceholder(text) && !classify.IsHarmless(text) {
		return []rules.Match{{Kind: rules.KindSecret, Value: secret.New(text)}}
	}
	return matches
}

func (p *planner) planDoppler(ctx context.Context) error {
	var left []leftSecret
	for _, c := range p.configs {
		scope := *c.agent.Doppler
		if c.secrets == nil {
			p.tasks = append(p.tasks, task{beyondSweep: true, Step: Step{Action: Manual, Doppler: scope.String(), Notes: []string{
				"This config was not read, and could supply the keys again. Plan again with your own Doppler token, in --doppler-token-file or $DOPPLER_TOKEN.",
			}}})
			continue
		}
		var tasks []task
		var names []string
		for _, name := range slices.Sorted(maps.Keys(c.secrets)) {
			t := task{Step: Step{Action: DopplerDelete, Doppler: scope.String(), Secret: display.WithoutRandomRuns(name)}, scope: scope, secret: c.secrets[name]}
			if taken, err := p.takeSecret(c.agent, &t); err != nil {
				return err
			} else if !taken {
				left = append(left, leftSecret{c.agent, t})
			} else if !p.hasStepFor(t) {
				tasks, names = append(tasks, t), append(names, name)
			}
		}
		if len(tasks) == 0 {
			continue
		}
		client, _ := p.doppler() // it has read this config
		impacts, err := client.ImpactOf(ctx, scope, names, p.settings.Gateway.Doppler)
		if err != nil {
			return err
		}
		for i := range tasks {
			if err := p.weigh(&tasks[i], impacts[names[i]], names); err != nil {
				return err
			}
		}
		// A reference goes before its target, lest it be handed out as its own text.
		refers := func(t task) int { return -min(1, strings.Count(t.secret.Raw.Reveal(), "${")) }
		slices.SortStableFunc(tasks, func(a, b task) int { return refers(a) - refers(b) })
		p.tasks = append(p.tasks, tasks...)
	}
	for _, s := range left {
		if !p.hasStepFor(s.task) { // another agent with this config may have taken it
			p.accountFor(s)
		}
	}
	return nil
}

func (p *planner) hasStepFor(t task) bool {
	return slices.ContainsFunc(p.tasks, func(other task) bool { return other.scope == t.scope && other.secret.Name == t.secret.Name })
}

// takeSecret reports whether a secret is to go, for its name or for a value in it, and adds the keys that only Doppler has.
func (p *planner) takeSecret(agent declared.Agent, t *task) (bool, error) {
	entry := agent.Key(t.secret.Name)
	if t.Irreversible = !t.secret.RawKnown(); !t.Irreversible {
		t.Holds = p.fingerprint(t.secret.Raw)
	}
	var keys []Key
	for _, m := range p.valuesOf(t.secret) {
		if fingerprint := p.fingerprint(m.Value); p.removes(agent, entry) && !entry.Spares(fingerprint) {
			keys = append(keys, Key{Fingerprint: fingerprint, Name: entry.Name, Agent: agent.Name, Action: entry.Action, Status: inventory.Pending})
		}
	}
	if len(keys) == 0 && p.removes(agent, entry) && len(entry.Fingerprints) == 0 {
		keys = append(keys, Key{Fingerprint: "", Name: entry.Name, Agent: agent.Name, Action: entry.Action, Status: inventory.Pending})
	}
	for _, row := range p.seen.Report.Keys {
		if d := p.removalsFor(&row); len(d) > 0 && row.Status != inventory.Ignored && p.takes(d[0].Agent, d[0].Name) && p.isCopy(t.secret, row) {
			keys = append(keys, Key{Fingerprint: row.Fingerprint, Name: d[0].Name, Agent: d[0].Agent, Action: d[0].Action, Status: inventory.Pending})
		}
	}
	for _, key := range keys {
		if err := errors.Join(p.objectToSecret(key, entry, t), p.objectToMove(inventory.Declaration{Agent: key.Agent, Name: key.Name})); err != nil {
			return false, err
		}
		if !slices.ContainsFunc(p.Keys, func(k Key) bool { return k == key || k.Fingerprint != "" && k.Fingerprint == key.Fingerprint }) {
			p.Keys = append(p.Keys, key)
		}
		if key.Fingerprint != "" {
			t.Fingerprints = append(t.Fingerprints, key.Fingerprint)
		}
	}
	return len(keys) > 0, nil
}

// isCopy reports whether a secret is to go for having a row's value, whatever its name. A guessable value is not followed so.
func (p *planner) isCopy(s doppler.Secret, row inventory.Row) bool {
	guessable := slices.ContainsFunc(p.valuesOf(s), func(m rules.Match) bool {
		return p.fingerprint(m.Value) == row.Fingerprint && !classify.IsDistinctive(m.Value.Reveal())
	})
	return !guessable && p.holds(s, row)
}

// holds matches a guessable value only where the secret is read as one.
func (p *planner) holds(s doppler.Secret, row inventory.Row) bool {
	return p.contains(s, p.seen.Values[row.Fingerprint]) || slices.ContainsFunc(p.valuesOf(s), func(m rules.Match) bool {
		return p.fingerprint(m.Value) == row.Fingerprint && (!row.Guessable || m.Value.Reveal() != s.Computed.Reveal())
	})
}

// contains finds a long, random value in a secret's text, in any encoding that a sweep would.
func (p *planner) contains(s doppler.Secret, value secret.Value) bool {
	if len(s.Computed.Reveal()) < len(value.Reveal()) {
		return false
	}
	known, made := p.searches[value.Reveal()]
	if !made {
		known, _ = rules.NewKnown(p.Sweep.FingerprintKey, []rules.Value{value}) // only a trace can be at fault
		p.searches[value.Reveal()] = known
	}
	return len(known.Find([]byte(s.Computed.Reveal()))) > 0
}

func (p *planner) objectToSecret(key Key, entry declared.Key, t *task) error {
	kept := entry.Action == declared.Keep
	for _, row := range p.seen.Report.Keys {
		kept = kept || row.Action == declared.Keep && row.Status != inventory.Mismatched && row.Fingerprint != "" && !row.OtherName && p.holds(t.secret, row)
	}
	if kept {
		return refuse("%s is to be removed, but the secret %s in Doppler config %s holds it and is, or also holds, a kept key; first give the kept key its own value and its own secret", key.label(), t.Secret, t.Doppler)
	}
	return nil
}
