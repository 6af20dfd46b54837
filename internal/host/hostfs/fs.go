// Package hostfs reads a file tree that someone else controls. No path leads
// out of the root, and no open waits on a pipe or touches a device.
package hostfs

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// maxLinks is the kernel's own limit for one path.
const maxLinks = 40

// ErrSpecial says that a path names a pipe, a socket, a device or a file that the kernel makes up.
var ErrSpecial = errors.New("not a regular file")

// An FS is a folder that stands for "/". It is safe for concurrent use.
type FS struct{ root int }

// New opens dir, a path of this machine, as a root.
func New(dir string) (*FS, error) {
	fd, err := openAt(unix.AT_FDCWD, dir, searchOnly|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return &FS{fd}, nil
}

// Absolute returns the one name by which records know a path of this machine. None stays none.
func Absolute(dir string) string {
	if dir != "" {
		dir, _ = filepath.Abs(dir) // without a working folder, New fails too
	}
	return dir
}

// Close releases the root.
func (fs *FS) Close() error { return unix.Close(fs.root) }

// Absent reports whether err means that there is nothing to read, as opposed
// to something that could not be read.
func Absent(err error) bool {
	return slices.ContainsFunc([]error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.ESRCH, unix.ENAMETOOLONG, unix.ENXIO, ErrSpecial},
		func(absent error) bool { return errors.Is(err, absent) })
}

// Reason words err without the path that it may carry, which a gap names by itself.
func Reason(err error) string {
	if withPath, ok := errors.AsType[*os.PathError](err); ok {
		err = withPath.Err
	}
	return err.Error()
}

// Stat describes what name leads to, and returns its path without links. If
// nothing is there, resolved is the first step that is missing.
func (fs *FS) Stat(name string) (resolved string, info Info, err error) {
	err = fs.resolve(name, func(_ int, _, at string, found Info) error {
		resolved, info = at, found
		return nil
	})
	if missing, ok := errors.AsType[missingStep](err); ok {
		resolved = string(missing)
	}
	return resolved, info, err
}

type missingStep string

func (missingStep) Error() string { return unix.ENOENT.Error() }
func (missingStep) Unwrap() error { return unix.ENOENT }

// Open opens the regular file or the folder that name leads to.
func (fs *FS) Open(name string) (file *File, err error) {
	err = fs.resolve(name, func(dir int, base, at string, info Info) error {
		file, err = open(dir, base, at, info, true)
		return err
	})
	return file, err
}

// ReadFile returns up to limit bytes of a regular file.
func (fs *FS) ReadFile(name string, limit int64) ([]byte, error) {
	file, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, limit))
}

// resolve follows name a step at a time, reading each link as a path within
// the root, and hands use the last step and its folder.
func (fs *FS) resolve(name string, use func(dir int, base, resolved string, info Info) error) error {
	dirs, names := []int{fs.root}, []string{"/"}
	climbTo := func(depth int) {
		for _, fd := range dirs[depth:] {
			_ = unix.Close(fd)
		}
		dirs, names = dirs[:depth], names[:depth]
	}
	defer climbTo(1)
	steps := strings.Split(name, "/")
	for links := 0; ; {
		step := "."
		if len(steps) > 0 {
			step, steps = steps[0], steps[1:]
			if step == ".." {
				climbTo(max(1, len(dirs)-1))
			}
			if step == "" || step == "." || step == ".." {
				continue
			}
		}
		dir := dirs[len(dirs)-1]
		info, err := lstatAt(dir, step)
		switch {
		case errors.Is(err, unix.ENOENT):
			return missingStep(path.Join(path.Join(names...), step))
		case err != nil:
			return err
		case info.IsLink():
			target, err := readlinkAt(dir, step)
			if links++; err == nil && links > maxLinks {
				err = unix.ELOOP
			}
			if err != nil {
				return err
			}
			if path.IsAbs(target) {
				climbTo(1)
			}
			steps = append(strings.Split(target, "/"), steps...)
		case len(steps) == 0:
			return use(dir, step, path.Join(path.Join(names...), step), info)
		default:
			fd, err := openAt(dir, step, searchOnly|unix.O_DIRECTORY|unix.O_NOFOLLOW)
			if err != nil {
				return err
			}
			dirs, names = append(dirs, fd), append(names, step)
		}
	}
}

// Glob expands an absolute pattern as far as its first "**". It tells denied
// of each folder that it could not list.
func (fs *FS) Glob(pattern string, denied func(dir string, err error)) []string {
	found := []string{"/"}
	for step := range strings.SplitSeq(pattern, "/") {
		if strings.Contains(step, "**") {
			break
		}
		var next []string
		for _, dir := range found {
			if strings.Count(step, "{") > 1 && strings.Count(step, ",") > limits.GlobCommas {
				denied(dir, errVastPattern)
				return nil
			}
			if !strings.ContainsAny(step, `*?[{\`) {
				next = append(next, path.Join(dir, step))
				continue
			}
			err := fs.list(dir, func(name string) {
				if len(next) <= limits.GlobMatches && doublestar.MatchUnvalidated(step, name) {
					next = append(next, path.Join(dir, name))
				}
			})
			if err != nil && !Absent(err) {
				denied(dir, err)
			}
			if len(next) > limits.GlobMatches {
				denied(dir, errVastPattern)
				return nil
			}
		}
		found = next
	}
	return found
}

var errVastPattern = gapcode.Errorf(gapcode.Limit, "a pattern that matches too much here was not followed")

func (fs *FS) list(name string, visit func(name string)) error {
	dir, err := fs.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.List(func(name string) bool { visit(name); return true })
}
