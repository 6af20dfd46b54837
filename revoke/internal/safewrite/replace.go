package safewrite

import (
	"cmp"
	"fmt"
)

// Replace gives this name the content updated, atomically and synced, with the
// same Meta. Other names of the file keep the old content.
//
// It returns ErrChanged unless the path still leads to this file, with the
// content old and its Meta, and ErrBusy if a process has it open for writing.
//
// Where the file system cannot exchange names, an edit between the last check
// and the rename is lost. Where it has no leases, a process that holds the file
// open goes unnoticed, and what it writes after the swap and the grace is lost.
// After ErrChanged the caller works the edit out again from the new content, up to 5 times.
func (f *File) Replace(old, updated []byte) error {
	return f.takeOut(old, func(s *stage) error { return s.writeDraft(f.Meta, updated) }, func(s *stage) error {
		if err := s.slot.swapWith(s.target); !unsupported(err) {
			return err
		}
		return s.slot.moveOver(s.target)
	})
}

// Remove removes this name, on the same conditions as Replace. Other names of the file stay.
func (f *File) Remove(old []byte) error {
	return f.takeOut(old, func(*stage) error { return nil }, func(s *stage) error { return s.target.moveOver(s.slot) })
}

// takeOut has swap move the file to a stage, where it can be checked with no
// race before it is deleted.
func (f *File) takeOut(old []byte, prepare, swap func(*stage) error) error {
	if err := f.permit(false, nil); err != nil {
		return untouched(err)
	}
	s, err := f.at.newStage()
	if err != nil {
		return untouched(err)
	}
	defer s.close()
	abandon := func(err error) error { return untouched(cmp.Or(asChange(err), s.discard())) }
	s.known.Old = versionOf(f.Meta, old)
	if err := prepare(s); err != nil {
		return abandon(err)
	}
	if err := s.writeNote(); err != nil {
		return abandon(err)
	}
	reached(noted)
	// A writer that arrives from here on waits, and so finds its file back in place.
	release, err := holdOffWriters(f.file)
	if err != nil {
		return abandon(err)
	}
	defer release()
	if err := s.known.Old.check(f.file); err != nil {
		return abandon(err)
	}
	if err := f.stillThere(); err != nil {
		return abandon(err)
	}
	reached(checked)
	swapErr := swap(s)
	reached(swapped)
	// Also after an error: over a network, a rename can fail and yet have happened.
	undone, err := s.settle()
	switch {
	case isConflict(err):
		return err
	case err != nil:
		return fmt.Errorf("%w; the file is intact and may have been changed; run this again to finish", failed("clear up", err))
	case swapErr != nil:
		return untouched(failed("swap the file", asChange(swapErr)))
	case undone:
		return untouched(ErrChanged)
	}
	return nil
}
