package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/scan/internal/unpack"
)

// A textBuffer is reused from file to file.
type textBuffer struct {
	raw  *bufio.Reader
	text bytes.Buffer
}

var textBuffers = sync.Pool{New: func() any { return &textBuffer{raw: bufio.NewReaderSize(nil, 128<<10)} }}

// contents searches a file in the way that its first bytes call for, and sets its Format.
func (s *sweep) contents(v *view, opened *hostfs.File, file *places.File) (_ *extract.Result, err error) {
	buffer := textBuffers.Get().(*textBuffer)
	defer textBuffers.Put(buffer)
	counted := &countingReader{Reader: opened.Data()}
	buffer.raw.Reset(counted)
	head, err := buffer.raw.Peek(extract.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	packed := unpack.IsPacked(head)
	if !packed && places.IsLargeProgram(opened.Size, head) {
		s.skip(places.Programs, opened.Path)
		return nil, nil
	}
	if s.pass.first() || s.pass.KnownOnly {
		defer func() { s.tally.count(counted.total) }()
	}
	switch {
	case packed: // read whole even if it has only grown, as its end means nothing without its start
		counted.total = opened.Size
		search := s.newPackedSearch(v, opened, &buffer.text)
		defer search.end(&err)
		return search.file(file), nil
	case sqlite.IsDatabase(head) || sqlite.IsLog(head):
		search := s.newPackedSearch(v, opened, &buffer.text)
		defer search.end(&err)
		extracted, readErr := search.database(*file, sqlite.IsLog(head))
		if readErr == nil || len(extracted.Values) > 0 || s.ctx.Err() != nil {
			counted.total = opened.Size
			return extracted, readErr
		}
	case s.Changes != nil && s.Changes.From[v.fromOutside(opened.Path)] > 0:
		from := s.Changes.From[v.fromOutside(opened.Path)]
		// The zero byte marks it as binary, as its lines are not known.
		return s.pass.Stream(s.ctx, *file, io.MultiReader(strings.NewReader("\x00"), io.NewSectionReader(opened, from, max(opened.Size-from, 0))))
	}
	wide := formats.IsUTF16(head)
	extracted, err := s.text(v, opened, file, buffer.raw, opened.Size, &buffer.text)
	if wide && extracted != nil && err == nil { // ">>" adds plain text to a file of any encoding
		var plain *extract.Result
		plain, err = s.pass.Stream(s.ctx, *file, opened.Data())
		extracted.Merge(plain)
	}
	return extracted, err
}

type countingReader struct {
	io.Reader
	total int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.total += int64(n)
	return n, err
}
