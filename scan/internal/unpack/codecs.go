package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
)

const (
	gzipMagic      = "\x1f\x8b\x08"
	zstdMagic      = "\x28\xb5\x2f\xfd"
	xzMagic        = "\xfd7zXZ\x00"
	lz4Magic       = "\x04\x22\x4d\x18"
	legacyLZ4Magic = "\x02\x21\x4c\x18"

	legacyLZ4Block = 8 << 20
)

var (
	gzipCodec      = &codec{name: "gzip", starts: isGzip, decode: decodeGzip}
	zstdCodec      = &codec{name: "zstd", starts: isZstd, decode: decodeZstd, window: zstdWindow}
	xzCodec        = &codec{name: "xz", starts: isXZ, decode: decodeXZ, window: xzWindow}
	bzip2Codec     = &codec{name: "bzip2", starts: isBzip2, decode: decodeBzip2, memory: 4 << 20}
	lz4Codec       = &codec{name: "lz4", starts: isLZ4, decode: decodeLZ4, memory: 12 << 20}
	legacyLZ4Codec = &codec{name: "lz4", starts: isLegacyLZ4, decode: decodeLegacyLZ4, memory: 2 * legacyLZ4Block}
)

var (
	gzipDecoders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	zstdDecoders = sync.Pool{New: func() any { return newZstd(usualWindow) }}
	xzDecoders   = sync.Pool{New: func() any { return newXZ(usualWindow) }}
	legacyBlocks = sync.Pool{New: func() any { return new([legacyLZ4Block]byte) }}
)

func isGzip(head []byte) bool {
	const reservedFlags = 0xe0
	return len(head) > 3 && hasPrefix(head, gzipMagic) && head[3]&reservedFlags == 0
}

func decodeGzip(raw *bufio.Reader, _ int64) (io.Reader, func()) {
	member := gzipDecoders.Get().(*gzip.Reader)
	return chain(func() (io.Reader, error) {
		if !isGzip(peek(raw, 4)) {
			return nil, io.EOF
		}
		err := member.Reset(raw)
		member.Multistream(false)
		return member, cutShort(err)
	}), func() { gzipDecoders.Put(member) }
}

func isZstd(head []byte) bool {
	return hasPrefix(head, zstdMagic) && new(zstd.Header).Decode(head) == nil
}

func zstdWindow(head []byte) int64 {
	var header zstd.Header
	if _ = header.Decode(head); header.SingleSegment { // isZstd has decoded it
		header.WindowSize = header.FrameContentSize
	}
	return int64(min(header.WindowSize, math.MaxInt64))
}

func newZstd(window int64) *zstd.Decoder {
	// With less memory it would move the whole window for each MiB. It fails only for an option that is out of range.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxMemory(uint64(window)))
	return decoder
}

// borrow returns a decoder for a window of this size, and what to call once it is done with.
func borrow[Decoder any](usual *sync.Pool, window int64, create func(int64) Decoder) (Decoder, func()) {
	if window != usualWindow {
		return create(window), func() {}
	}
	decoder := usual.Get().(Decoder)
	return decoder, func() { usual.Put(decoder) }
}

func decodeZstd(raw *bufio.Reader, window int64) (io.Reader, func()) {
	decoder, release := borrow(&zstdDecoders, window, newZstd)
	source := &recallingReader{raw: raw}
	_ = decoder.Reset(source) // fails only once it is closed
	read := func(p []byte) (int, error) {
		n, err := decoder.Read(p)
		switch {
		case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			err = errWindow
		case errors.Is(err, zstd.ErrUnknownDictionary):
			err = errDictionary
		}
		return n, err
	}
	return &framesReader{decoder: readerFunc(read), source: source, overread: magicAfter(zstd.ErrMagicMismatch)}, release
}

// magicAfter is for a decoder that gives this error once it has read four bytes that are no magic.
func magicAfter(noMagic error) func(error) int {
	return func(err error) int {
		if errors.Is(err, noMagic) {
			return 4
		}
		return 0
	}
}

func isXZ(head []byte) bool { return hasPrefix(head, xzMagic+"\x00") }

// xzWindow reads the size from the last filter of the first block. The decoder holds the stream to it.
func xzWindow(head []byte) int64 {
	const streamHeaderSize, lzma2Filter, largest = 12, "\x21\x01", 40
	if len(head) <= streamHeaderSize {
		return 0
	}
	block := head[streamHeaderSize:]
	block = block[:min(4*int(block[0]), len(block))]
	at := bytes.LastIndex(block, []byte(lzma2Filter)) + len(lzma2Filter)
	if at < len(lzma2Filter) || at == len(block) {
		return 0
	}
	bits := min(block[at], largest)
	return int64(2|bits&1) << (bits/2 + 11)
}

func newXZ(window int64) *xz.Reader {
	decoder, _ := xz.NewReader(nil, uint32(window)) // it has nothing to read yet
	return decoder
}

func decodeXZ(raw *bufio.Reader, window int64) (io.Reader, func()) {
	decoder, release := borrow(&xzDecoders, window, newXZ)
	err := cutShort(decoder.Reset(raw))
	return readerFunc(func(p []byte) (n int, _ error) {
		if err == nil {
			n, err = decoder.Read(p)
		}
		switch {
		case errors.Is(err, xz.ErrMemlimit):
			err = errWindow
		case errors.Is(err, xz.ErrOptions):
			err = errDictionary
		}
		return n, err
	}), release
}

func isBzip2(head []byte) bool {
	const block, end = "1AY&SY", "\x17\x72\x45\x38\x50\x90"
	return len(head) > 4 && hasPrefix(head, "BZh") && '1' <= head[3] && head[3] <= '9' && (hasPrefix(head[4:], block) || hasPrefix(head[4:], end))
}

func decodeBzip2(raw *bufio.Reader, _ int64) (io.Reader, func()) {
	source := &recallingReader{raw: raw}
	return &framesReader{decoder: bzip2.NewReader(source), source: source, overread: func(err error) int {
		if why, ok := errors.AsType[bzip2.StructuralError](err); ok && strings.Contains(string(why), "continuation") {
			return len("BZ")
		}
		return 0
	}}, func() {}
}

func isLZ4(head []byte) bool {
	const version, reservedFlag, reservedSizes = 0xc0, 0x02, 0x8f
	return len(head) > 5 && hasPrefix(head, lz4Magic) && head[4]&(version|reservedFlag) == 0x40 && head[5]&reservedSizes == 0
}

func decodeLZ4(raw *bufio.Reader, _ int64) (io.Reader, func()) {
	source := &recallingReader{raw: raw}
	// The library takes a frame of the stack for each legacy magic in a row, so it must never be given two.
	guarded := readerFunc(func(p []byte) (int, error) {
		if len(p) <= len(legacyLZ4Magic) && hasPrefix(peek(raw, 2*len(legacyLZ4Magic)), legacyLZ4Magic+legacyLZ4Magic) {
			return 0, io.ErrUnexpectedEOF
		}
		return source.Read(p)
	})
	decoder := lz4.NewReader(guarded)
	return &framesReader{decoder: decoder, source: source, overread: magicAfter(lz4.ErrInvalidFrame)}, func() { decoder.Reset(nil) }
}

// legacyBlockSize returns the size of the block that starts with head, or 0 if none does: the format marks no end.
func legacyBlockSize(head []byte) int {
	if len(head) <= 4 || int64(binary.LittleEndian.Uint32(head)) > int64(lz4.CompressBlockBound(legacyLZ4Block)) {
		return 0
	}
	return int(binary.LittleEndian.Uint32(head))
}

func isLegacyLZ4(head []byte) bool {
	return hasPrefix(head, legacyLZ4Magic) && legacyBlockSize(head[len(legacyLZ4Magic):]) > 0
}

func decodeLegacyLZ4(raw *bufio.Reader, _ int64) (io.Reader, func()) {
	plain := legacyBlocks.Get().(*[legacyLZ4Block]byte)
	var packed bytes.Buffer
	return chain(func() (io.Reader, error) {
		for hasPrefix(peek(raw, 4), legacyLZ4Magic) {
			discard(raw, 4)
		}
		size := legacyBlockSize(peek(raw, 5))
		if size == 0 {
			return nil, io.EOF
		}
		discard(raw, 4)
		packed.Reset()
		if _, err := io.CopyN(&packed, raw, int64(size)); err != nil {
			return nil, cutShort(err)
		}
		n, err := lz4.UncompressBlock(packed.Bytes(), plain[:])
		return bytes.NewReader(plain[:n]), err
	}), func() { legacyBlocks.Put(plain) }
}
