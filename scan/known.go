package scan

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// known prepares a search for all that has been found so far, in this sweep or an earlier one.
func (s *sweep) known() *rules.Known {
	values, needless := s.tally.values(), map[string]bool{}
	for _, value := range values {
		needless[secret.Fingerprint(s.FingerprintKey, value)] = true
	}
	for _, fingerprint := range s.Guessable {
		needless[fingerprint] = true
	}
	for _, trace := range s.Traces {
		if fingerprint, _, hasWindows := strings.Cut(trace, ":"); hasWindows {
			needless[fingerprint] = true
		}
	}
	// The search by a fingerprint alone is slow, so it is only for the keys that it can find and nothing else would.
	traces := slices.DeleteFunc(slices.Concat(s.Traces, s.Fingerprints), func(trace string) bool { return needless[trace] })
	known, _ := rules.NewKnown(s.FingerprintKey, values, traces...) // newSweep has checked the traces
	return known
}
