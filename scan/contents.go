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
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/scan/internal/index"
	"github.com/keysweep/keysweep/scan/internal/unpack"
)

// A textBuffer is reused from file to file.
type textBuffer struct {
	raw  *bufio.Reader
	text bytes.Buffer
}

var textBuffers = sync.Pool{New: func() any { return &textBuffer{raw: bufio.NewReaderSize(nil, 128<<10)} }}

// contents searches a file in the way that its first bytes call for, and sets its Format.
func (r *fileReader) contents(file *places.File) (_ *extract.Result, err error) {
	v, opened := r.view, r.opened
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
		r.programs |= index.Program
		return nil, nil
	}
	if !r.pass.isSecondLook() {
		defer func() { r.tally.count(counted.total) }()
	}
	switch {
	case packed: // read whole even if it has only grown, as its end means nothing without its start
		counted.total = opened.Size
		search := r.newPackedSearch(&buffer.text)
		defer search.end(&err)
		return search.file(file), nil
	case sqlite.IsDatabase(head) || sqlite.IsLog(head):
		search := r.newPackedSearch(&buffer.text)
		defer search.end(&err)
		extracted, readErr := search.database(*file, sqlite.IsLog(head))
		if readErr == nil || len(extracted.Values) > 0 || r.ctx.Err() != nil {
			counted.total = opened.Size
			return extracted, readErr
		}
	case r.Changes != nil && r.Changes.From[v.fromOutside(opened.Path)] > 0:
		from := r.Changes.From[v.fromOutside(opened.Path)]
		// The zero byte marks it as binary, as its lines are not known.
		return r.Stream(r.ctx, *file, io.MultiReader(strings.NewReader("\x00"), io.NewSectionReader(opened, from, max(opened.Size-from, 0))))
	}
	wide := formats.IsUTF16(head)
	if r.memo != nil && opened.Size >= extract.ChunkSize && !hasBOM(head) && !opened.HasHoles() { // the text is the file's own bytes
		r.Memo = r.memo
		defer func() { counted.total = opened.Size }()
	}
	extracted, err := r.text(file, buffer.raw, opened.Size, &buffer.text)
	if wide && extracted != nil && err == nil { // ">>" adds plain text to a file of any encoding
		var plain *extract.Result
		plain, err = r.Stream(r.ctx, *file, opened.Data())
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
