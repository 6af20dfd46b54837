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
)

// A textBuffer is reused from file to file.
type textBuffer struct {
	raw  *bufio.Reader
	text bytes.Buffer
}

var textBuffers = sync.Pool{New: func() any { return &textBuffer{raw: bufio.NewReaderSize(nil, 128<<10)} }}

// contents searches a file in the way that its first bytes call for, and sets its Format.
func (s *sweep) contents(v *view, opened *hostfs.File, file *places.File) (*extract.Result, error) {
	buffer := textBuffers.Get().(*textBuffer)
	defer textBuffers.Put(buffer)
	counted := &countingReader{Reader: opened.Data()}
	buffer.raw.Reset(counted)
	head, err := buffer.raw.Peek(extract.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	unpack := isGzip(head) || formats.IsTar(head)
	if what, read := places.SkippedFile(opened.Size, head); what != "" && !unpack {
		if s.skip(what, opened.Path); !read {
			return nil, nil
		}
	}
	if s.pass.first() {
		defer func() { s.tally.count(counted.total) }()
	}
	switch {
	case unpack:
		return s.unpack(v, opened, file, buffer)
	case sqlite.IsDatabase(head) || sqlite.IsLog(head):
		extracted, err := s.database(v, opened, *file, sqlite.IsLog(head))
		if err == nil || len(extracted.Values) > 0 || s.ctx.Err() != nil {
			counted.total = opened.Size
			return extracted, err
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

func (s *sweep) database(v *view, opened *hostfs.File, file places.File, isLog bool) (*extract.Result, error) {
	return s.pass.Database(file, func(visit func(sqlite.Cell)) error {
		if !isLog {
			return sqlite.ReadDatabase(s.ctx, opened, opened.Size, visit)
		}
		var main io.ReaderAt
		if db, err := v.Open(strings.TrimSuffix(opened.Path, "-wal")); err == nil {
			defer db.Close()
			main = db
		}
		return sqlite.ReadLog(s.ctx, opened, opened.Size, main, visit)
	})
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
