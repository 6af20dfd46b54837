package rules

import (
	"bytes"
	"encoding/binary"

	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// Every copy of a value covers, at one of the sampled offsets, one of the
// stride windows that are indexed for it.
const (
	windowSize = 8
	stride     = 4
	filterBits = 20
)

// Known finds given values again, under any name or none, and through the same
// encodings as a Set. It is safe for concurrent use.
type Known struct {
	filter  []uint64
	windows map[uint64][]knownWindow
}

type knownWindow struct {
	value string
	// written is value as the search sees it, and offset is the window's place in it.
	written []byte
	offset  int
}

// NewKnown prepares a search for values. It leaves out those that are short or
// guessable, which would turn up in text that does not hold them.
func NewKnown(values []secret.Value) *Known {
	k := &Known{filter: make([]uint64, 1<<filterBits/64), windows: map[uint64][]knownWindow{}}
	for _, value := range values {
		written := []byte(value.Reveal())
		if unescaped := new(decode.Text); unescaped.Unescape(written) {
			written = unescaped.Bytes
		}
		if !looks.Unguessable(string(written)) {
			continue
		}
		// Two thirds in is past a vendor's prefix and before a PEM footer.
		first := min(len(written)*2/3, len(written)-windowSize-stride+1)
		for offset := first; offset < first+stride; offset++ {
			window := binary.LittleEndian.Uint64(written[offset:])
			slot := filterSlot(window)
			k.filter[slot/64] |= 1 << (slot % 64)
			k.windows[window] = append(k.windows[window], knownWindow{value.Reveal(), written, offset})
		}
	}
	return k
}

func filterSlot(window uint64) uint64 { return window * 0x9e3779b97f4a7c15 >> (64 - filterBits) }

// Empty reports whether there is no value to search for.
func (k *Known) Empty() bool { return len(k.windows) == 0 }

// Find returns each place in data where one of the values stands, in order. The matches have no Kind.
func (k *Known) Find(data []byte) []Match {
	if k.Empty() {
		return nil
	}
	return matchesOf(throughEncodings(data, 0, k.detect))
}

func (k *Known) detect(text []byte) []candidate {
	var found []candidate
	for at := 0; at+windowSize <= len(text); at += stride {
		window := binary.LittleEndian.Uint64(text[at:])
		if slot := filterSlot(window); k.filter[slot/64]&(1<<(slot%64)) == 0 {
			continue
		}
		for _, w := range k.windows[window] {
			if start := at - w.offset; start >= 0 && bytes.HasPrefix(text[start:], w.written) {
				found = append(found, candidate{value: w.value, name: nameBefore(text, start), start: start, end: start + len(w.written)})
			}
		}
	}
	return found
}
