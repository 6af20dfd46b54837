package safewrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// A Root is a folder that stands for "/".
type Root struct{ dir *os.File }

// OpenRoot opens dir, a path of this machine, as a root.
func OpenRoot(dir string) (*Root, error) {
	opened, err := os.OpenFile(dir, searchOnly|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	return &Root{opened}, nil
}

// Close releases the root, after which its files can no longer be changed.
func (r *Root) Close() error { return r.dir.Close() }

// A place is a name in an open folder. Whatever happens to the path from then
// on, no call on a place can reach another folder.
type place struct {
	dir  *os.File
	name string
}

// locate opens the folder of name, a step at a time. The caller closes it.
func (r *Root) locate(name string) (place, error) {
	if !path.IsAbs(name) || name != path.Clean(name) || name == "/" {
		return place{}, fmt.Errorf("%w: not the plain absolute path of a file", fs.ErrInvalid)
	}
	steps := strings.Split(name[1:], "/")
	dir, err := openFolder(r.dir, ".")
	for ; err == nil && len(steps) > 1; steps = steps[1:] {
		parent := dir
		dir, err = openFolder(parent, steps[0])
		parent.Close()
	}
	return place{dir, steps[0]}, err
}

// Locate opens the folder that has name, for a process that is to work there, and describes what
// is at name. It follows no link. The caller closes the folder.
func (r *Root) Locate(name string) (folder *os.File, found hostfs.Info, err error) {
	at, err := r.locate(name)
	if err != nil {
		return nil, found, err
	}
	there, err := statAt(at.dir, at.name)
	if err == nil && there.IsLink() {
		err = ErrLink
	}
	if err != nil {
		at.dir.Close()
		return nil, found, err
	}
	return at.dir, there.Info, nil
}

func openFolder(parent *os.File, name string) (*os.File, error) {
	dir, err := openAt(parent, name, searchOnly|unix.O_DIRECTORY)
	if !errors.Is(err, unix.ENOTDIR) && !errors.Is(err, unix.ELOOP) {
		return dir, err
	}
	if found, err := statAt(parent, name); err == nil && found.IsLink() {
		return nil, ErrLink
	}
	return nil, unix.ENOENT
}

// stillLeadsTo returns ErrChanged unless name leads to p's folder, as it did.
func (r *Root) stillLeadsTo(name string, p place) error {
	now, err := r.locate(name)
	if err != nil {
		return asChange(err)
	}
	defer now.dir.Close()
	if !sameFile(now.dir, p.dir) {
		return ErrChanged
	}
	return nil
}
