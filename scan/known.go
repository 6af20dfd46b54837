package scan

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// known prepares a search for all that has been found so far, in this sweep or an earlier one.
func (s *sweep) known() *rules.Known {
	values, quicker := s.tally.values(), map[string]bool{}
	for _, value := range values {
		quicker[secret.Fingerprint(s.FingerprintKey, value)] = true
	}
	for _, trace := range s.Traces {
		if fingerprint, _, hasWindows := strings.Cut(trace, ":"); hasWindows {
			quicker[fingerprint] = true
		}
	}
	// The search by a fingerprint alone is slow, so it is only for the keys that nothing else would find.
	traces := slices.DeleteFunc(slices.Concat(s.Traces, s.Fingerprints), func(trace string) bool { return quicker[trace] })
	known, _ := rules.NewKnown(s.FingerprintKey, values, traces...) // newSweep has checked the traces
	return known
}
