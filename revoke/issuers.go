package revoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// This file plans the steps at the keys' issuers.

// gatherCredentials keeps the planned keys as their issuers will want them, while they are still here.
func (p *planner) gatherCredentials() {
	rows, values := map[string]inventory.Row{}, maps.Clone(p.seen.Values)
	var environments [][]byte
	for _, c := range p.configs {
		var environment []byte
		for name, s := range c.secrets {
			environment = fmt.Appendf(environment, "%s=%s\x00", name, s.Computed.Reveal())
			for _, m := range p.valuesOf(s) {
				rows[p.fingerprint(m.Value)], values[p.fingerprint(m.Value)] = inventory.Row{Kind: m.Kind}, m.Value
			}
		}
		environments = append(environments, environment)
	}
	for _, row := range p.seen.Report.Keys {
		if len(row.Sightings) > 0 {
			rows[row.Fingerprint] = row
		}
	}
	p.credentials, p.keyTypes = map[string]issuer.Credential{}, map[string]issuer.KeyType{}
	for _, key := range p.Keys {
		if value, known := values[key.Fingerprint]; known && !key.kept() {
			p.credentials[key.Fingerprint] = issuer.CredentialOf(rows[key.Fingerprint], value, p.Sweep, environments...)
			p.keyTypes[key.Fingerprint] = issuer.TypeOf(p.credentials[key.Fingerprint])
		}
	}
}

// keysToSave go into the undo file and the journal, from which finalize has them.
func (r *run) keysToSave() (entries []undofile.Entry, saved journal.Record) {
	saved = journal.Record{Event: journal.Saved, KeyTypes: map[string]issuer.KeyType{}, Declarers: map[string][]string{}}
	for _, key := range r.plan.Keys {
		if c, known := r.fresh.credentials[key.Fingerprint]; known && !key.kept() {
			saved.KeyTypes[key.Fingerprint], saved.Declarers[key.Fingerprint] = r.fresh.keyTypes[key.Fingerprint], r.fresh.declaringAgents(key)
			entries = append(entries, undofile.Entry{Key: &undofile.Key{
				Fingerprint: key.Fingerprint, Kind: c.Kind, Value: []byte(c.Value.Reveal()), ID: c.ID.Reveal(), Session: c.Session.Reveal(),
			}})
		}
	}
	return entries, saved
}

func credentialIn(saved *undofile.Key) issuer.Credential {
	return issuer.Credential{Kind: saved.Kind, Value: secret.New(string(saved.Value)), ID: secret.New(saved.ID), Session: secret.New(saved.Session)}
}

func (p *planner) planIssuers(ctx context.Context) error {
	gateway, err := p.readGatewayKeys(ctx)
	if err != nil {
		return err
	}
	var refusals []error
	planned := map[string]bool{}
	for _, key := range p.Keys {
		switch _, known := p.keyTypes[key.Fingerprint]; {
		case key.kept() || planned[key.Fingerprint]:
		case !known:
			p.warn("The value of %s is not known, so you must revoke it by hand.", key.label())
		default:
			t, err := p.issuerTask(key, gateway)
			p.tasks, refusals, planned[key.Fingerprint] = append(p.tasks, t), append(refusals, err), true
		}
	}
	return errors.Join(refusals...)
}

func (p *planner) issuerTask(key Key, gateway gatewayKeys) (task, error) {
	entry, keyType := p.settings.Agent(key.Agent).Key(key.Name), p.keyTypes[key.Fingerprint]
	keyType.Issuer = cmp.Or(keyType.Issuer, entry.Issuer)
	t := task{Step: Step{Action: AtIssuer, Fingerprints: []string{key.Fingerprint}}}
	terms, objection := issuer.NewClient(p.settings).TermsOf(keyType), p.objectToRevoking(key, gateway)
	switch {
	case p.leaves(key):
		t.note("Its issuer is not contacted. Once the undo file is destroyed, keysweep can no longer revoke this key.")
		t.note("%s", sentence(terms.ByHand))
		return t, nil
	case entry.RevokeCommand.Given():
		if t.Command = entry.RevokeCommand.Words; !entry.CheckCommand.Given() && keyType.Issuer == "" {
			t.note(`With no "check_command" it cannot be seen refused, so it will not be reported as revoked.`)
		} else if !entry.CheckCommand.Given() {
			t.note(`With no "check_command" it is reported as revoked only if %s accepts it before the command, and refuses it after.`, keyType.Issuer)
		}
	case terms.Possible:
		t.Issuer = keyType.Issuer
		for _, effect := range terms.Effects {
			t.note("%s", sentence(effect))
		}
	case objection != "":
		t.note("Do not revoke it yet: %s. Only then: %s.", objection, terms.ByHand)
		return t, nil
	default:
		t.note("%s", sentence(terms.ByHand))
		return t, nil
	}
	if t.Irreversible = true; objection != "" {
		return t, refuse("%s cannot be revoked at its issuer: %s; or %s", key.label(), objection, p.wayRound(key))
	}
	t.note("It stops working on every machine that has it.")
	t.agents = p.sharersOf(key)
	for _, agent := range t.agents {
		if agent != key.Agent {
			t.note("It stops working for %s too, which holds or declares this value.", listed([]string{agent}))
		}
	}
	if slices.ContainsFunc(p.declarersOf(key), func(k Key) bool { return p.settings.Agent(k.Agent).Key(k.Name).GatewayFingerprint != "" }) {
		t.note(`Its "gateway_fingerprint" shows that the gateway has another value only if it was made with this machine's fingerprint key.`)
	}
	if gateway.doubt != "" {
		p.warn("%s", gateway.doubt)
	}
	return t, nil
}

// wayRound words how to plan without revoking a key.
func (p *planner) wayRound(key Key) string {
	if p.Finalizes != "" {
		return "finalize without revoking it, with " + display.Command("--leave", key.Name)
	}
	return "leave it out by naming the other keys with --only"
}

func sentence(text string) string {
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):] + "."
}
