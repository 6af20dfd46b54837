package rules

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// This file finds a value of which only the fingerprint is known, by taking that of every random word.
// It costs more than a search by windows, and needs nothing stored that tells of the value, not even its length.

// refusedWords has a seeded hash of the last words that had no known fingerprint. It costs a tenth of taking theirs again.
type refusedWords struct {
	seed   maphash.Seed
	hashes [1 << 16]atomic.Uint64
}

func (k *Known) detectWords(text []byte) (found []candidate) {
	if len(k.fingerprints) == 0 {
		return nil
	}
	var fingerprint func([]byte) secret.Digits
	for start, end := range classify.RandomWords(text) {
		hash := maphash.Bytes(k.refused.seed, text[start:end])
		slot := &k.refused.hashes[hash%uint64(len(k.refused.hashes))]
		if slot.Load() == hash {
			continue
		}
		if fingerprint == nil { // most decoded scraps have no word
			fingerprint = secret.Fingerprinter(k.key)
		}
		if !k.fingerprints[fingerprint(text[start:end])] {
			slot.Store(hash)
		} else if classify.IsDistinctive(string(text[start:end])) {
			found = append(found, candidate{value: string(text[start:end]), name: nameBefore(text, start), start: start, end: end, whole: isSetOff(text, start, end)})
		}
	}
	return found
}
