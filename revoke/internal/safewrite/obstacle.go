package safewrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// restraints are what stops even root.
type restraints struct{ readOnly, immutable, mountPoint bool }

// Obstacle says why Overwrite (inPlace, with the same planned paths) or else
// Replace and Remove would refuse, and changes nothing. It cannot foresee
// ErrBusy, a full disk, or a file system that lacks what a change needs.
func (f *File) Obstacle(inPlace bool, planned ...string) error {
	if inPlace {
		return f.obstacleInPlace(planned)
	}
	switch file, folder := restraintsOf(f.file), restraintsOf(f.at.dir); {
	case file.mountPoint:
		return ErrMountPoint
	case folder.readOnly:
		return ErrReadOnly
	case file.immutable || folder.immutable:
		return ErrImmutable
	case hasOpaqueACL(f.file):
		return fmt.Errorf("cannot keep the file's ACL: %w", errors.ErrUnsupported)
	case !f.canKeepOwner():
		return failed("keep the owner", fs.ErrPermission)
	}
	return failed("write to the folder", access(place{f.at.dir, "."}, unix.R_OK|unix.W_OK|unix.X_OK))
}

func (f *File) obstacleInPlace(planned []string) error {
	switch file := restraintsOf(f.file); {
	case file.readOnly:
		return ErrReadOnly
	case file.immutable:
		return ErrImmutable
	}
	now, err := statOf(f.file)
	if err != nil {
		return err
	}
	// The count at Open too, or a link to somebody else's file could come and go between two looks.
	if links := max(f.Links, now.links); links > 1 && links > f.namesAmong(planned, now.ID) {
		return ErrHardLinked
	}
	return failed("write to the file", access(f.at, unix.W_OK))
}

// namesAmong counts the file's own name and its others among paths.
func (f *File) namesAmong(paths []string, id hostfs.ID) int {
	type entry struct {
		folder hostfs.ID
		name   string
	}
	names := map[entry]bool{} // not by path: a bind mount gives one name two
	for _, path := range append([]string{f.path}, paths...) {
		at, err := f.root.locate(path)
		if err != nil {
			continue
		}
		folder, errFolder := statOf(at.dir)
		if found, err := statAt(at.dir, at.name); err == nil && errFolder == nil && found.ID == id {
			names[entry{folder.ID, at.name}] = true
		}
		at.dir.Close()
	}
	return len(names)
}

func (f *File) canKeepOwner() bool {
	if os.Geteuid() == 0 {
		return true
	}
	groups, _ := os.Getgroups()
	folder, _ := statOf(f.at.dir) // a new file may get its folder's group
	return int(f.UID) == os.Geteuid() && slices.Contains(append(groups, os.Getegid(), int(folder.GID)), int(f.GID))
}

func access(p place, wanted uint32) error {
	return hostfs.Retry(func() error {
		return unix.Faccessat(fd(p.dir), p.name, wanted, unix.AT_EACCESS|unix.AT_SYMLINK_NOFOLLOW)
	})
}

// permit says why a change cannot begin.
func (f *File) permit(inPlace bool, planned []string) error {
	if f.inspected {
		return errInspected
	}
	if err := f.stillThere(); err != nil {
		return err
	}
	return asChange(f.Obstacle(inPlace, planned...))
}
