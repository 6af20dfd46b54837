package unpack

import (
	"bufio"
	"bytes"
	"io"
)

// zlibFormat is only for a database's values. In a file, its two bytes of header would too often be there by chance.
var zlibFormat = (&codec{name: "zlib", starts: isZlib, decode: func(raw *bufio.Reader, _ int64) (io.Reader, func()) {
	z, release := borrowInflater()
	return z.open(raw), release
}}).format()

// Blob visits what is packed in one value of the database at outer, and reports whether that
// was all of the value. If the value is only a leftover of a deleted one, damage is no fault.
func (u *Unpacker) Blob(outer Place, value []byte, leftover bool, visit Visitor) (whole bool) {
	head := value[:min(len(value), HeadSize)]
	f := recognise(head)
	if f == nil && isZlib(head) {
		f, leftover = &zlibFormat, true
	}
	if f == nil || !u.spend(layerCost) || u.tooDeep(outer) {
		return false
	}
	source := &countingReader{Reader: u.flow(bytes.NewReader(value), nil)}
	raw, release := buffered(source)
	defer release()
	before, at := u.err, Place{Name: "/", InGit: outer.InGit, Part: outer.Part, inPart: true, depth: outer.depth, visit: visit}
	u.err = nil
	f.open(u, input{Reader: raw, source: source}, at.within(f))
	whole = u.err == nil && len(peek(raw, 1)) == 0
	if before != nil || leftover && !u.stopped {
		u.err = before
	}
	return whole
}

// Carve is Blob for a database's unused space, where a value can start anywhere.
func (u *Unpacker) Carve(outer Place, space []byte, visit Visitor) {
	for _, magic := range []string{zstdMagic, gzipMagic} {
		for rest := space; !u.stopped; rest = rest[1:] {
			start := bytes.Index(rest, []byte(magic))
			if start < 0 {
				break
			}
			rest = rest[start:]
			u.Blob(outer, rest, true, visit)
		}
	}
}
