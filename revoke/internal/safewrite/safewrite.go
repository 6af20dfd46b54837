// Package safewrite changes files in a tree that someone else controls and may be
// writing to. Start at OpenRoot. No link is ever followed, and a process that is
// killed at any instant leaves whole files, and nothing that the next Open of
// the same path does not clear. The caller runs one operation on a path at a time.
//
// Errors name neither the path nor any content, since both may hold a key.
package safewrite

import (
	"errors"
	"fmt"
	"io/fs"
)

// Reasons to refuse a change. The system's own, such as fs.ErrPermission or a
// full disk, are wrapped too, and so is hostfs.ErrSpecial.
var (
	// ErrChanged says that another party got there first. Open the path again and retry.
	ErrChanged = errors.New("something else changed the file")
	// ErrBusy says that a process holds the file. Overwrite still works if that is a writer without a lease.
	ErrBusy = errors.New("a process has the file open for writing, or has a lease on it")

	ErrLink       = errors.New("the path leads through a symbolic link")
	ErrHardLinked = errors.New("the file has other hard links, which the change would also affect")
	ErrReadOnly   = errors.New("the file is on a read-only mount")
	ErrMountPoint = errors.New("the file is itself a mount point")
	ErrImmutable  = errors.New("the file or its folder is marked immutable or append-only")
	ErrFolder     = errors.New("the file's folder has been replaced by another")
	ErrTooLarge   = errors.New("the file is too large to edit")
)

// A ConflictError says that others wrote to both the outgoing and the incoming
// version of a file. One is at the path and the other beside it, for a person to merge.
type ConflictError struct {
	// Aside is the other version's name, in the same folder.
	Aside string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("something else wrote to the file during the change; its other version is kept beside it as %q", e.Aside)
}

func isConflict(err error) bool {
	_, ok := errors.AsType[*ConflictError](err)
	return ok
}

// untouched words an error from before anything was changed.
func untouched(err error) error {
	return fmt.Errorf("%w; the file was left as it was", withoutPath(err))
}

// failed words an error with what was being done. None stays none.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", doing, withoutPath(err))
}

func withoutPath(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

// A step is a point in an operation at which tests interfere, or kill the process.
type step string

const (
	stageMade    step = "stage made"
	draftOpened  step = "draft opened"
	draftWritten step = "draft written"
	draftReady   step = "draft ready"
	noted        step = "noted"
	checked      step = "checked"
	swapped      step = "swapped"
	waited       step = "waited"
	swappingBack step = "swapping back"
	swappedBack  step = "swapped back"
	slotCleared  step = "slot cleared"
	noteCleared  step = "note cleared"
	reopening    step = "reopening"
	patching     step = "patching"
	patched      step = "patched"
)

var reached = func(step) {}
