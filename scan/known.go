package scan

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// known prepares a search for all that has been found so far, in this sweep or an earlier one.
func (s *sweep) known() *rules.Known {
	return s.knownOf(s.tally.values())
}

// knownOf prepares a search for values, and for the keys that the sweep was told of.
func (s *sweep) knownOf(values []secret.Value) *rules.Known {
	if s.lastKnown != nil && slices.EqualFunc(values, s.lastValues, func(a, b secret.Value) bool { return a.Reveal() == b.Reveal() }) {
		return s.lastKnown
	}
	needless := map[string]bool{}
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
	s.lastValues = values
	s.lastKnown, _ = rules.NewKnown(s.FingerprintKey, values, traces...) // newSweep has checked the traces
	return s.lastKnown
}

// toldFingerprints are those of the keys that are declared, or in the ledger.
func (s *sweep) toldFingerprints() map[string]bool {
	told := map[string]bool{}
	for _, text := range slices.Concat(s.Fingerprints, s.Traces) {
		fingerprint, _, _ := strings.Cut(text, ":") // a trace starts with one
		told[fingerprint] = true
	}
	return told
}
