package fleet

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/inventory"
)

// A Key is one value across the machines, or one declared key that has had no value.
type Key struct {
	// Row is the worst of its Holdings'.
	*inventory.Row
	// KeyID is empty if it has no fingerprint.
	KeyID string
	// Holdings are sorted worst first.
	Holdings []Holding
}

// A Holding is a key's row in one machine's report.
type Holding struct {
	*inventory.Row
	Host *Host
}

// isHere reports whether a row's value is on its machine.
func isHere(row *inventory.Row) bool {
	return len(row.Sightings) > 0 || row.Status == inventory.Ignored
}

// Hosts names the machines that have the value.
func (k *Key) Hosts() []string {
	return k.distinct(func(h Holding) []string {
		if !isHere(h.Row) {
			return nil
		}
		return []string{h.Host.Name}
	})
}

// Agents names those that declare or hold it.
func (k *Key) Agents() []string {
	return k.distinct(func(h Holding) []string {
		agents := []string{h.Agent}
		for _, other := range h.AlsoDeclared {
			agents = append(agents, other.Agent)
		}
		return agents
	})
}

func (k *Key) distinct(of func(Holding) []string) []string {
	all := []string{}
	for _, h := range k.Holdings {
		all = append(all, of(h)...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return name == "" })
}

// An identity has the fingerprint key in it, so that two made with different ones are never equal.
type identity struct{ keyID, fingerprint, agent, name string }

func identityOf(h Holding) identity {
	if h.Fingerprint == "" {
		return identity{agent: h.Agent, name: h.Name}
	}
	return identity{keyID: h.Host.Report.KeyID, fingerprint: h.Fingerprint}
}

func mergeKeys(hosts []*Host) []*Key {
	var holdings []Holding
	for _, h := range hosts {
		for i := 0; h.Report != nil && i < len(h.Report.Keys); i++ {
			holdings = append(holdings, Holding{&h.Report.Keys[i], h})
		}
	}
	return group(holdings)
}

// group keeps the reports' own order among keys that are as bad and as widely held.
func group(holdings []Holding) (keys []*Key) {
	slices.SortStableFunc(holdings, func(a, b Holding) int { return a.Status.Compare(b.Status) })
	byIdentity := map[identity]*Key{}
	for _, h := range holdings {
		id := identityOf(h)
		key := byIdentity[id]
		if key == nil {
			key = &Key{Row: h.Row, KeyID: id.keyID}
			keys, byIdentity[id] = append(keys, key), key
		}
		key.Holdings = append(key.Holdings, h)
	}
	slices.SortStableFunc(keys, func(a, b *Key) int { return cmp.Or(a.Status.Compare(b.Status), len(b.Holdings)-len(a.Holdings)) })
	return keys
}

// ByAgent returns each agent's keys, as that agent's own rows have them. The host's are under "".
func (f *Fleet) ByAgent() map[string][]*Key {
	holdings := map[string][]Holding{}
	for _, key := range f.Keys {
		for _, h := range key.Holdings {
			holdings[h.Agent] = append(holdings[h.Agent], h)
			for _, other := range h.AlsoDeclared {
				theirs := *h.Row
				theirs.Agent, theirs.Name, theirs.Action, theirs.Owner, theirs.Reason, theirs.Expires = other.Agent, other.Name, other.Action, "", "", ""
				holdings[other.Agent] = append(holdings[other.Agent], Holding{&theirs, h.Host})
			}
		}
	}
	keys := map[string][]*Key{}
	for agent, list := range holdings {
		keys[agent] = group(list)
	}
	return keys
}
