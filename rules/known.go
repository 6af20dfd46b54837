package rules

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// Every copy of a value covers, at one of the sampled offsets, one of the
// stride windows that are indexed for it.
const (
	windowSize = 8
	stride     = 4
)

const (
	leastFilterBits, filterBits = 14, 21
	cellsPerWindow              = 128
)

// Known finds given values again, under any name or none, through the same
// encodings as a Set and in UTF-16. It is safe for concurrent use.
type Known struct {
	key        []byte
	multiplier uint64
	// Only the part of the filter under mask is used, so that for a few values it stays in the first-level cache.
	filter  *[1 << filterBits]byte
	mask    uint64
	windows map[uint32][]needle
	// values has each value that is at hand, by the bytes that stand for it.
	values map[string]string
	// beyondASCII says that some value is not all ASCII text, so that no string holds it whole.
	beyondASCII bool
	// onLimit is never nil.
	onLimit func(Limit)
}

// A needle is a value with the place of one window in it. Without a fingerprint
// it serves all values at hand of its length, as many can be made to share a window.
type needle struct {
	offset, length int
	fingerprint    string
}

// NewKnown prepares a search for values, and for those that traces stand for,
// which were made with key. It leaves out values that are short or guessable,
// as they would turn up in text that does not hold them.
func NewKnown(key []byte, values []Value, traces ...string) (*Known, error) {
	k := &Known{key: key, multiplier: multiplierOf(key), windows: map[uint32][]needle{}, values: map[string]string{}, onLimit: func(Limit) {}}
	if len(values)+len(traces) == 0 {
		return k, nil
	}
	k.filter = new([1 << filterBits]byte)
	k.mask = 1<<min(max(bits.Len(uint((len(values)+len(traces))*stride*cellsPerWindow)), leastFilterBits), filterBits) - 1
	for _, value := range values {
		forms := []string{value.Reveal()}
		if unescaped := new(decode.Text); unescaped.Unescape([]byte(forms[0])) {
			forms = slices.Compact(append(forms, string(unescaped.Bytes)))
		}
		for _, written := range forms {
			if looks.Unguessable(written) {
				k.beyondASCII = k.beyondASCII || !isASCII(written)
				first, hashes := windowsOf(written, k.multiplier)
				k.values[written] = cmp.Or(k.values[written], value.Reveal())
				k.index(needle{first, len(written), ""}, hashes)
			}
		}
	}
	for _, trace := range traces {
		n, hashes, err := parseTrace(trace)
		if err != nil {
			return nil, err
		}
		k.index(n, hashes)
	}
	return k, nil
}

func (k *Known) index(n needle, hashes [stride]uint32) {
	for _, hash := range hashes {
		*k.cell(hash) = 1
		if !slices.Contains(k.windows[hash], n) {
			k.windows[hash] = append(k.windows[hash], n)
		}
		n.offset++
	}
}

func (k *Known) cell(hash uint32) *byte { return &k.filter[uint64(hash>>(32-filterBits))&k.mask] }

// Empty reports whether there is no value to search for.
func (k *Known) Empty() bool { return len(k.windows) == 0 }

// Find returns each place in data where one of the values stands, in order. The matches have no Kind.
func (k *Known) Find(data []byte) []Match {
	if k.Empty() {
		return nil
	}
	outermost := true
	found := throughEncodings(data, k.onLimit, func(text []byte, runs decode.Runs) []candidate {
		if !outermost {
			return k.detectWithUnread(text)
		}
		outermost = false
		return append(k.detectWithUnread(text), k.inBase64(runs)...)
	})
	if bytes.IndexByte(data, 0) >= 0 { // in binary data, a backslash is no escape
		found = append(found, inStrings(data, k.plainOrBase64)...)
	}
	return distinctMatches(found)
}

// plainOrBase64 leaves out the other encodings, which a program undoes before it uses a value.
func (k *Known) plainOrBase64(text []byte) []candidate {
	if k.Empty() {
		return nil
	}
	return append(k.detect(text), k.inBase64(decode.FindRuns(text))...)
}

func distinctMatches(found []candidate) []Match {
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Or(a.start-b.start, len(b.value)-len(a.value)) })
	return matchesOf(slices.CompactFunc(found, func(a, b candidate) bool { return a.start == b.start && a.value == b.value }))
}

func (k *Known) inBase64(runs decode.Runs) (found []candidate) {
	for inner := range runs.Scraps() {
		within := k.detect(inner.Bytes)
		if bytes.IndexByte(inner.Bytes, 0) >= 0 && len(within) == 0 { // PowerShell encodes UTF-16
			within = inStrings(inner.Bytes, k.detect)
		}
		for _, c := range within {
			c.start, c.end, c.encoding, c.apart = inner.Origin(c.start), inner.Origin(c.end), "base64", true
			found = append(found, c)
		}
	}
	return found
}

const blockSize = 4 * stride

func (k *Known) detect(text []byte) []candidate {
	return slices.DeleteFunc(k.detectWithUnread(text), func(c candidate) bool { return c.unread })
}

// detectWithUnread also returns what may be a value that an end of text cuts.
func (k *Known) detectWithUnread(text []byte) (found []candidate) {
	for base := k.skipBlocks(text, 0); base+windowSize <= len(text); base = k.skipBlocks(text, base+blockSize) {
		for at := base; at < base+blockSize && at+windowSize <= len(text); at += stride {
			if hash := hashOf(binary.LittleEndian.Uint64(text[at:]), k.multiplier); *k.cell(hash) != 0 {
				found = k.confirm(found, text, at, hash)
			}
		}
	}
	return found
}

// skipBlocks returns the offset of the next block that deserves a look, or of
// the last one. Nearly all the time is spent here, with one branch for each block.
func (k *Known) skipBlocks(text []byte, at int) int {
	filter, multiplier, mask := k.filter, k.multiplier, k.mask
	for ; at+blockSize+stride <= len(text); at += blockSize {
		block := (*[blockSize + stride]byte)(text[at:])
		hit := func(offset int) byte {
			return filter[binary.LittleEndian.Uint64(block[offset:])*multiplier>>(64-filterBits)&mask]
		}
		if hit(0)|hit(stride)|hit(2*stride)|hit(3*stride) != 0 {
			break
		}
	}
	return at
}

// confirm tries each needle that has the window at offset at.
func (k *Known) confirm(found []candidate, text []byte, at int, hash uint32) []candidate {
	cutFrom, cutTo := at, at
	for _, n := range k.windows[hash] {
		start := at - n.offset
		if start < 0 || start+n.length > len(text) {
			cutFrom, cutTo = min(cutFrom, max(start, 0)), max(cutTo, min(start+n.length, len(text)))
			continue
		}
		written, value := text[start:start+n.length], ""
		if n.fingerprint == "" {
			value = k.values[string(written)]
		} else if secret.Fingerprint(k.key, secret.New(string(written))) == n.fingerprint {
			value = string(written)
		}
		if value != "" {
			end := start + n.length
			found = append(found, candidate{value: value, name: nameBefore(text, start), start: start, end: end, whole: n.fingerprint != "" && isSetOff(text, start, end)})
		}
	}
	if cutTo > cutFrom {
		found = append(found, candidate{unread: true, start: cutFrom, end: cutTo})
	}
	return found
}

var inWord = byteSet(base64Chars + ".")

// isSetOff tells a value that was joined to other text from one that was cut out of a longer token.
func isSetOff(text []byte, start, end int) bool {
	return (start == 0 || !inWord[text[start-1]]) && (end == len(text) || !inWord[text[end]])
}
