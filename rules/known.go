package rules

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// A search samples one window in each stride of bytes. A value is indexed by as many
// windows in a row, so every copy of it has one of those at a sampled offset.
const (
	windowSize    = 8
	longestStride = 15
	// With more than fewWindows in all, a longer stride loses to the cache what it saves.
	fewWindows = 2048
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
	stride     int
	// Only the part of the filter under mask is used, so that for a few values it stays in the first-level cache.
	filter  *[1 << filterBits]byte
	mask    uint64
	windows map[uint32][]needle
	// fingerprints are those of the values that have no windows.
	fingerprints map[secret.Digits]bool
	refused      *refusedWords
	// values has each value that is at hand, by the bytes that stand for it.
	values map[string]string
	// beyondASCII says that some value is not all ASCII text, so that no string holds it whole.
	beyondASCII bool
	// longest is the length of the longest value that has windows.
	longest int
	// onLimit is never nil.
	onLimit   func(Limit)
	mayGiveUp bool
	// overdrawn is how far texts have gone past their own allowances of comparing.
	overdrawn *atomic.Int64
}

// A needle is a value with the place of one window in it. Without a fingerprint
// it serves all values at hand of its length, as many can be made to share a window.
type needle struct {
	offset, length int
	fingerprint    string
}

// NewKnown prepares a search for values, and for those that traces stand for,
// which were made with key. A fingerprint will do for a trace. It leaves out values that are short or guessable,
// as they would turn up in text that does not hold them.
func NewKnown(key []byte, values []Value, traces ...string) (*Known, error) {
	k := &Known{key: key, multiplier: multiplierOf(key), windows: map[uint32][]needle{}, values: map[string]string{}, onLimit: func(Limit) {}, overdrawn: new(atomic.Int64)}
	k.fingerprints = map[secret.Digits]bool{}
	traces = slices.DeleteFunc(slices.Clone(traces), func(trace string) bool {
		bare := secret.IsFingerprint(trace)
		if bare {
			k.fingerprints[secret.Digits([]byte(trace))] = true
		}
		return bare
	})
	if len(k.fingerprints) > 0 {
		k.refused = &refusedWords{seed: maphash.MakeSeed()}
	}
	if len(values)+len(traces) == 0 {
		return k, nil
	}
	for _, value := range values {
		k.addForms(value.Reveal())
	}
	k.stride = strideFor(k.values, len(traces))
	k.filter = new([1 << filterBits]byte)
	k.mask = 1<<min(max(bits.Len(uint((len(k.values)+len(traces))*k.stride*cellsPerWindow)), leastFilterBits), filterBits) - 1
	for written := range k.values {
		first, hashes := windowsOf(written, k.stride, k.multiplier)
		k.index(needle{first, len(written), ""}, hashes)
	}
	for _, trace := range traces {
		n, hashes, err := parseTrace(trace)
		if err != nil {
			return nil, err
		}
		k.index(n, hashes[:])
	}
	return k, nil
}

// addForms notes value as it is, and as it would be in a text whose escapes are undone.
// There a backslash before it, or one at its end, may have been taken for the start of an escape.
func (k *Known) addForms(value string) {
	forms, escaped := []string{value}, []string{strings.TrimRight(value, `\`)}
	if strings.IndexAny(value, "nrt") == 0 {
		escaped = append(escaped, `\`+value)
	}
	for _, written := range escaped {
		if unescaped := new(decode.Text); unescaped.Unescape([]byte(written)) {
			written = string(unescaped.Bytes)
		}
		if written != value {
			forms = append(forms, written)
		}
	}
	for _, written := range forms {
		if classify.IsDistinctive(written) {
			k.beyondASCII = k.beyondASCII || !isASCII(written)
			k.values[written] = cmp.Or(k.values[written], value)
		}
	}
}

// strideFor returns the longest stride that every value has the windows for. A distinctive one has at least five.
func strideFor(values map[string]string, traces int) int {
	if traces > 0 || len(values) == 0 {
		return traceWindows
	}
	stride := min(max(fewWindows/len(values), traceWindows), longestStride)
	for written := range values {
		stride = min(stride, len(written)-windowSize+1)
	}
	return stride
}

func (k *Known) index(n needle, hashes []uint32) {
	k.longest = max(k.longest, n.length)
	for _, hash := range hashes {
		*k.cell(hash) |= tagOf(hash)
		if !slices.Contains(k.windows[hash], n) {
			k.windows[hash] = append(k.windows[hash], n)
		}
		n.offset++
	}
}

func (k *Known) cell(hash uint32) *byte { return &k.filter[uint64(hash>>(32-filterBits))&k.mask] }

// tagOf is a window's bit in its cell, which spares most chance hits the map.
func tagOf(hash uint32) byte { return 1 << (hash >> (32 - filterBits - 3) % 8) }

// Empty reports whether there is no value to search for.
func (k *Known) Empty() bool { return len(k.windows)+len(k.fingerprints) == 0 }

// Find returns each place in data where one of the values stands, in order. The matches have no Kind.
func (k *Known) Find(data []byte) []Match {
	if k.Empty() {
		return nil
	}
	found := throughEncodings(data, k.onLimit, k.inLayers())
	for i, c := range found {
		if start := c.end - len(c.value); start > c.start && string(data[start:c.end]) == c.value { // the backslash before it was no escape
			found[i].start, found[i].place = start, nil
		}
	}
	return distinctMatches(append(found, k.inBinary(data)...))
}

// inLayers returns the detector for one text.
func (k *Known) inLayers() detector {
	outermost := true
	return func(text []byte, runs decode.Runs) []candidate {
		if !outermost {
			return k.detectWithUnread(text)
		}
		outermost = false
		return append(k.detectWithUnread(text), k.inBase64(runs)...)
	}
}

// inBinary searches binary data as it stands, since there a backslash is no escape.
func (k *Known) inBinary(data []byte) []candidate {
	if bytes.IndexByte(data, 0) < 0 {
		return nil
	}
	return inStrings(data, k.plainOrBase64)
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
			c.outOf(inner)
			c.encoding, c.apart = "base64", true
			found = append(found, c)
		}
	}
	return found
}

const windowsPerBlock = 4

func (k *Known) detect(text []byte) []candidate {
	return slices.DeleteFunc(k.detectWithUnread(text), func(c candidate) bool { return c.unread })
}

// detectWithUnread also returns what may be a value that an end of text cuts.
func (k *Known) detectWithUnread(text []byte) (found []candidate) {
	if found = k.detectWords(text); len(k.windows) == 0 {
		return found
	}
	blockSize, budget := windowsPerBlock*k.stride, limits.Compared*len(text)
	for base := k.skipBlocks(text, 0); base+windowSize <= len(text); base = k.skipBlocks(text, base+blockSize) {
		for at := base; at < base+blockSize && at+windowSize <= len(text); at += k.stride {
			if hash := hashOf(binary.LittleEndian.Uint64(text[at:]), k.multiplier); *k.cell(hash)&tagOf(hash) != 0 {
				found = k.confirm(found, text, at, hash, &budget)
			}
		}
		if budget < 0 && k.mayGiveUp {
			if k.overdrawn.Add(int64(-budget)) > limits.ComparedInSweep {
				k.onLimit(TooAlike)
				break
			}
			budget = 0
		}
	}
	return found
}

// skipBlocks returns the offset of the next block that deserves a look, or is
// near the end. Nearly all the time is spent here, with one branch for each block.
func (k *Known) skipBlocks(text []byte, at int) int {
	const room = (windowsPerBlock-1)*longestStride + windowSize
	// The % changes nothing, and shows the compiler that each window is within the block.
	filter, multiplier, mask, stride := k.filter, k.multiplier, k.mask, int(uint(k.stride)%(longestStride+1))
	for ; at+room <= len(text); at += windowsPerBlock * stride {
		block := (*[room]byte)(text[at : at+room])
		hit := func(offset int) byte {
			return filter[binary.LittleEndian.Uint64(block[offset:])*multiplier>>(64-filterBits)&mask]
		}
		if hit(0)|hit(stride)|hit(2*stride)|hit(3*stride) != 0 {
			break
		}
	}
	return at
}

// confirm tries each needle that has the window at offset at, and takes the work from budget.
func (k *Known) confirm(found []candidate, text []byte, at int, hash uint32, budget *int) []candidate {
	const perNeedle, perLookUp = 4, 128 // as bytes that take as long to hash
	cutFrom, cutTo := at, at
	for _, n := range k.windows[hash] {
		start := at - n.offset
		*budget -= perNeedle
		if start < 0 || start+n.length > len(text) {
			cutFrom, cutTo = min(cutFrom, max(start, 0)), max(cutTo, min(start+n.length, len(text)))
			continue
		}
		*budget -= perLookUp + n.length
		written, value := text[start:start+n.length], ""
		if n.fingerprint == "" {
			value = k.values[string(written)]
		} else if secret.Fingerprint(k.key, secret.New(string(written))) == n.fingerprint {
			value = string(written)
		}
		if value != "" {
			end := start + n.length
			c := candidate{value: value, name: nameBefore(text, start), start: start, end: end, whole: n.fingerprint != "" && isSetOff(text, start, end)}
			if value != string(written) {
				c.place = new(origin.At(0, n.length))
			}
			found = append(found, c)
		}
	}
	if cutTo > cutFrom {
		found = append(found, candidate{unread: true, start: cutFrom, end: cutTo})
	}
	return found
}

var inWord = byteSet(base64Chars + ".")

// isSetOff tells a value that was joined to other text from one that was cut out of a longer token.
//
// A known value inside a longer key is listed only if it is in the ledger, and a sign such as ":"
// or "|" sets it off. Next to a letter, a digit or one of "+/-_." it is taken for a scrap of the
// longer key, except in memory.
func isSetOff(text []byte, start, end int) bool {
	return (start == 0 || !inWord[text[start-1]]) && (end == len(text) || !inWord[text[end]])
}
