package unpack

import (
	"bufio"
	"encoding/binary"
	"io"
)

// A framesReader is for a decoder that learns that no frame follows only by
// reading a few bytes of what does. It keeps those, which may be a key's first.
type framesReader struct {
	decoder io.Reader
	source  *recallingReader
	// overread returns how many bytes too many the decoder took, if that is all that err says.
	overread func(err error) int
	taken    []byte
}

func (r *framesReader) Read(p []byte) (int, error) {
	n, err := r.decoder.Read(p)
	if err != nil {
		if count := r.overread(err); count > 0 {
			r.taken, err = binary.BigEndian.AppendUint32(nil, r.source.last)[4-count:], io.EOF
		}
	}
	return n, err
}

// A recallingReader remembers the last four bytes that it gave.
type recallingReader struct {
	raw  *bufio.Reader
	last uint32
}

func (r *recallingReader) Read(p []byte) (int, error) {
	n, err := r.raw.Read(p)
	for _, b := range p[max(n-4, 0):n] {
		r.last = r.last<<8 | uint32(b)
	}
	return n, err
}

func (r *recallingReader) ReadByte() (byte, error) {
	b, err := r.raw.ReadByte()
	r.last = r.last<<8 | uint32(b)
	return b, err
}

const skippableHeaderSize = 8

// isSkippableFrame recognises the frame in which zstd and lz4 keep other data.
func isSkippableFrame(head []byte) bool {
	// Its magic is nearly text, such as "P*M", so a size that text would give rules it out.
	return len(head) >= skippableHeaderSize && head[0]&0xf0 == 0x50 && hasPrefix(head[1:], "\x2a\x4d\x18") && head[7] < '\t'
}

func (u *Unpacker) skippableFrame(in input, at Place) remainder {
	size := binary.LittleEndian.Uint32(peek(in.Reader, skippableHeaderSize)[4:])
	discard(in.Reader, skippableHeaderSize)
	content := io.LimitReader(in, int64(size))
	u.text(content, at.unnamed())
	drain(content)
	return anything
}
