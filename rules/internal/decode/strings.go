package decode

import (
	"encoding/binary"
	"math/bits"
	"sort"
)

// Strings holds the runs of ASCII text in binary data, plain or in UTF-16 of
// either byte order, with a zero byte after each. Runs under 12 characters may be left out.
type Strings struct {
	Bytes []byte
	runs  []run
}

type run struct {
	at, source int
	// width is the number of source bytes that a character takes.
	width int
}

const (
	wordSize  = 8
	ones      = 0x0101010101010101
	topBits   = 0x80 * ones
	evenTops  = 0x0080008000800080
	evenBytes = 0x00ff00ff00ff00ff
)

// Text is ASCII from the tab up.
func inString(b byte) bool { return '\t' <= b && b < 0x80 }

// textBits has the top bit of each byte of word that is text.
func textBits(word uint64) uint64 { return ((word | topBits) - '\t'*ones) &^ word & topBits }

// Fill sets s to the strings of source.
func (s *Strings) Fill(source []byte) {
	s.Bytes, s.runs = s.Bytes[:0], s.runs[:0]
	for at := nextWord(source, 0); at+wordSize <= len(source); at = nextWord(source, at) {
		switch textBits(binary.LittleEndian.Uint64(source[at:])) {
		case evenTops:
			at = max(s.addWide(source, at), at+wordSize)
		case evenTops << 8:
			at = max(s.addWide(source, at+1), at+wordSize)
		default:
			at = s.addPlain(source, at)
		}
	}
}

// nextWord returns the offset of the next word that is text, is wide text, or
// starts with the second half of eight bytes of text. Nearly all the time is spent here.
func nextWord(source []byte, at int) int {
	// Text often follows text, and the vector code reads the word before.
	near := min(at+2*wordSize, len(source))
	if at = nextWordPortably(source[:near], at, 0); at+wordSize <= near || near == len(source) {
		return at
	}
	at = skipWordsInVectors(source, at)
	return nextWordPortably(source, at, textBits(binary.LittleEndian.Uint64(source[at-wordSize:])))
}

func nextWordPortably(source []byte, at int, before uint64) int {
	for ; at+wordSize <= len(source); at += wordSize {
		text := textBits(binary.LittleEndian.Uint64(source[at : at+wordSize]))
		if text == topBits || (text<<32|before>>32) == topBits || text == evenTops || text == evenTops<<8 {
			break
		}
		before = text
	}
	return at
}

// addPlain adds the run that has the byte at offset at, and returns its end.
func (s *Strings) addPlain(source []byte, at int) (end int) {
	start := at
	for start > 0 && inString(source[start-1]) {
		start--
	}
	for end = skipTextInVectors(source, at); end+wordSize <= len(source); end += wordSize {
		if other := textBits(binary.LittleEndian.Uint64(source[end:])) ^ topBits; other != 0 {
			end += bits.TrailingZeros64(other) / 8
			break
		}
	}
	for end < len(source) && inString(source[end]) {
		end++
	}
	s.runs = append(s.runs, run{len(s.Bytes), start, 1})
	s.Bytes = append(append(s.Bytes, source[start:end]...), 0)
	return end
}

// addWide adds the run that has the character at offset at, and returns the offset of its last one.
func (s *Strings) addWide(source []byte, at int) int {
	for at >= 2 && source[at-1] == 0 && inString(source[at-2]) {
		at -= 2
	}
	s.runs = append(s.runs, run{len(s.Bytes), at, 2})
	s.Bytes = append(s.Bytes, source[at])
	for at = s.narrowVectors(source, at); at+wordSize < len(source); at += wordSize {
		word := binary.LittleEndian.Uint64(source[at+1:])
		if word&evenBytes != 0 || textBits(word) != evenTops<<8 {
			break
		}
		s.Bytes = append(s.Bytes, byte(word>>8), byte(word>>24), byte(word>>40), byte(word>>56))
	}
	for ; at+2 < len(source) && source[at+1] == 0 && inString(source[at+2]); at += 2 {
		s.Bytes = append(s.Bytes, source[at+2])
	}
	s.Bytes = append(s.Bytes, 0)
	return at
}

// Origin returns the source offset of the byte at offset, and whether it was in UTF-16.
func (s *Strings) Origin(offset int) (source int, wide bool) {
	r := s.runs[sort.Search(len(s.runs), func(i int) bool { return s.runs[i].at > offset })-1]
	return r.source + (offset-r.at)*r.width, r.width == 2
}
