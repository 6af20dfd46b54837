package rules

import (
	"iter"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// FindAndSpot is Find that also searches for known values, and decodes the text only once for both.
// If spotted is false, known.Find would give nothing for data, and meet no limit of its own.
func (s *Set) FindAndSpot(data []byte, known *Known) (matches []Match, spotted bool) {
	if known == nil || known.Empty() {
		return s.Find(data), false
	}
	known = known.OnLimit(func(Limit) { spotted = true })
	inLayers := known.inLayers()
	found := throughEncodings(data, s.onLimit, func(text []byte, runs decode.Runs) []candidate {
		if !spotted && len(inLayers(text, runs)) > 0 {
			spotted = true
		}
		return s.detect(text, textReader{})
	})
	if !spotted && len(known.inBinary(data)) > 0 {
		spotted = true
	}
	return matchesOf(s.published.without(found, InText)), spotted
}

// Sought yields the fingerprint of each text that is searched for, and whether that is
// found in any bytes or only as a whole word. Two searches that yield the same find the same.
func (k *Known) Sought() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		fingerprint := secret.Fingerprinter(k.key)
		for written := range k.values {
			if digits := fingerprint([]byte(written)); !yield(string(digits[:]), true) {
				return
			}
		}
		for _, needles := range k.windows {
			for _, n := range needles {
				if n.fingerprint != "" && !yield(n.fingerprint, true) {
					return
				}
			}
		}
		for digits := range k.fingerprints {
			if !yield(string(digits[:]), false) {
				return
			}
		}
	}
}
