package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A readerFunc is a Read method.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// chain reads the parts that next gives, until that fails or gives io.EOF.
func chain(next func() (io.Reader, error)) io.Reader {
	var part io.Reader
	return readerFunc(func(p []byte) (total int, err error) {
		for total < len(p) && err == nil {
			if part == nil {
				if part, err = next(); err != nil {
					return total, err
				}
			}
			var n int
			if n, err = part.Read(p[total:]); errors.Is(err, io.EOF) {
				part, err = nil, nil
			}
			total += n
		}
		return total, err
	})
}

// cutShort turns the end of the input, where more must follow, into a fault.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// exactly reads size bytes, and fails if there are fewer.
func exactly(r io.Reader, size int64) io.Reader {
	limited := &io.LimitedReader{R: r, N: size}
	return failingUnless(limited, func() bool { return limited.N == 0 })
}

// failingUnless makes the end of r a fault, unless it is then complete.
func failingUnless(r io.Reader, complete func() bool) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		if err != nil && !complete() {
			err = cutShort(err)
		}
		return n, err
	})
}

// An upTo reads until a mark that isEnd accepts, which it leaves in raw.
type upTo struct {
	raw  *bufio.Reader
	mark string
	// isEnd gets the bytes from the mark on, and the count of those before it.
	isEnd func(head []byte, count int64) bool
	count int64
	found bool
}

func (r *upTo) Read(p []byte) (int, error) {
	const lookahead = 32
	window := peek(r.raw, max(min(r.raw.Buffered(), len(p)), lookahead))
	r.found = hasPrefix(window, r.mark) && r.isEnd(window, r.count)
	if r.found || len(window) == 0 {
		return 0, io.EOF
	}
	size := 1 + bytes.Index(window[1:], []byte(r.mark))
	if size == 0 { // the window may end in the start of one
		size = max(len(window)-len(r.mark), 1)
	}
	n, err := r.raw.Read(p[:min(size, len(p))])
	r.count += int64(n)
	return n, err
}

// pageSize is that of the pieces in which a stream is kept, so that none is copied as it grows.
const pageSize = 64 << 10

type pages [][]byte

func (p pages) ReadAt(into []byte, offset int64) (total int, _ error) {
	for total < len(into) { // the SectionReader round it keeps within the size
		at := offset + int64(total)
		total += copy(into[total:], p[at/pageSize][at%pageSize:])
	}
	return total, nil
}

// seekable gives all of in for reading at any offset. A stream is kept in
// memory, and never on disk, where its keys would be one more copy.
func (u *Unpacker) seekable(in input) *io.SectionReader {
	if in.file != nil {
		return in.file
	}
	var kept pages
	var size int64
	for more := true; more; {
		page := peek(in.Reader, pageSize)
		// What is left of the limit is for what the stream holds.
		if !u.hold(2 * int64(len(page))) {
			break
		}
		kept, size, more = append(kept, bytes.Clone(page)), size+int64(len(page)), len(page) == pageSize
		discard(in.Reader, len(page))
	}
	u.held -= size
	return io.NewSectionReader(meteredFile{u, kept}, 0, size)
}

// from reads a file from offset to its end.
func from(file *io.SectionReader, offset int64) *io.SectionReader {
	return io.NewSectionReader(file, offset, max(file.Size()-offset, 0))
}

// failing gives nothing but a fault.
func failing(err error) io.Reader {
	return readerFunc(func([]byte) (int, error) { return 0, cutShort(err) })
}
