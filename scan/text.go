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
		return s.pass.ShapesAndKnown(s.ctx, text, buffer)
	}
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(text, extract.ChunkSize)); err != nil {
		return nil, err
	}
	start := buffer.Bytes()
	file.Format = extract.FormatOf(*file, start)
	most := extract.WholeSize(file.Format)
	if fallback.LooksLikeFallback(start) || file.Sealed && file.Format != "" {
		most = formats.MaxSize
	}
	// The start is enough of a file that is known to be larger.
	whole := len(start) < extract.ChunkSize
	if !whole && size <= int64(most) {
		buffer.Grow(max(int(size)-len(start), 0) + bytes.MinRead)
		if _, err := buffer.ReadFrom(io.LimitReader(text, int64(most+1-len(start)))); err != nil {
			return nil, err
		}
		whole = buffer.Len() <= most
	}
	data := buffer.Bytes()
	if fallback.LooksLikeFallback(data) || isDopplerCache(*file) && len(data) > 0 {
		s.noteCache(v, opened, *file, data, whole)
	}
	if !whole {
		return s.pass.Large(s.ctx, *file, data, text)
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
