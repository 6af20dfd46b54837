package unpack

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/keysweep/keysweep/internal/formats"
)

// isTar also takes the kind from before POSIX, which only its checksum tells.
func isTar(head []byte) bool {
	const headerSize, sumStart, sumEnd = 512, 148, 156
	if len(head) < headerSize {
		return false
	}
	if formats.IsTar(head) {
		return true
	}
	if head[sumEnd-1] != 0 && head[sumEnd-2] != 0 {
		return false
	}
	want, err := strconv.ParseUint(string(bytes.Trim(head[sumStart:sumEnd], " \x00")), 8, 32)
	var sum uint64
	for i, b := range head[:headerSize] {
		if sumStart <= i && i < sumEnd {
			b = ' '
		}
		sum += uint64(b)
	}
	return err == nil && sum == want
}

func (u *Unpacker) tar(in input, at Place) remainder {
	const namesAtOnce = 256 << 10
	archive, fault := tar.NewReader(in), damaged("tar file")
	// A name, a link or an attribute can be a key too.
	var names bytes.Buffer
	defer u.text(&names, at.unnamed())
	base, end := u.numberFrom(at)
	var count int64
	defer func() { end(count) }()
	for !u.stopped {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return anything
		}
		if err != nil {
			u.fail(fault)
			return onlyText
		}
		names.WriteString(header.Name + "\x00" + header.Linkname + "\x00")
		for _, value := range header.PAXRecords {
			names.WriteString(value + "\x00")
		}
		if names.Len() > namesAtOnce {
			u.text(&names, at.unnamed())
			names.Reset()
		}
		count++
		if member := at.part(base + count); u.wants(member.Part) {
			u.read(u.flow(archive, u.failAs(fault)), nil, member.entry(header.Name, header.Size))
		}
		if u.mayJump(at) {
			u.stopAfter(base + count)
		}
	}
	return nothing
}
