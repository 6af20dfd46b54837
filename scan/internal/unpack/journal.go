package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/pierrec/lz4/v4"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// The format is at https://systemd.io/JOURNAL_FILE_FORMAT and https://systemd.io/JOURNAL_SEGMENTED.
const (
	journalMagic                                     = "LPKSHHRH"
	journalFlagsAt, journalStateAt, journalHeaderEnd = 12, 16, 88
	journalShortestHeader                            = 208

	journalCompact, journalSegmented, journalKnownFlags = 1 << 4, 1 << 5, 1<<6 - 1
	journalOnline                                       = 1

	objectHeaderSize, objectAlignment = 16, 8
	dataObject, lastObjectType        = 1, 9
	fieldXZ, fieldLZ4, fieldZstd      = 1 << 0, 1 << 1, 1 << 2
)

func isJournal(head []byte) bool {
	if len(head) < journalShortestHeader || !hasPrefix(head, journalMagic) {
		return false
	}
	size := binary.LittleEndian.Uint64(head[journalHeaderEnd:])
	return journalShortestHeader <= size && size <= HeadSize
}

// A journalReader gives a journal with each field uncompressed, on a line of its own.
// It follows no link and no count, which are wrong in a file that is open or was
// left by a crash, and passes on as they are all bytes that are no field.
type journalReader struct {
	u   *Unpacker
	raw *bufio.Reader
	// payloadAt is the size of a data object's header.
	payloadAt int64
	// online says that the file was not closed, so that a field may be half written.
	online bool
	// endField finishes the field that is being read, if one is.
	endField func()
	other    io.LimitedReader
}

func (u *Unpacker) journal(in input, at Place) remainder {
	header := peek(in.Reader, journalShortestHeader)
	flags := binary.LittleEndian.Uint32(header[journalFlagsAt:])
	j := &journalReader{u: u, raw: in.Reader, payloadAt: 64, online: header[journalStateAt] == journalOnline}
	switch {
	case flags&^journalKnownFlags != 0:
		u.fail(gapcode.Errorf(gapcode.Unsupported, "a journal in a newer format than keysweep knows"))
		return onlyText
	case flags&journalSegmented != 0:
		j.payloadAt = 24
	case flags&journalCompact != 0:
		j.payloadAt = 72
	}
	defer u.releaseTo(u.held)
	if u.hold(2 * usualWindow) {
		start := io.LimitReader(in, int64(binary.LittleEndian.Uint64(header[journalHeaderEnd:])))
		u.text(u.flow(io.MultiReader(start, chain(j.next)), u.failAs(damaged("journal"))), at.unnamed())
	}
	return nothing
}

func (j *journalReader) next() (io.Reader, error) {
	if j.endField != nil {
		j.endField()
		j.endField = nil
		return strings.NewReader("\n"), nil
	}
	head := peek(j.raw, max(j.raw.Buffered(), objectHeaderSize))
	if len(head) == 0 || j.u.stopped {
		return nil, io.EOF
	}
	size := objectSize(head)
	switch {
	case size == 0: // on to the next place where an object could start
		zeros := len(head) - len(bytes.TrimLeft(head, "\x00"))
		size = int64(max(zeros&^(objectAlignment-1), objectAlignment))
	case head[0] == dataObject && size > j.payloadAt:
		return io.MultiReader(strings.NewReader("\n"), j.field(head[1], size)), nil
	}
	j.other = io.LimitedReader{R: j.raw, N: size + padding(size)}
	return &j.other, nil
}

func padding(size int64) int64 { return -size & (objectAlignment - 1) }

// objectSize returns 0 if head is not the start of an object.
func objectSize(head []byte) int64 {
	const knownFlags, largest = 0x0f, 1 << 30
	if len(head) < objectHeaderSize || head[0] == 0 || head[0] > lastObjectType || head[1]&^knownFlags != 0 {
		return 0
	}
	if size := binary.LittleEndian.Uint64(head[8:]); objectHeaderSize <= size && size <= largest {
		return int64(size)
	}
	return 0
}

func (j *journalReader) field(flags byte, size int64) io.Reader {
	discard(j.raw, int(j.payloadAt))
	payload := &io.LimitedReader{R: j.raw, N: size - j.payloadAt}
	content, release := decodeField(flags, payload)
	var fault error
	j.endField = func() {
		release()
		drain(payload)
		discard(j.raw, int(padding(size)))
		unfinished := j.online || payload.N > 0
		if fault != nil && (!unfinished || errors.Is(fault, errWindow)) {
			j.u.fail(reasonFor(fault, "journal"))
		}
	}
	return j.u.flow(content, func(err error) { fault = err })
}

func decodeField(flags byte, payload io.Reader) (_ io.Reader, release func()) {
	var c *codec
	switch {
	case flags&fieldZstd != 0:
		c = zstdCodec
	case flags&fieldXZ != 0:
		c = xzCodec
	case flags&fieldLZ4 != 0:
		plain, err := decodeLZ4Field(payload)
		if err != nil {
			return failing(err), func() {}
		}
		return bytes.NewReader(plain), func() {}
	default:
		return payload, func() {}
	}
	raw, releaseBuffer := buffered(payload)
	if !c.starts(peek(raw, HeadSize)) {
		return failing(io.ErrUnexpectedEOF), releaseBuffer
	}
	decoder, releaseDecoder := c.decode(raw, usualWindow)
	return decoder, func() {
		releaseDecoder()
		releaseBuffer()
	}
}

// decodeLZ4Field reads the size of the field, and then one bare block.
func decodeLZ4Field(payload io.Reader) ([]byte, error) {
	const sizeSize, greatestRatio = 8, 256
	packed, err := io.ReadAll(io.LimitReader(payload, usualWindow))
	if err != nil || len(packed) < sizeSize {
		return nil, io.ErrUnexpectedEOF
	}
	size := binary.LittleEndian.Uint64(packed)
	switch {
	case size > greatestRatio*uint64(len(packed)):
		return nil, io.ErrUnexpectedEOF
	case size > usualWindow || len(packed) == usualWindow:
		return nil, errWindow
	}
	plain := make([]byte, size)
	n, err := lz4.UncompressBlock(packed[sizeSize:], plain)
	return plain[:n], err
}
