package scan

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/hostfs"
	"github.com/keysweep/keysweep/internal/places"
)

// A gzip file may grow to the larger of these.
const maxExpansion, maxExpanded = 200, 256 << 20

func (s *sweep) unzipped(v *view, opened *hostfs.File, file *places.File, buffer *textBuffer) (*extract.Haul, error) {
	inner, err := gzip.NewReader(buffer.raw)
	if err != nil {
		return nil, errors.New("a damaged gzip file")
	}
	role := file.Role
	*file = places.Identify(strings.TrimSuffix(file.Name, ".gz"), "")
	if file.Role = cmp.Or(role, file.Role); file.Role != places.Log && file.Role != places.Transcript {
		file.Role = places.Backup // no program runs from a compressed config
	}
	limited := &endingReader{Reader: inner, left: max(maxExpansion*opened.Size, maxExpanded)}
	haul, err := s.text(v, opened, file, limited, &buffer.text)
	if haul != nil {
		haul.Pointers = nil
		withEncoding(haul, "gzip")
	}
	return haul, cmp.Or(err, limited.err)
}

// An endingReader ends where its source fails or has given too much, so that
// what came before is searched, and keeps the reason.
type endingReader struct {
	io.Reader
	left int64
	err  error
}

func (r *endingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	switch r.left -= int64(n); {
	case r.left < 0:
		r.err = fmt.Errorf("a gzip file that grows more than %d times", maxExpansion)
	case err != nil && !errors.Is(err, io.EOF):
		r.err = errors.New("a damaged gzip file")
	default:
		return n, err
	}
	return n, io.EOF
}
