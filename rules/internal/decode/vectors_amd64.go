//go:build !purego

package decode

import (
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

const vector = 32

// escapeTables are indexed by the low four bits of a byte, but for squeeze.
type escapeTables struct {
	// letters stand for controls; marks stand for themselves; numbers are followed by digits.
	letters, controls, marks, numbers [16]byte
	// squeeze has, for each choice of eight bytes to keep, the shuffle that moves those to the front.
	squeeze [256][8]byte
}

const escapedLetters, escapedMarks = "nrt", `"'/\`

var shortEscapes = func() *escapeTables {
	byLowBits := func(keys, values string) [16]byte {
		table := [16]byte{0: 0xff} // or a zero byte would be found in it
		for i := range len(keys) {
			table[keys[i]%16] = values[i]
		}
		return table
	}
	t := &escapeTables{
		letters: byLowBits(escapedLetters, escapedLetters), controls: byLowBits(escapedLetters, "\n\r\t"),
		marks: byLowBits(escapedMarks, escapedMarks), numbers: byLowBits("ux", "ux"),
	}
	for keep := range t.squeeze {
		kept := t.squeeze[keep][:0]
		for i := range byte(8) {
			if keep>>i&1 != 0 {
				kept = append(kept, i)
			}
		}
	}
	return t
}()

// undoShortEscapes decodes n bytes, a multiple of 32, or those before a \u, a \x or an ESC.
// It also reads the byte on each side of them, and may write all n bytes of out.
//
//go:noescape
func undoShortEscapes(out, source *byte, n int, tables *escapeTables) (read, written int)

// unescapeVectors decodes on from offset at for a while, and returns where it stopped, which is not within an escape.
func (t *Text) unescapeVectors(source []byte, at int) int {
	const most = 1024 // Origin walks this far from a mark
	n := min(len(source)-at-1, most) &^ (vector - 1)
	if !hasAVX2 || at == 0 || n == 0 || string(source[at:at+2]) == `\u` {
		return at
	}
	out := slices.Grow(t.Bytes, n)
	read, written := undoShortEscapes(&out[:cap(out)][len(out)], &source[at], n, shortEscapes)
	t.Bytes = out[:len(out)+written]
	end := at + read
	if source[end-1] == '\\' && strings.IndexByte(escapedLetters+escapedMarks, source[end]) >= 0 {
		for end > at && source[end-1] == '\\' { // nothing was written for these
			end--
		}
	}
	return end
}

// A byteSet has a bit for each ASCII byte: the low four bits pick the row, and the others the bit.
type byteSet [16]byte

type suspectTables struct {
	places [4]byteSet
	bitOf  [16]byte
}

var suspectSets = func() *suspectTables {
	t := &suspectTables{}
	for b := range byte(0x80) {
		for place := range t.places {
			if keepsASCII(b, place) {
				t.places[place][b%16] |= 1 << (b / 16)
			}
		}
		t.bitOf[b%16] = 1 << (b % 8)
	}
	return t
}()

// nextSuspectAVX2 looks at 64 bytes at a time, from the byte before offset from.
//
//go:noescape
func nextSuspectAVX2(source []byte, from int, tables *suspectTables) (at int, found bool)

// nextSuspectInVectors returns the offset of a suspect, or of the end that it has left.
func nextSuspectInVectors(source []byte, from int) (at int, found bool) {
	if !hasAVX2 {
		return from, false
	}
	return nextSuspectAVX2(source, from, suspectSets)
}

//go:noescape
func skipWordsAVX2(source []byte, from int) (at int)

// skipWordsInVectors returns the offset of the word that nextWord looks for, or of the end that it has left.
func skipWordsInVectors(source []byte, from int) int {
	if !hasAVX2 {
		return from
	}
	return skipWordsAVX2(source, from)
}

//go:noescape
func skipTextAVX2(source []byte, from int) (at int)

// skipTextInVectors returns the offset of the next byte that is not text, or of the end that it has left.
func skipTextInVectors(source []byte, from int) int {
	if !hasAVX2 {
		return from
	}
	return skipTextAVX2(source, from)
}

// narrowAVX2 takes pairs of a zero and a character from n bytes, a multiple of 32. It may write n/2 bytes of out.
//
//go:noescape
func narrowAVX2(out, source *byte, n int) (written int)

// narrowVectors adds the wide characters that follow the one at offset at, and returns the offset of the last that it has added.
func (s *Strings) narrowVectors(source []byte, at int) int {
	const most = 4096
	for hasAVX2 && len(source)-at > vector {
		n := min(len(source)-at-1, most) &^ (vector - 1)
		out := slices.Grow(s.Bytes, n/2)
		written := narrowAVX2(&out[:cap(out)][len(out)], &source[at+1], n)
		if s.Bytes, at = out[:len(out)+written], at+2*written; 2*written < n {
			break
		}
	}
	return at
}
