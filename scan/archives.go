package scan

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) }

// An unpacker searches the files within one gzip or tar file.
type unpacker struct {
	*sweep
	view      *view
	opened    *hostfs.File
	buffer    *bytes.Buffer
	extracted extract.Result
	// left is what remains of its own allowance. err is the first thing that went wrong.
	left int64
	err  error
}

func (s *sweep) unpack(v *view, opened *hostfs.File, file *places.File, buffer *textBuffer) (*extract.Result, error) {
	if file.Role != places.Log && file.Role != places.Transcript {
		file.Role = places.Backup // no program runs from a packed config
	}
	u := &unpacker{sweep: s, view: v, opened: opened, buffer: &buffer.text, left: limits.Expansion * opened.Size}
	u.read(buffer.raw, file.Name, extract.Location{}, 0)
	return &u.extracted, u.err
}

// spend reports whether n more bytes may be inflated. Past its own allowance an
// archive draws on one that all share, or a thousand bombs would each get the whole.
func (u *unpacker) spend(n int64) bool {
	over := max(n-u.left, 0)
	u.left -= n - over
	return over == 0 || u.pass.overgrown.Add(over) <= limits.Unpacked
}

func (u *unpacker) fail(err error) { u.err = cmp.Or(u.err, err) }

// read searches one layer. at has the member's name as its Field, and the encoding so far.
func (u *unpacker) read(raw *bufio.Reader, name string, at extract.Location, depth int) {
	head, _ := raw.Peek(extract.HeadSize) // the layer below keeps its error
	switch {
	case len(head) == 0:
	case depth > limits.ArchiveDepth:
		u.fail(gapcode.Errorf(gapcode.Limit, "archives more than %d deep", limits.ArchiveDepth))
	case isGzip(head):
		at.Encoding, at.Packing = "gzip", path.Join(at.Packing, "gzip")
		u.read(bufio.NewReader(&inflater{unpacker: u, raw: raw}), strings.TrimSuffix(name, ".gz"), at, depth+1)
	case formats.IsTar(head):
		u.members(raw, at, depth)
	default:
		if what, _ := places.SkippedFile(0, head); what != "" {
			u.skip(what, u.opened.Path)
		}
		file := places.Identify(name, "")
		extracted, err := u.text(u.view, u.opened, &file, raw, 0, u.buffer)
		if u.fail(err); extracted != nil {
			u.extracted.Include(extracted, at)
		}
	}
}

func (u *unpacker) members(raw *bufio.Reader, at extract.Location, depth int) {
	archive := tar.NewReader(raw)
	content := bufio.NewReader(archive)
	for u.ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			u.fail(gapcode.Errorf(gapcode.Damaged, "a damaged tar file"))
			break
		}
		// A sparse member can claim any size, and its holes pass through no inflater.
		sparse := header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.size"]+header.PAXRecords["GNU.sparse.realsize"] != ""
		if content.Reset(archive); sparse && (header.Size > u.left+limits.Unpacked || !u.spend(header.Size)) {
			u.fail(errGrows)
			continue
		}
		u.read(content, path.Join("/", header.Name), extract.Location{Field: header.Name, Encoding: at.Encoding, Packing: path.Join(at.Packing, "tar"), Member: header.Name}, depth+1)
	}
	u.read(raw, "/", at, depth+1) // whatever follows
}

var errGrows = gapcode.Errorf(gapcode.Limit, "an archive that grows more than %d times", limits.Expansion)

// An inflater reads gzip members, and then any other bytes after them. It ends
// where they fail or have given too much, so that what came before is searched.
type inflater struct {
	*unpacker
	raw    *bufio.Reader
	member *gzip.Reader
	ended  bool
}

func (r *inflater) Read(p []byte) (n int, err error) {
	if r.ended {
		return 0, io.EOF
	}
	if r.member == nil {
		if head, _ := r.raw.Peek(3); !isGzip(head) {
			return r.raw.Read(p)
		}
		if r.member, err = gzip.NewReader(r.raw); err == nil {
			r.member.Multistream(false)
		}
	}
	if err == nil {
		n, err = r.member.Read(p)
	}
	switch {
	case !r.spend(int64(n)):
		r.ended = true
		r.fail(errGrows)
	case errors.Is(err, io.EOF):
		r.member = nil
	case err != nil:
		r.ended = true
		r.fail(gapcode.Errorf(gapcode.Damaged, "a damaged gzip file"))
	}
	return n, nil
}
