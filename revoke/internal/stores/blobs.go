package stores

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// This file unpacks a compressed cell, and packs it again in the same format.

// A codec is a format whose cells can be edited.
type codec struct {
	magic  string
	reader func(io.Reader) (io.Reader, error)
	pack   func(plain []byte) ([]byte, error)
}

var codecs = []codec{
	{"\x28\xb5\x2f\xfd", readZstd, packZstd},
	{"\x1f\x8b\x08", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }, packWith(gzip.NewWriter)},
	{"\x78", func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }, packWith(zlib.NewWriter)},
}

// Neither fails with these options.
var (
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*maxCell))
		return decoder
	})
	// A single segment states its size, which some readers depend on.
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithSingleSegment(true))
		return encoder
	})
)

func readZstd(r io.Reader) (io.Reader, error) { return zstdDecoder(), zstdDecoder().Reset(r) }

func packZstd(plain []byte) ([]byte, error) { return zstdEncoder().EncodeAll(plain, nil), nil }

func packWith[W io.WriteCloser](newWriter func(io.Writer) W) func([]byte) ([]byte, error) {
	return func(plain []byte) ([]byte, error) {
		var packed bytes.Buffer
		w := newWriter(&packed)
		_, err := w.Write(plain)
		err = cmp.Or(err, w.Close())
		return packed.Bytes(), err
	}
}

// unpacked returns as much as a cell unpacks to. It has a codec only if that is all of the cell.
func unpacked(cell []byte) (plain []byte, whole *codec) {
	for i, c := range codecs {
		if !bytes.HasPrefix(cell, []byte(c.magic)) {
			continue
		}
		packed := bytes.NewReader(cell)
		r, err := c.reader(packed)
		if err == nil {
			plain, err = io.ReadAll(io.LimitReader(r, maxCell))
		}
		if err == nil && len(plain) < maxCell && packed.Len() == 0 {
			return plain, &codecs[i]
		}
	}
	return plain, nil
}

// blankBlob returns nil if the cell has no value.
func (s scrubber) blankBlob(cell []byte) ([]byte, error) {
	plain, format := unpacked(cell)
	switch {
	case len(plain) == maxCell:
		return nil, errors.New("a compressed cell is too large")
	case format == nil && s.editor.Holds(plain):
		return nil, errors.New("a compressed cell is damaged")
	case format == nil:
		return s.editor.BlankCell(cell)
	}
	blanked, err := s.editor.BlankCell(plain)
	if blanked == nil {
		return nil, err
	}
	return format.pack(blanked)
}
