package reports

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// This file cuts long lists. An agent can make as many findings as it likes, and they must not push out another's.

// inTurns splits items into at most limit and the rest, both in their order. Each owner gets a few before any gets more.
func inTurns[T any, O comparable](items []T, limit int, owner func(T) O) (shown, rest []T) {
	if len(items) <= limit {
		return items, nil
	}
	const ownersInARound = 50
	few, taken, turns := max(limit/ownersInARound, 1), map[O]int{}, make([]int, len(items))
	order := make([]int, len(items))
	for i, item := range items {
		o := owner(item)
		order[i], turns[i] = i, taken[o]/few
		taken[o]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turns[a], turns[b]) })
	pick := func(indices []int) (picked []T) {
		for _, i := range slices.Sorted(slices.Values(indices)) {
			picked = append(picked, items[i])
		}
		return picked
	}
	return pick(order[:limit]), pick(order[limit:])
}

// someKeys splits keys that are sorted worst first. Only the room that findings leave goes to the others.
func someKeys(keys []*fleet.Key, limit int) (shown, rest []*fleet.Key) {
	findings := slices.IndexFunc(keys, func(key *fleet.Key) bool { return !key.Status.IsFinding() })
	if findings < 0 {
		findings = len(keys)
	}
	if findings <= limit {
		shown, _ = first(keys, limit)
		return shown, keys[len(shown):]
	}
	type owner struct {
		host   *fleet.Host
		agent  string
		status inventory.Status
	}
	shown, rest = inTurns(keys[:findings], limit, func(key *fleet.Key) owner { return owner{key.Holdings[0].Host, key.Agent, key.Status} })
	return shown, append(rest, keys[findings:]...)
}
