package sqlite

import (
	"bytes"
	"encoding/binary"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const (
	databaseMagic      = "SQLite format 3\x00"
	databaseHeaderSize = 100
	logMagic           = 0x377f0682 // the lowest bit only picks the checksums' byte order
	logHeaderSize      = 32
	frameHeaderSize    = 24
	minUsableSize      = 480
)

var errHeader = gapcode.Errorf(gapcode.Damaged, "sqlite: the header is damaged")

// IsDatabase reports whether head, a file's first 64 or more bytes, starts a database.
func IsDatabase(head []byte) bool {
	return bytes.HasPrefix(head, []byte(databaseMagic))
}

// IsLog reports whether head starts a write-ahead log (a -wal file).
func IsLog(head []byte) bool {
	return len(head) >= 4 && be32(head)&^1 == logMagic
}

// A header holds what is needed to find and read pages.
type header struct {
	pageSize   int
	usable     int // pageSize less the bytes reserved for extensions
	encoding   encoding
	firstTrunk uint32
}

func parseHeader(b []byte) (header, bool) {
	if len(b) < databaseHeaderSize || !IsDatabase(b) {
		return header{}, false
	}
	h := header{pageSize: be16(b[16:]), encoding: encoding(be32(b[56:])), firstTrunk: be32(b[32:])}
	if h.pageSize == 1 {
		h.pageSize = 1 << 16
	}
	h.usable = h.pageSize - int(b[20])
	return h, validPageSize(h.pageSize) && h.usable >= minUsableSize
}

func validPageSize(n int) bool { return n >= 512 && n <= 1<<16 && n&(n-1) == 0 }

func be16(b []byte) int    { return int(binary.BigEndian.Uint16(b)) }
func be32(b []byte) uint32 { return binary.BigEndian.Uint32(b) }
