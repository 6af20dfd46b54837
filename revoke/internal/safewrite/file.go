package safewrite

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

var errInspected = errors.New("the file was opened only for inspection")

// A File is an open regular file. Its fields are from when it was opened, and
// after Replace or Remove it still reads as the file that went.
type File struct {
	Meta
	ID    hostfs.ID
	Links int
	Size  int64

	root      *Root
	path      string
	at        place
	file      *os.File
	inspected bool
}

// Open opens a file in order to change it. It follows no link anywhere in the
// path and never waits for another process. An absent file is fs.ErrNotExist.
//
// First it clears up after a killed operation on this path, also if the file is
// absent. An edit that was caught in that operation is put back; if the file has
// been edited again since, both are kept and Open returns a ConflictError, once.
func (r *Root) Open(path string) (*File, error) { return r.open(path, false) }

// Inspect is Open for planning: it changes nothing, and neither can its File.
func (r *Root) Inspect(path string) (*File, error) { return r.open(path, true) }

func (r *Root) open(path string, inspected bool) (*File, error) {
	at, err := r.locate(path)
	if err != nil {
		return nil, err
	}
	f := &File{root: r, path: path, at: at, inspected: inspected}
	if !inspected {
		err = at.settleLeftovers()
	}
	if err == nil {
		err = f.load()
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) load() (err error) {
	if f.file, err = openRegular(f.at.dir, f.at.name, unix.O_RDONLY); err != nil {
		return err
	}
	found, err := statOf(f.file)
	if err != nil {
		return err
	}
	f.ID, f.Links, f.Size = found.ID, found.links, found.Size
	if f.Meta, err = metaOf(f.file); err != nil {
		return err
	}
	f.Folder, err = folderOf(f.at.dir)
	return err
}

// Close releases the file.
func (f *File) Close() error { return cmp.Or(f.file.Close(), f.at.dir.Close()) }

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	return n, withoutPath(err)
}

// Content returns all that the file holds now, or ErrTooLarge if that is more than limit bytes.
func (f *File) Content(limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.NewSectionReader(f, 0, min(limit, math.MaxInt64-1)+1))
	if err != nil {
		return nil, failed("read the file", err)
	}
	if int64(len(content)) > limit {
		return nil, ErrTooLarge
	}
	return content, nil
}

// stillThere returns ErrChanged unless the path leads to this file, as it did.
func (f *File) stillThere() error {
	if err := f.root.stillLeadsTo(f.path, f.at); err != nil {
		return err
	}
	own, err := statOf(f.file)
	if err != nil {
		return err
	}
	named, err := statAt(f.at.dir, f.at.name)
	if err == nil && named.ID != own.ID {
		return ErrChanged
	}
	return asChange(err)
}

// asChange words an error from a second look at a path that was good at the first.
func asChange(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrLink) || errors.Is(err, hostfs.ErrSpecial) {
		return ErrChanged
	}
	return err
}
