package revoke

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/rules"
)

// This file keeps a value that is still needed from being revoked.

// gatewayKeys are the gateway's own secrets.
type gatewayKeys struct {
	secrets map[string]doppler.Secret
	// unread says why its Doppler config could not be read, and doubt what else a comparison may miss.
	unread, doubt string
}

func (p *planner) readGatewayKeys(ctx context.Context) (keys gatewayKeys, err error) {
	scope := p.settings.Gateway.Doppler
	if scope == nil {
		return gatewayKeys{doubt: `The inventory's "gateway" names no Doppler config, so keysweep cannot check whether the gateway uses a key that is to be deleted.`}, nil
	}
	client, err := p.doppler()
	if err == nil {
		keys.secrets, err = client.Secrets(ctx, *scope)
	}
	if err != nil {
		keys.unread = fmt.Sprintf("it cannot be compared with the keys in the gateway's Doppler config %s (%v)", scope, err)
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(keys.secrets)), func(s doppler.Secret) bool { return s.Hidden }) {
		keys.doubt = fmt.Sprintf("Your token cannot read the restricted secrets in the gateway's Doppler config %s, so keysweep would not notice if the gateway used one of these keys under another name.", scope)
	}
	return keys, ctx.Err()
}

// objectToRevoking says why a key must go on working, or returns "".
func (p *planner) objectToRevoking(key Key, gateway gatewayKeys) string {
	if p.DopplerToken.Reveal() != "" && p.fingerprint(p.DopplerToken) == key.Fingerprint {
		return "it is your own Doppler token"
	}
	for _, name := range slices.Sorted(maps.Keys(gateway.secrets)) {
		if p.hasValue(gateway.secrets[name], key.Fingerprint) {
			return fmt.Sprintf("the gateway uses the same value, as %s in %s; give the gateway a new key first", display.WithoutRandomRuns(name), p.settings.Gateway.Doppler)
		}
	}
	for _, agent := range append(p.settings.Agents, p.settings.Agent("")) {
		for _, entry := range agent.Keys {
			if entry.GatewayFingerprint == key.Fingerprint {
				return `the gateway uses the same value, according to "gateway_fingerprint"; give the gateway a new key first`
			} else if entry.Action == declared.Keep && slices.Contains(entry.Fingerprints, key.Fingerprint) {
				return "the inventory keeps this value, as " + Key{Name: entry.Name, Agent: agent.Name}.label()
			}
		}
	}
	for _, declaring := range p.declarersOf(key) {
		if objection := p.uncompared(declaring, gateway); objection != "" {
			return objection
		}
	}
	return ""
}

// declarersOf returns the key under each entry that has its value.
func (p *planner) declarersOf(key Key) []Key {
	keys := []Key{key}
	for _, row := range p.seen.Report.Keys {
		for _, d := range declarationsOf(&row) {
			if row.Fingerprint == key.Fingerprint && d.Action != "" {
				keys = append(keys, Key{Agent: d.Agent, Name: d.Name, Action: d.Action})
			}
		}
	}
	return append(keys, slices.DeleteFunc(slices.Clone(p.Keys), func(other Key) bool { return other.Fingerprint != key.Fingerprint })...)
}

// uncompared wants to see the value that the gateway has in a moved key's place: not finding the old one is no proof.
func (p *planner) uncompared(key Key, gateway gatewayKeys) string {
	entry := p.settings.Agent(key.Agent).Key(key.Name)
	name := cmp.Or(entry.GatewaySecret, key.Name)
	counterpart, there := gateway.secrets[name]
	switch moved := key.Action == declared.Move || entry.Action == declared.Move; {
	case key.Action == declared.Keep:
		return "the inventory keeps this value, as " + key.label()
	case gateway.unread != "":
		return gateway.unread
	case entry.GatewayFingerprint != "":
		return ""
	case counterpart.Hidden:
		return fmt.Sprintf(`the gateway's %s is restricted, so it cannot be compared; use a token that can read it, or declare "gateway_fingerprint"`, name)
	case classify.IsReference(strings.TrimSpace(counterpart.Computed.Reveal())):
		return fmt.Sprintf(`the gateway's %s only refers to a value that is kept elsewhere, so it cannot be compared; declare "gateway_fingerprint"`, name)
	case moved && (!there || len(p.valuesOf(counterpart)) == 0):
		return `it has moved behind the gateway, and keysweep cannot check that the gateway uses a different value; set the entry's "gateway_secret" to a secret in the gateway's "doppler" config, or set its "gateway_fingerprint"`
	}
	return ""
}

// hasValue finds a key inside a longer text too, once its value is at hand.
func (p *planner) hasValue(s doppler.Secret, fingerprint string) bool {
	return p.contains(s, p.credentials[fingerprint].Value) || p.fingerprint(secret.New(strings.TrimSpace(s.Computed.Reveal()))) == fingerprint ||
		slices.ContainsFunc(p.valuesOf(s), func(m rules.Match) bool { return p.fingerprint(m.Value) == fingerprint })
}
