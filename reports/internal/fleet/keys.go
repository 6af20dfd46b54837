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
	// Claims are those of all its Holdings, worst first.
	Claims []*Claim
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

// IsHere reports whether the value is on the machine.
func (h Holding) IsHere() bool { return isHere(h.Row) }

// Hosts names the machines that have the value.
func (k *Key) Hosts() []string {
	var hosts []string
	for _, h := range k.Holdings {
		if isHere(h.Row) {
			hosts = append(hosts, h.Host.Name)
		}
	}
	return distinct(hosts)
}

// Agents names those that declare or hold it.
func (k *Key) Agents() []string {
	var agents []string
	for _, c := range k.Claims {
		agents = append(agents, c.Agent)
	}
	return distinct(agents)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return list(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }))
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
