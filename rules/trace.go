package rules

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A trace is stored in ledgers, so its form and its hashes never change.
const traceForm = "%16s:%d:%d:%08x%08x%08x%08x"

// traceWindows is how many windows a trace has, and so the stride of a search for one.
const traceWindows = 4

// With the key, a trace lets someone work out the eleven characters that its
// windows cover. These lengths leave at least 50 bits beyond those.
const (
	shortestTraced       = 20
	shortestTracedNarrow = 24 // for hex, and other values in one letter case
	shortestTracedDigits = 27
)

// Trace returns what Known needs to find value without having it: its
// fingerprint, its length and short hashes of four overlapping windows. For a
// value that is too short to give that much away, or is not ASCII, it is the fingerprint
// alone, which finds it only as a whole word. For a guessable value it is "".
func Trace(key []byte, value Value) string {
	text := value.Reveal()
	shortest := shortestTraced
	if strings.Trim(text, "0123456789-") == "" {
		shortest = shortestTracedDigits
	} else if text == strings.ToLower(text) || text == strings.ToUpper(text) {
		shortest = shortestTracedNarrow
	}
	if len(text) > limits.Overlap/4 || !classify.IsDistinctive(text) {
		return ""
	} else if len(text) < shortest || !isASCII(text) {
		return secret.Fingerprint(key, value)
	}
	first, h := windowsOf(text, traceWindows, multiplierOf(key))
	return fmt.Sprintf(traceForm, secret.Fingerprint(key, value), len(text), first, h[0], h[1], h[2], h[3])
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

func parseTrace(trace string) (n needle, h [traceWindows]uint32, err error) {
	_, err = fmt.Sscanf(trace, traceForm, &n.fingerprint, &n.length, &n.offset, &h[0], &h[1], &h[2], &h[3])
	if err != nil || n.offset < 0 || n.length > limits.Overlap || n.offset+windowSize+traceWindows-1 > n.length {
		return n, h, errors.New("rules: a malformed trace")
	}
	return n, h, nil
}

// multiplierOf makes the hashes useless to someone who lacks the key.
func multiplierOf(key []byte) uint64 {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("\x00windows")) // no value starts so
	return binary.LittleEndian.Uint64(mac.Sum(nil)) | 1
}

func hashOf(window, multiplier uint64) uint32 { return uint32(window * multiplier >> 32) }

// windowsOf starts two thirds in, which is past a vendor's prefix and before a PEM footer.
func windowsOf(text string, count int, multiplier uint64) (first int, hashes []uint32) {
	first, hashes = min(len(text)*2/3, len(text)-windowSize-count+1), make([]uint32, count)
	for i := range hashes {
		hashes[i] = hashOf(binary.LittleEndian.Uint64([]byte(text[first+i:][:windowSize])), multiplier)
	}
	return first, hashes
}
