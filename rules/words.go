package rules

import (
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// This file finds a value of which only the fingerprint is known, by taking that of every random word.
// It costs more than a search by windows, and needs nothing stored that tells of the value, not even its length.

func (k *Known) detectWords(text []byte) (found []candidate) {
	if len(k.fingerprints) == 0 {
		return nil
	}
	fingerprint := secret.Fingerprinter(k.key)
	for start, end := range classify.RandomWords(text) {
		if k.fingerprints[fingerprint(text[start:end])] && classify.IsDistinctive(string(text[start:end])) {
			found = append(found, candidate{value: string(text[start:end]), name: nameBefore(text, start), start: start, end: end, whole: isSetOff(text, start, end)})
		}
	}
	return found
}
