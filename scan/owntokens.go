package scan

import (
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

const skippedOwnTokens = "tokens that agent runtimes make for their own processes"

// ownTokens returns the values that the runtimes' profiles excuse in every place that has named them. They stay in
// the holdings, so that one which also turns up as another secret is reported in all its places. The caller holds the lock.
func (t *tally) ownTokens() map[string]bool {
	type ofAccount struct{ value, user string }
	excused, excusedFor := map[string]bool{}, map[ofAccount]bool{}
	for _, held := range t.holdings {
		for _, found := range held.Values {
			if held.excuses(found) {
				excused[found.Value.Reveal()], excusedFor[ofAccount{found.Value.Reveal(), held.User}] = true, true
			}
		}
	}
	for _, held := range t.holdings {
		for _, found := range held.Values {
			value := found.Value.Reveal()
			// The name before a token in the memory of its own account may be any scrap, and so makes it no other secret.
			if excused[value] && !held.excuses(found) && (held.Source != SourceMemory || !mayBeExcused(found) || !excusedFor[ofAccount{value, held.User}]) {
				delete(excused, value)
			}
		}
	}
	return excused
}

// mayBeExcused is false for a value that has a vendor's shape, is declared or in the ledger, or is known from elsewhere.
func mayBeExcused(found *extract.FoundValue) bool {
	return found.Kind == classify.KindSecret && found.Wanted == "" && !found.Exact
}

func (h *holding) excuses(found *extract.FoundValue) bool {
	if !mayBeExcused(found) {
		return false
	}
	seen := runtimes.Sighting{Value: found.Value.Reveal(), Path: h.Path}
	if h.Source == SourceMemory {
		seen.InMemoryOf = h.Process
	}
	return !slices.ContainsFunc(found.Locations, func(location extract.Location) bool {
		seen.Name = location.Name
		return !runtimes.IsOwnToken(seen)
	})
}
