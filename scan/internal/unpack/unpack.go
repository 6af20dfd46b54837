// Package unpack opens compressed files, archives, git objects and systemd's
// journal, within one another, and hands on the plain content. It goes by
// content and never by name, trusts no size, and writes nothing to disk.
//
// Start at Unpacker.File. Each format is a row in formats.go.
package unpack

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// HeadSize is how much of a file's start tells whether it is packed.
const HeadSize = 4 << 10

// A Visitor reads plain content, or as much of it as it wants. Reading gives no
// error but io.EOF: a fault ends the content, and Close reports it.
type Visitor func(at Place, content *bufio.Reader)

// An Unpacker reads what is packed in one file, within that file's budget.
type Unpacker struct {
	// Screen may be nil.
	Screen Screen

	ctx context.Context
	budget
	parts
	// err is the first fault. stopped says that nothing more may be read.
	err     error
	stopped bool
}

// New returns an Unpacker for a file that takes stored bytes of the disk.
func New(ctx context.Context, stored int64, shared *Reserve) *Unpacker {
	return &Unpacker{ctx: ctx, budget: budget{left: limits.Expansion * stored, shared: shared}}
}

// Close returns the reason why not all was read, if there is one. It never quotes the file.
func (u *Unpacker) Close() error {
	u.leaveLargeSlot()
	return u.err
}

// IsPacked reports whether a file that starts with head is one for File.
func IsPacked(head []byte) bool { return recognise(head) != nil }

// File visits all that a file holds. Its name only goes into the Place.
func (u *Unpacker) File(name string, file *io.SectionReader, visit Visitor) {
	file = io.NewSectionReader(meteredFile{u, file}, 0, file.Size())
	u.read(file, file, Place{Name: name, visit: visit})
}

// An input is the bytes of one layer.
type input struct {
	*bufio.Reader
	// file has the same bytes, if they can be read at any offset.
	file *io.SectionReader
	// source is what the Reader reads.
	source *countingReader
}

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, pageSize) }}

func buffered(r io.Reader) (_ *bufio.Reader, release func()) {
	buffer := buffers.Get().(*bufio.Reader)
	buffer.Reset(r)
	return buffer, func() {
		buffer.Reset(nil)
		buffers.Put(buffer)
	}
}

// peek gives fewer bytes at the end. An error has been noted by the layer below.
func peek(r *bufio.Reader, size int) []byte {
	head, _ := r.Peek(size)
	return head
}

func discard(r *bufio.Reader, size int) { _, _ = r.Discard(size) } // as for peek

func drain(r io.Reader) { _, _ = io.Copy(io.Discard, r) } // as for peek

// read opens each packed thing in r in turn, as "cat" and ">>" join them, and visits what is left.
func (u *Unpacker) read(r io.Reader, file *io.SectionReader, at Place) {
	source := &countingReader{Reader: r}
	raw, release := buffered(source)
	defer release()
	rest := at
	for u.spend(layerCost) {
		f := recognise(peek(raw, HeadSize))
		if f == nil {
			break
		}
		if u.tooDeep(at) {
			return
		}
		rest = at.within(f)
		next := f.open(u, input{raw, file, source}, rest)
		if rest.Name, file = "/", nil; next == nothing {
			return
		}
		if skipZeros(raw); next == onlyText {
			break
		}
	}
	u.visit(raw, rest)
}

func (u *Unpacker) tooDeep(at Place) bool {
	if at.depth >= limits.ArchiveDepth {
		u.fail(gapcode.Errorf(gapcode.Limit, "archives more than %d deep", limits.ArchiveDepth))
	}
	return at.depth >= limits.ArchiveDepth
}

// text visits bytes that are not to be opened.
func (u *Unpacker) text(r io.Reader, at Place) {
	raw, release := buffered(r)
	defer release()
	u.visit(raw, at)
}

// visit goes on after a stop, with what had been read before it.
func (u *Unpacker) visit(raw *bufio.Reader, at Place) {
	if u.wants(at.Part) && len(peek(raw, HeadSize)) > 0 && u.ctx.Err() == nil {
		at.visit(at, raw)
	}
}

func skipZeros(raw *bufio.Reader) {
	for {
		head := peek(raw, max(raw.Buffered(), 1))
		zeros := len(head) - len(bytes.TrimLeft(head, "\x00"))
		if discard(raw, zeros); zeros == 0 {
			return
		}
	}
}

func (u *Unpacker) fail(err error) { u.err = cmp.Or(u.err, err) }

func (u *Unpacker) stop(err error) {
	u.fail(err)
	u.stopped = true
}

func damaged(what string) error { return gapcode.Errorf(gapcode.Damaged, "a damaged %s", what) }
