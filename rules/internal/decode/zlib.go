package decode

import (
	"bytes"
	"compress/zlib"
	"io"
)

const (
	maxInflated = 1 << 20
	// maxRatio is well above what text achieves, and keeps a file of tiny,
	// dense streams from costing a thousand times its size.
	maxRatio = 32
)

// isZlib knows the header of each compression level.
func isZlib(data []byte) bool {
	return len(data) > 2 && data[0] == 0x78 && bytes.IndexByte([]byte{0x01, 0x5e, 0x9c, 0xda}, data[1]) >= 0
}

// An inflater keeps its reader, which is costly to make, from one stream to the next.
type inflater struct{ reader io.Reader }

// inflate opens a zlib stream, as direnv keeps the old environment in one.
func (z *inflater) inflate(t *Text) {
	// One of the headers, "x^", may also be the start of a text.
	if !isZlib(t.Bytes) || isUTF8Text(t.Bytes) || z.open(t.Bytes) != nil {
		return
	}
	// What a damaged stream gave before its error is still worth searching.
	t.Bytes, _ = io.ReadAll(io.LimitReader(z.reader, min(maxRatio*int64(len(t.Bytes)), maxInflated)))
	t.Inflated = true
}

func (z *inflater) open(stream []byte) (err error) {
	if used, ok := z.reader.(zlib.Resetter); ok {
		return used.Reset(bytes.NewReader(stream), nil)
	}
	z.reader, err = zlib.NewReader(bytes.NewReader(stream))
	return err
}
