package safewrite

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

func fd(file *os.File) int { return int(file.Fd()) }

// openAt never follows a link. What it makes is for its owner alone.
func openAt(dir *os.File, name string, flags int) (*os.File, error) {
	var opened int
	err := hostfs.Retry(func() (err error) {
		opened, err = unix.Openat(fd(dir), name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(opened), ""), nil
}

// openRegular opens name only if it is a regular file, and never waits.
func openRegular(dir *os.File, name string, access int) (*os.File, error) {
	switch found, err := statAt(dir, name); {
	case err != nil:
		return nil, err
	case found.IsLink():
		return nil, ErrLink
	case !found.IsRegular():
		return nil, hostfs.ErrSpecial
	}
	// The flags cover a lease, and a pipe or a terminal that was swapped in after the stat.
	flags := access | unix.O_NONBLOCK | unix.O_NOCTTY
	file, err := openAt(dir, name, flags|keepAccessTime)
	if errors.Is(err, unix.EPERM) { // only root and the owner may keep the time
		file, err = openAt(dir, name, flags)
	}
	switch {
	case errors.Is(err, unix.ELOOP):
		return nil, ErrLink
	case errors.Is(err, unix.EWOULDBLOCK):
		return nil, ErrBusy
	case err != nil:
		return nil, err
	}
	found, err := statOf(file)
	if err == nil && !found.IsRegular() {
		err = hostfs.ErrSpecial
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

type status struct {
	hostfs.Info
	links int
}

func statOf(file *os.File) (status, error) {
	return stat(func(raw *unix.Stat_t) error { return unix.Fstat(fd(file), raw) })
}

func statAt(dir *os.File, name string) (status, error) {
	return stat(func(raw *unix.Stat_t) error { return unix.Fstatat(fd(dir), name, raw, unix.AT_SYMLINK_NOFOLLOW) })
}

//nolint:unconvert // the fields' types differ from system to system
func stat(call func(*unix.Stat_t) error) (status, error) {
	var raw unix.Stat_t
	err := hostfs.Retry(func() error { return call(&raw) })
	id := hostfs.ID{Device: uint64(raw.Dev), Inode: raw.Ino}
	return status{hostfs.Info{ID: id, Mode: uint32(raw.Mode), UID: raw.Uid, GID: raw.Gid, Size: raw.Size}, int(raw.Nlink)}, err
}

// sameFile asks anew each time, since an overlay can renumber a file when it is first changed.
func sameFile(a, b *os.File) bool {
	first, errFirst := statOf(a)
	second, errSecond := statOf(b)
	return errFirst == nil && errSecond == nil && first.ID == second.ID
}

func syncFolder(dir *os.File) error {
	readable, err := openAt(dir, ".", unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer readable.Close()
	if err := readable.Sync(); !unsupported(err) {
		return err
	}
	return nil
}

// unsupported reports whether err is a file system's way to say that it lacks a feature.
func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}
