package decode

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"sync"
	"unicode/utf8"
)

const (
	// shortestRun is the least number of characters worth decoding.
	shortestRun = 20
	// probeSize characters are decoded to see whether a run holds text.
	probeSize   = 20
	probeStride = 64
	// Suspects within crowd characters of each other are dealt with together.
	crowd = 64
)

const notBase64 = 0xff

// sextets serves the standard and the URL-safe alphabet at once.
var sextets = func() (table [256]byte) {
	for i := range table {
		table[i] = notBase64
	}
	for i, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		table[b] = byte(i)
	}
	table['-'], table['_'] = 62, 63
	return table
}()

var base64Buffers = sync.Pool{New: func() any { return &Text{base64: true} }}

// Texts yields each run that holds text, decoded. The Text is reused from one to the next.
func (r Runs) Texts() iter.Seq[*Text] {
	return func(yield func(*Text) bool) {
		if len(r.spans) == 0 {
			return
		}
		t := base64Buffers.Get().(*Text)
		defer base64Buffers.Put(t)
		var streams inflater
		decodedTo := 0
		for _, run := range r.spans {
			if run.start < decodedTo { // a further line of a block
				continue
			}
			if skip, ok := alignment(r.source[run.start:run.end]); ok {
				decodedTo = t.decodeLines(r.source, run.start+skip, run.end, run.end-run.start)
				const partOfALine = 128 // which decodeLines leaves
				if streams.inflate(t, len(r.source)-decodedTo < partOfALine); !yield(t) {
					return
				}
			}
		}
	}
}

// Scraps is slower than Texts, and also finds 20 bytes of text amid binary
// data, or in a run that is several runs glued together. It yields a run once
// for each alignment that shows text.
func (r Runs) Scraps() iter.Seq[*Text] {
	return func(yield func(*Text) bool) {
		t := base64Buffers.Get().(*Text)
		defer base64Buffers.Put(t)
		decodedTo := 0
		for _, run := range r.spans {
			if run.start < decodedTo {
				continue
			}
			for skip, showsText := range textAlignments(r.source[run.start:run.end]) {
				if !showsText {
					continue
				}
				if decodedTo = max(decodedTo, t.decodeLines(r.source, run.start+skip, run.end, run.end-run.start)); !yield(t) {
					return
				}
			}
		}
	}
}

// textAlignments says, for each number of characters to skip, whether some of run then decodes to text.
func textAlignments(run []byte) (found [4]bool) {
	for at := nextSuspect(run, 0); at < len(run); at = nextSuspect(run, at) {
		// Suspects come in crowds, and each search for the next has its price.
		for end := min(at+crowd, len(run)); at < end; at++ {
			// Every other quantum is enough, and halves the runs of noise that are decoded.
			if skip := at % 8; skip < 4 && !found[skip] && at+suspectSize <= len(run) {
				found[skip] = decodesTo(run[at:at+suspectSize], textOrZeroBytes)
			}
		}
	}
	return found
}

// alignment finds how many characters to skip for run to decode to text. A run
// may have a word glued to its front, or be the rest of one that was cut.
func alignment(run []byte) (skip int, ok bool) {
	if decodesToZlib(run) {
		return 0, true
	}
	last := (len(run) - probeSize) &^ 3
	for at := 0; ; at = min(at+probeStride, last) {
		for skip := range 4 {
			from := at + skip
			if from+probeSize > len(run) {
				from -= 4 // the same alignment, but within the run
			}
			if from >= 0 && decodesToText(run[from:from+probeSize]) {
				return skip, true
			}
		}
		if at == last {
			return 0, false
		}
	}
}

func decodesToZlib(chars []byte) bool {
	return chars[0] == zlibStart && isZlib(appendDecoded(make([]byte, 0, 3), chars[:4]))
}

func decodesToText(chars []byte) bool { return decodesTo(chars, textBytes) }

func bytesWhere(test func(byte) bool) *[256]byte {
	var table [256]byte
	for b := range table {
		if test(byte(b)) {
			table[b] = 1
		}
	}
	return &table
}

var (
	textBytes = bytesWhere(isText)
	// UTF-16 has zeros between its letters.
	textOrZeroBytes = bytesWhere(func(b byte) bool { return b == 0 || isText(b) })
)

func decodesTo(chars []byte, allowed *[256]byte) bool {
	for ; len(chars) >= 4; chars = chars[4:] {
		if bits := quantum(chars); allowed[byte(bits>>16)]&allowed[byte(bits>>8)]&allowed[byte(bits)] == 0 {
			return false
		}
	}
	return true
}

func isText(b byte) bool { return ' ' <= b && b < 0x7f || b == '\n' || b == '\r' || b == '\t' }

func isUTF8Text(data []byte) bool {
	return utf8.Valid(data) && !slices.ContainsFunc(data, func(b byte) bool { return b < utf8.RuneSelf && !isText(b) })
}

func quantum(chars []byte) uint32 {
	return uint32(sextets[chars[0]])<<18 | uint32(sextets[chars[1]])<<12 | uint32(sextets[chars[2]])<<6 | uint32(sextets[chars[3]])
}

// appendDecoded takes either alphabet and a ragged end, which encoding/base64 refuses.
func appendDecoded(out, chars []byte) []byte {
	const spare = 2 // of the last word that is written
	for out = slices.Grow(out, len(chars)*3/4+spare); len(chars) >= 8; chars = chars[8:] {
		out = binary.BigEndian.AppendUint64(out, uint64(quantum(chars[:4]))<<40|uint64(quantum(chars[4:8]))<<16)[:len(out)+6]
	}
	for ; len(chars) >= 4; chars = chars[4:] {
		bits := quantum(chars)
		out = append(out, byte(bits>>16), byte(bits>>8), byte(bits))
	}
	if len(chars) > 1 {
		last := []byte("AAAA")
		copy(last, chars)
		bits := quantum(last)
		out = append(out, []byte{byte(bits >> 16), byte(bits >> 8)}[:len(chars)-1]...)
	}
	return out
}

// decodeLines decodes source[start:end] and, if it is the first line of a
// wrapped block, the lines that follow. It returns where they end.
func (t *Text) decodeLines(source []byte, start, end, width int) int {
	t.reset(start)
	chars := source[start:end:end]
	for lineWidth := width; lineWidth == width && isWrapWidth(width); {
		rest := bytes.TrimLeft(source[end:], "\r\n\t ")
		next := len(source) - len(rest)
		lineWidth = runEnd(source, next) - next
		if lineWidth > width || bytes.Count(source[end:next], []byte("\n")) != 1 {
			break
		}
		if lineWidth < width && !endsBlock(chars, rest[:lineWidth], rest[lineWidth:]) {
			break
		}
		t.marks = append(t.marks, mark{int32(len(chars)), int32(next)})
		end = next + lineWidth
		chars = append(chars, source[next:end]...)
	}
	t.Bytes = appendDecoded(t.Bytes, chars)
	return end
}

// endsBlock tells the short last line of a block from the next word of the file.
func endsBlock(block, line, after []byte) bool {
	padding := len(after) - len(bytes.TrimLeft(after, "="))
	if len(line) == 0 || padding > 2 || (len(line)+padding)%4 != 0 {
		return false
	}
	// A character may have begun on the line before.
	tail := appendDecoded(nil, slices.Concat(block[(len(block)-8)&^3:], line))
	for i := 1; i < utf8.UTFMax && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	return isUTF8Text(tail) || decodesToZlib(block)
}

// isWrapWidth knows the widths of base64(1) and MIME, of OpenSSL, and of Ruby.
func isWrapWidth(width int) bool { return width == 76 || width == 64 || width == 60 }
