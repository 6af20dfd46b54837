package doppler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
)

// An Impact is what deleting one name from a config would do. Doppler does not
// say where a value comes from, so one that equals its root's or a parent's is
// taken to come from there. The lists are sorted.
type Impact struct {
	// Reached are the other configs that lose the name: branches of a root, even
	// with a value of their own, and inheritors, and theirs in turn.
	Reached []Scope
	// InheritedFrom are the parents that have the name, so that deleting it here will not end it.
	InheritedFrom []Scope
	// RemainsIn are the root and the targets of references, which keep the value.
	RemainsIn []Scope
	// Breaks are the names in the same config that are seen to refer to it, directly or not.
	Breaks []string
	// Unread are the related configs that the token cannot read, so that the lists above may be short.
	Unread []Scope
	// GatewayLoses says why the gateway's config would lose or change a secret, or is "".
	GatewayLoses string
	// GatewayUnknown says why that cannot be ruled out, or is "". It is "" when GatewayLoses is not.
	GatewayUnknown string
}

// ImpactOf works out the impact of deleting each name from scope, reading every
// related config once. A name that scope lacks has none. gateway may be nil.
func (c *Client) ImpactOf(ctx context.Context, scope Scope, names []string, gateway *Scope) (map[string]Impact, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	w := newWorkplace(ctx, c)
	here, impacts := w.config(scope), map[string]Impact{}
	traces := map[string]*trace{}
	for name := range w.secrets(here) {
		traces[name] = w.trace(here, name)
	}
	present := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return traces[name] == nil })
	for _, name := range names {
		impacts[name] = Impact{}
	}
	for _, name := range present {
		impacts[name] = w.impact(slot{here, name}, traces)
	}
	// Taken before the gateway's configs are read, which GatewayUnknown speaks for.
	unread := scopesOf(w.unread())
	for _, name := range present {
		impact := impacts[name]
		impact.Unread = unread
		if gateway != nil {
			impact.GatewayLoses, impact.GatewayUnknown = w.harmTo(w.config(*gateway), slot{here, name}, impact.Reached)
		}
		impacts[name] = impact
	}
	if err := cmp.Or(w.err, here.denied); err != nil {
		return nil, err
	}
	return impacts, nil
}

// impact takes a trace for each secret of the deleted slot's config.
func (w *workplace) impact(deleted slot, traces map[string]*trace) Impact {
	parents := w.parentsWith(deleted.config, deleted.name)
	var keepers []*config
	for source := range traces[deleted.name].sources {
		if source.config != deleted.config && !slices.Contains(parents, source.config) {
			keepers = append(keepers, source.config)
		}
	}
	impact := Impact{Reached: scopesOf(w.reached(deleted)), InheritedFrom: scopesOf(parents), RemainsIn: scopesOf(keepers)}
	for _, name := range slices.Sorted(maps.Keys(traces)) {
		if name != deleted.name && traces[name].how(deleted) != "" {
			impact.Breaks = append(impact.Breaks, name)
		}
	}
	return impact
}

// reached counts in a branch or child that cannot be read.
func (w *workplace) reached(deleted slot) []*config {
	found := []*config{deleted.config}
	for i := 0; i < len(found); i++ {
		above, branches := found[i], w.branches(found[i])
		source, sourceSeen := w.secrets(above)[deleted.name]
		for _, below := range slices.Concat(branches, w.children(above)) {
			s, present := w.secrets(below)[deleted.name]
			overrideMayGo := above == deleted.config && slices.Contains(branches, below)
			loses := below.secrets == nil || present && (overrideMayGo || !sourceSeen || s.mayBeCopyOf(source))
			if loses && !slices.Contains(found, below) {
				found = append(found, below)
			}
		}
	}
	return found[1:]
}

func (w *workplace) harmTo(gateway *config, deleted slot, reached []Scope) (loses, unknown string) {
	if gateway == deleted.config {
		return fmt.Sprintf("%s is the gateway's own config", gateway), ""
	}
	t := w.trace(gateway, slices.Sorted(maps.Keys(w.secrets(gateway)))...)
	switch {
	case t.how(deleted) != "":
		return "the gateway's " + t.how(deleted), ""
	case slices.Contains(reached, gateway.Scope):
		return fmt.Sprintf("the gateway's config %s takes its secrets from %s", gateway, deleted.config), ""
	case gateway.denied != nil:
		return "", "the gateway's config cannot be checked: " + gateway.denied.Error()
	case t.doubt != "":
		return "", "the gateway's " + t.doubt
	}
	return "", ""
}

func scopesOf(configs []*config) (scopes []Scope) {
	for _, c := range configs {
		scopes = append(scopes, c.Scope)
	}
	slices.SortFunc(scopes, func(a, b Scope) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(scopes)
}
