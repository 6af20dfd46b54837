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
	"github.com/keysweep/keysweep/internal/host/places"
)

// text reads a file or a member of it, whose size is 0 as it is not known.
func (r *fileReader) text(file *places.File, raw *bufio.Reader, size int64, buffer *bytes.Buffer) (*extract.Result, error) {
	text := withoutBOM(raw)
	if r.KnownOnly {
		return r.ShapesAndKnown(r.ctx, text, buffer)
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
		r.note()
		r.noteCache(r.view, r.opened, *file, data, whole)
	}
	if !whole {
		return r.Large(r.ctx, *file, data, text)
	}
	extracted := r.Document(*file, data)
	if file.Sealed && len(extracted.Values) == 0 && len(data) > 0 {
		r.note()
		stored := r.openStore(r.opened, *file, data)
		if r.pass.discovers() {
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
	if hasBOM(head) {
		return transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	}
	return raw
}

func hasBOM(head []byte) bool {
	return formats.IsUTF16(head) || bytes.HasPrefix(head, []byte("\xef\xbb\xbf"))
}
