package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A zip is read from its start, entry by entry, and its directory is only text.
// So it can be within a stream or unfinished, an entry that the directory no
// longer lists is still read, and entries that overlap cost nothing more.
const (
	zipEntryMagic      = "PK\x03\x04"
	zipDescriptorMagic = "PK\x07\x08"
	zipHeaderSize      = 30
	zipDescriptorSize  = 16

	zipEncrypted, zipSizeFollows = 1 << 0, 1 << 3

	zipStored, zipDeflated, zipBzip2, zipZstd, zipXZ, zipAES = 0, 8, 12, 93, 95, 99
)

var errZip = damaged("zip file")

// zipPreambles start a zip that is also a script, an extension of Chrome, or the only part of a split one.
var zipPreambles = []string{"#!", "Cr24", "PK00", zipDescriptorMagic}

func isZip(head []byte) bool {
	if slices.ContainsFunc(zipPreambles, func(start string) bool { return hasPrefix(head, start) }) {
		head = head[max(bytes.Index(head, []byte(zipEntryMagic)), 0):]
	}
	return isZipEntry(head)
}

func isZipEntry(head []byte) bool {
	return len(head) >= zipHeaderSize && hasPrefix(head, zipEntryMagic) && binary.LittleEndian.Uint16(head[8:]) <= zipAES
}

type zipHeader struct {
	name             string
	flags, method    uint16
	packedSize, size int64
}

func readZipHeader(raw *bufio.Reader) (zipHeader, error) {
	le, fixed := binary.LittleEndian, peek(raw, zipHeaderSize)
	h := zipHeader{flags: le.Uint16(fixed[6:]), method: le.Uint16(fixed[8:]), packedSize: int64(le.Uint32(fixed[18:])), size: int64(le.Uint32(fixed[22:]))}
	nameSize := int(le.Uint16(fixed[26:]))
	rest := make([]byte, nameSize+int(le.Uint16(fixed[28:])))
	discard(raw, zipHeaderSize)
	_, err := io.ReadFull(raw, rest)
	h.name = string(rest[:nameSize])
	const zip64 = 1
	for extra := rest[nameSize:]; len(extra) >= 20; extra = extra[min(4+int(le.Uint16(extra[2:])), len(extra)):] {
		if le.Uint16(extra) == zip64 && h.packedSize == math.MaxUint32 {
			h.size, h.packedSize = max(int64(le.Uint64(extra[4:])), 0), max(int64(le.Uint64(extra[12:])), 0)
		}
	}
	return h, err
}

func (u *Unpacker) zip(in input, at Place) remainder {
	// A member's number comes from its offset, as only inflating all before it would tell its ordinal.
	base, end := u.numberFrom(at)
	defer func() { end(in.offset()) }()
	for u.spend(layerCost) {
		if u.mayJump(at) {
			wanted := u.wantedAfter(base + in.offset())
			if len(wanted) == 0 {
				break
			}
			in.skip(wanted[0] - 1 - base - in.offset())
		}
		between := &upTo{raw: in.Reader, mark: zipEntryMagic, isEnd: func(head []byte, _ int64) bool { return isZipEntry(head) }}
		u.text(between, at.unnamed())
		if drain(between); !between.found {
			break
		}
		member := at.part(base + in.offset() + 1)
		header, err := readZipHeader(in.Reader)
		if err != nil {
			u.fail(errZip)
			break
		}
		u.zipEntry(in.Reader, header, member.entry(header.name, header.size))
		if hasPrefix(peek(in.Reader, len(zipDescriptorMagic)), zipDescriptorMagic) {
			discard(in.Reader, zipDescriptorSize)
		}
	}
	return nothing
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func (u *Unpacker) zipEntry(raw *bufio.Reader, h zipHeader, at Place) {
	data, readable := zipData(raw, h), true
	switch {
	case h.flags&zipEncrypted != 0:
		readable = false
		u.fail(gapcode.Errorf(gapcode.Encrypted, "a zip file with an encrypted entry"))
	case h.method == zipDeflated: // it marks its own end
		inflater := inflaters.Get().(io.Reader)
		defer inflaters.Put(inflater)
		_ = inflater.(flate.Resetter).Reset(raw, nil) // it reads nothing yet
		data = inflater
	case !slices.Contains([]uint16{zipStored, zipBzip2, zipZstd, zipXZ}, h.method): // those have headers, by which read knows them
		readable = false
		u.fail(gapcode.Errorf(gapcode.Unsupported, "a zip file with a method of compression that keysweep cannot undo"))
	}
	content := u.flow(data, u.failAs(errZip))
	if readable && u.wants(at.Part) {
		u.read(content, nil, at)
	}
	drain(content)
}

// zipData reads an entry's bytes as they are stored.
func zipData(raw *bufio.Reader, h zipHeader) io.Reader {
	if h.flags&zipSizeFollows == 0 || h.packedSize > 0 {
		return exactly(raw, h.packedSize)
	}
	data := &upTo{raw: raw, mark: zipDescriptorMagic, isEnd: func(head []byte, count int64) bool {
		return len(head) >= zipDescriptorSize && binary.LittleEndian.Uint32(head[8:]) == uint32(count)
	}}
	return failingUnless(data, func() bool { return data.found })
}
