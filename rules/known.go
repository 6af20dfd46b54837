package rules

import (
	"bytes"
	"encoding/binary"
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
	filterBits = 19
)

// Known finds given values again, under any name or none, through the same
// encodings as a Set and in UTF-16. It is safe for concurrent use.
type Known struct {
	key        []byte
	multiplier uint64
	filter     *[1 << filterBits]byte
	windows    map[uint32][]needle
}

// A needle is a value with the place of one window in it. Either the value is
// at hand, with the bytes that stand for it, or only its fingerprint is.
type needle struct {
	offset, length              int
	value, written, fingerprint string
}

// NewKnown prepares a search for values, and for those that traces stand for,
// which were made with key. It leaves out values that are short or guessable,
// as they would turn up in text that does not hold them.
func NewKnown(key []byte, values []Value, traces ...string) (*Known, error) {
	k := &Known{key, multiplierOf(key), new([1 << filterBits]byte), map[uint32][]needle{}}
	for _, value := range values {
		forms := []string{value.Reveal()}
		if unescaped := new(decode.Text); unescaped.Unescape([]byte(forms[0])) {
			forms = slices.Compact(append(forms, string(unescaped.Bytes)))
		}
		for _, written := range forms {
			if looks.Unguessable(written) {
				first, hashes := windowsOf(written, k.multiplier)
				k.index(needle{first, len(written), value.Reveal(), written, ""}, hashes)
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
		k.filter[hash>>(32-filterBits)] = 1
		k.windows[hash] = append(k.windows[hash], n)
		n.offset++
	}
}

// Empty reports whether there is no value to search for.
func (k *Known) Empty() bool { return len(k.windows) == 0 }

// Find returns each place in data where one of the values stands, in order. The matches have no Kind.
func (k *Known) Find(data []byte) []Match {
	if k.Empty() {
		return nil
	}
	found := append(throughEncodings(data, 0, k.detect), k.inBase64(data)...)
	if bytes.IndexByte(data, 0) >= 0 { // in binary data, a backslash is no escape
		found = append(found, k.detect(data)...)
	}
	return distinctMatches(found)
}

// FindInBinary is a faster Find for memory, where a value is plain, in UTF-16 or in base64.
func (k *Known) FindInBinary(data []byte) []Match {
	if k.Empty() {
		return nil
	}
	return distinctMatches(append(k.detect(data), k.inBase64(data)...))
}

func distinctMatches(found []candidate) []Match {
	slices.SortStableFunc(found, func(a, b candidate) int { return a.start - b.start })
	return matchesOf(slices.CompactFunc(found, func(a, b candidate) bool { return a.start == b.start && a.value == b.value }))
}

func (k *Known) inBase64(data []byte) (found []candidate) {
	for inner := range decode.AnyBase64(data) {
		for _, c := range k.detect(inner.Bytes) {
			c.start, c.end, c.encoding = inner.Origin(c.start), inner.Origin(c.end), "base64"
			found = append(found, c)
		}
	}
	return found
}

const evenBytes = 0x00ff00ff00ff00ff

// A value of sixteen characters in UTF-16 covers a whole block.
const blockSize = 4 * stride

func (k *Known) detect(text []byte) (found []candidate) {
	wideFrom := 0
	for base := k.skipBlocks(text, 0); base+windowSize <= len(text); base = k.skipBlocks(text, base+blockSize) {
		for at := base; at < base+blockSize && at+windowSize <= len(text); at += stride {
			if window := binary.LittleEndian.Uint64(text[at:]); k.mayHave(window) {
				found = k.confirm(found, text, at, window, 1)
			}
		}
		if base+blockSize > len(text) || wideBit(binary.LittleEndian.Uint64(text[base:]), binary.LittleEndian.Uint64(text[base+8:])) == 0 {
			continue
		}
		for wideFrom = max(wideFrom, base-blockSize); wideFrom < base+blockSize+stride && wideFrom+windowSize <= len(text); wideFrom += stride {
			found = k.detectWide(found, text, wideFrom)
		}
	}
	return found
}

// skipBlocks returns the offset of the next block that deserves a look, or of
// the last one. Nearly all the time is spent here, with one branch for each block.
func (k *Known) skipBlocks(text []byte, at int) int {
	const shift = 64 - filterBits
	filter, multiplier := k.filter, k.multiplier
	for ; at+blockSize+stride <= len(text); at += blockSize {
		b := (*[blockSize + stride]byte)(text[at:])
		first, second := binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])
		if filter[first*multiplier>>shift]|filter[binary.LittleEndian.Uint64(b[4:])*multiplier>>shift]|
			filter[second*multiplier>>shift]|filter[binary.LittleEndian.Uint64(b[12:])*multiplier>>shift]|wideBit(first, second) != 0 {
			break
		}
	}
	return at
}

// wideBit is 1 if every other byte of a block is zero, and it does not hold small
// numbers. Taking one from a number sets its top bit only if it was zero.
func wideBit(first, second uint64) byte {
	both := first | second
	return byte(((both&evenBytes - 1) | (both>>8&evenBytes - 1)) &^ (both>>48 - 1) >> 63)
}

// detectWide looks at text in which every other byte is zero, as in UTF-16 of either byte order.
func (k *Known) detectWide(found []candidate, text []byte, at int) []candidate {
	if text[at] == 0 {
		at++
	}
	if at+2*windowSize-1 > len(text) {
		return found
	}
	// The second half is read a byte early, since the text may end on its last character.
	window := narrow(binary.LittleEndian.Uint64(text[at:])) | narrow(binary.LittleEndian.Uint64(text[at+windowSize-1:])>>8)<<32
	if !k.mayHave(window) {
		return found
	}
	return k.confirm(found, text, at, window, 2)
}

func (k *Known) mayHave(window uint64) bool {
	return k.filter[window*k.multiplier>>(64-filterBits)] != 0
}

// narrow packs the even bytes of wide into four.
func narrow(wide uint64) uint64 {
	wide &= evenBytes
	wide = (wide | wide>>8) & 0x0000ffff0000ffff
	return (wide | wide>>16) & 0xffffffff
}

// confirm tries each needle that has the window at offset at, where a character takes width bytes.
func (k *Known) confirm(found []candidate, text []byte, at int, window uint64, width int) []candidate {
	for _, n := range k.windows[hashOf(window, k.multiplier)] {
		start := at - width*n.offset
		end := start + width*(n.length-1) + 1
		if start < 0 || end > len(text) {
			continue
		}
		c := candidate{value: n.value, start: start, end: end}
		written := text[start:end]
		if width == 2 {
			written, c.encoding = bytes.ReplaceAll(written, []byte{0}, nil), "utf-16"
		}
		if n.fingerprint != "" {
			if c.value = string(written); secret.Fingerprint(k.key, secret.New(c.value)) != n.fingerprint {
				continue
			}
		} else if string(written) != n.written {
			continue
		}
		c.name = nameBefore(text, start)
		found = append(found, c)
	}
	return found
}
