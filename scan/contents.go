package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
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
func (s *sweep) contents(v *view, opened *hostfs.File, file *places.File, unpack bool) (*extract.Result, error) {
	buffer := textBuffers.Get().(*textBuffer)
	defer textBuffers.Put(buffer)
	counted := &countingReader{Reader: opened.Data()}
	buffer.raw.Reset(counted)
	head, err := buffer.raw.Peek(extract.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	unpack = unpack && (isGzip(head) || formats.IsTar(head))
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

// text reads a file or a member of it, whose size is 0 as it is not known.
func (s *sweep) text(v *view, opened *hostfs.File, file *places.File, raw *bufio.Reader, size int64, buffer *bytes.Buffer) (*extract.Result, error) {
	text := withoutBOM(raw)
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(text, extract.ChunkSize)); err != nil {
		return nil, err
	}
	start := buffer.Bytes()
	file.Format = extract.FormatOf(*file, start)
	whole := len(start) < extract.ChunkSize
	if !whole && opened.Size <= formats.MaxSize && (file.Format != "" || fallback.LooksLikeFallback(start)) {
		if _, err := buffer.ReadFrom(io.LimitReader(text, formats.MaxSize)); err != nil {
			return nil, err
		}
		whole = buffer.Len() <= formats.MaxSize
	}
	data := buffer.Bytes()
	if fallback.LooksLikeFallback(data) || isDopplerCache(*file) && len(data) > 0 {
		s.noteCache(v, opened, *file, data, whole)
	}
	if !whole {
		all := io.MultiReader(bytes.NewReader(data), text)
		if file.Format != "" {
			return s.pass.StreamUnparsed(s.ctx, *file, all, size)
		}
		return s.pass.Stream(s.ctx, *file, all)
	}
	extracted := s.pass.Document(*file, data)
	if file.Sealed && len(extracted.Values) == 0 && len(data) > 0 {
		stored := s.openStore(opened, *file, data)
		if s.pass.first() {
			return stored, nil
		} else if stored != nil {
			extracted.Merge(stored) // extracted may have a gap
		}
	}
	return extracted, nil
}

// withoutBOM decodes only a text that has a byte order mark, as the decoder copies each byte twice.
func withoutBOM(raw *bufio.Reader) io.Reader {
	// The caller has had these bytes, and any error, from a longer Peek.
	head, _ := raw.Peek(min(raw.Buffered(), 3))
	if formats.IsUTF16(head) || string(head) == "\xef\xbb\xbf" {
		return transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	}
	return raw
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
