package safewrite

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// swapWith exchanges two names in one step, on file systems that can.
func (p place) swapWith(other place) error {
	return hostfs.Retry(func() error { return renameWith(fd(p.dir), p.name, fd(other.dir), other.name, exchange) })
}

// moveOver destroys whatever is at to.
func (p place) moveOver(to place) error {
	return hostfs.Retry(func() error { return unix.Renameat(fd(p.dir), p.name, fd(to.dir), to.name) })
}

// moveTo returns fs.ErrExist if anything is at to.
func (p place) moveTo(to place) error {
	err := hostfs.Retry(func() error { return renameWith(fd(p.dir), p.name, fd(to.dir), to.name, noReplace) })
	if !unsupported(err) {
		return err
	}
	if err := hostfs.Retry(func() error { return unix.Linkat(fd(p.dir), p.name, fd(to.dir), to.name, 0) }); err != nil {
		return err
	}
	return p.unlink(0)
}

// unlink takes a name that is already gone for done.
func (p place) unlink(flags int) error {
	if err := hostfs.Retry(func() error { return unix.Unlinkat(fd(p.dir), p.name, flags) }); !errors.Is(err, unix.ENOENT) {
		return err
	}
	return nil
}
