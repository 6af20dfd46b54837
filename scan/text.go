package scan

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
)

// text reads a file or a member of it, whose size is 0 as it is not known.
func (s *sweep) text(v *view, opened *hostfs.File, file *places.File, raw *bufio.Reader, size int64, buffer *bytes.Buffer) (*extract.Result, error) {
	text := withoutBOM(raw)
	if s.pass.KnownOnly {
		return s.pass.Stream(s.ctx, *file, text)
	}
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
