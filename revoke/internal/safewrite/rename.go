package safewrite

import (
	"errors"

	"golang.org/x/sys/unix"
)

// swapWith exchanges two names in one step, on file systems that can.
func (p place) swapWith(other place) error {
	return retry(func() error { return renameWith(fd(p.dir), p.name, fd(other.dir), other.name, exchange) })
}

// moveOver destroys whatever is at to.
func (p place) moveOver(to place) error {
	return retry(func() error { return unix.Renameat(fd(p.dir), p.name, fd(to.dir), to.name) })
}

// moveTo returns fs.ErrExist if anything is at to.
func (p place) moveTo(to place) error {
	err := retry(func() error { return renameWith(fd(p.dir), p.name, fd(to.dir), to.name, noReplace) })
	if !unsupported(err) {
		return err
	}
	if err := retry(func() error { return unix.Linkat(fd(p.dir), p.name, fd(to.dir), to.name, 0) }); err != nil {
		return err
	}
	return p.unlink(0)
}

// unlink takes a name that is already gone for done.
func (p place) unlink(flags int) error {
	if err := retry(func() error { return unix.Unlinkat(fd(p.dir), p.name, flags) }); !errors.Is(err, unix.ENOENT) {
		return err
	}
	return nil
}
