package unpack

import (
	"bytes"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A format is one way of packing.
type format struct {
	// name is the word in a Packing.
	name string
	// starts checks enough of a header that no other file passes by chance.
	starts func(head []byte) bool
	open   func(u *Unpacker, in input, at Place) remainder
	// storesPlainly says that the bytes of its members are as they were.
	storesPlainly bool
}

// A remainder is what may follow in the input once a format has been read.
type remainder int

const (
	nothing remainder = iota
	// onlyText follows a fault, where the input may not have moved on.
	onlyText
	anything
)

// known is filled by init, as each of them leads back to recognise.
var known []format

func init() {
	known = []format{
		// Tar comes first: it starts with a member's name, which can look like anything.
		{name: "tar", starts: isTar, open: (*Unpacker).tar, storesPlainly: true},
		gzipCodec.format(), zstdCodec.format(), xzCodec.format(), bzip2Codec.format(), lz4Codec.format(), legacyLZ4Codec.format(),
		{name: "zstd", starts: isSkippableFrame, open: (*Unpacker).skippableFrame},
		{name: "zip", starts: isZip, open: (*Unpacker).zip},
		{name: "git", starts: isLooseObject, open: (*Unpacker).looseObject},
		{name: "git", starts: isPack, open: (*Unpacker).pack},
		{name: "git", starts: isBundle, open: (*Unpacker).bundle},
		{name: "journal", starts: isJournal, open: (*Unpacker).journal},
		unsupported("7z", "7z\xbc\xaf\x27\x1c"),
		unsupported("rar", "Rar!\x1a\x07"),
	}
}

func recognise(head []byte) *format {
	for i := range known {
		if known[i].starts(head) {
			return &known[i]
		}
	}
	return nil
}

func unsupported(name, magic string) format {
	return format{
		name:   name,
		starts: func(head []byte) bool { return hasPrefix(head, magic) },
		open: func(u *Unpacker, _ input, _ Place) remainder {
			u.fail(gapcode.Errorf(gapcode.Unsupported, "a %s archive, which keysweep cannot open", name))
			return nothing
		},
	}
}

func hasPrefix(head []byte, magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
