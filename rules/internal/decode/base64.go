package decode

import (
	"bytes"
	"compress/zlib"
	"io"
	"iter"
)

const (
	// shortestRun is the least number of characters worth decoding.
	shortestRun = 20
	// probeSize characters are decoded to see whether a run holds text.
	probeSize   = 20
	probeStride = 64
	maxInflated = 1 << 20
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

// Base64 yields each run of base64 in source that holds text, decoded. The Text
// is reused from one to the next.
func Base64(source []byte) iter.Seq[*Text] {
	return func(yield func(*Text) bool) {
		t := Text{base64: true}
		// Any run that is long enough covers one of the sampled bytes.
		for at := shortestRun - 1; at < len(source); at += shortestRun {
			start := at + 1
			for start > 0 && sextets[source[start-1]] != notBase64 {
				start--
			}
			if start > at {
				continue
			}
			if at = runEnd(source, at); at-start < shortestRun {
				continue
			}
			if skip, ok := alignment(source[start:at]); ok {
				at = t.decodeLines(source, start+skip, at, at-start)
				if t.inflate(); !yield(&t) {
					return
				}
			}
		}
	}
}

func runEnd(source []byte, at int) int {
	for at < len(source) && sextets[source[at]] != notBase64 {
		at++
	}
	return at
}

// alignment finds how many characters to skip for run to decode to text. A run
// may have a word glued to its front, or be the rest of one that was cut.
func alignment(run []byte) (skip int, ok bool) {
	if isZlib(appendDecoded(make([]byte, 0, 3), run[:4])) {
		return 0, true
	}
	last := (len(run) - probeSize) &^ 3
	for at := 0; ; at = min(at+probeStride, last) {
		for skip := 0; skip < 4 && at+skip+probeSize <= len(run); skip++ {
			if decodesToText(run[at+skip : at+skip+probeSize]) {
				return skip, true
			}
		}
		if at == last {
			return 0, false
		}
	}
}

func decodesToText(chars []byte) bool {
	for ; len(chars) >= 4; chars = chars[4:] {
		bits := quantum(chars)
		if !isText(byte(bits>>16)) || !isText(byte(bits>>8)) || !isText(byte(bits)) {
			return false
		}
	}
	return true
}

func isText(b byte) bool { return ' ' <= b && b < 0x7f || b == '\n' || b == '\r' || b == '\t' }

func quantum(chars []byte) (bits uint32) {
	for i, b := range chars[:min(len(chars), 4)] {
		bits |= uint32(sextets[b]) << (18 - 6*i)
	}
	return bits
}

// appendDecoded takes either alphabet and a ragged end, which encoding/base64 refuses.
func appendDecoded(out, chars []byte) []byte {
	for ; len(chars) > 1; chars = chars[min(len(chars), 4):] {
		bits := quantum(chars)
		out = append(out, []byte{byte(bits >> 16), byte(bits >> 8), byte(bits)}[:min(len(chars), 4)-1]...)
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
		// A short line may be the next word of the file and no part of the block.
		padded := bytes.HasPrefix(rest[lineWidth:], []byte("="))
		if lineWidth < width && (lineWidth == 0 || lineWidth%4 != 0 && !padded || !decodesToText(rest[:lineWidth])) {
			break
		}
		t.marks = append(t.marks, mark{int32(len(chars)), int32(next)})
		end = next + lineWidth
		chars = append(chars, source[next:end]...)
	}
	t.Bytes = appendDecoded(t.Bytes, chars)
	return end
}

// isWrapWidth knows the widths of base64(1) and MIME, of OpenSSL, and of Ruby.
func isWrapWidth(width int) bool { return width == 76 || width == 64 || width == 60 }

func isZlib(data []byte) bool {
	return len(data) > 2 && data[0] == 0x78 && (data[1] == 0x9c || data[1] == 0xda || data[1] == 0x01)
}

// inflate opens a zlib stream, as direnv keeps the old environment in one.
func (t *Text) inflate() {
	if !isZlib(t.Bytes) {
		return
	}
	if r, err := zlib.NewReader(bytes.NewReader(t.Bytes)); err == nil {
		// What a damaged stream gave before its error is still worth searching.
		t.Bytes, _ = io.ReadAll(io.LimitReader(r, maxInflated))
		t.Inflated = true
	}
}
