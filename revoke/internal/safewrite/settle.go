package safewrite

import (
	"cmp"
	"errors"
	"io/fs"
	"time"
)

// grace is how long a file stays in the slot before it is deleted. An open(2)
// that looked the name up just before the swap shows only once it runs again,
// and the kernel has no way to ask whether there is one.
var grace = 20 * time.Millisecond

// settle ends a stage after its swap, whether we made that just now or were
// killed around it. If the slot holds somebody's edit, that goes back to the
// target, and undone says so.
func (s *stage) settle() (undone bool, err error) {
	spent, err := s.slotIsSpent()
	if err == nil && !spent {
		undone, err = true, s.putBack()
	}
	if err != nil && !isConflict(err) {
		return undone, err // the stage stays, for the next Open
	}
	return undone, cmp.Or(err, s.discard())
}

// slotIsSpent reports whether the slot can be deleted with no loss to anyone.
func (s *stage) slotIsSpent() (bool, error) {
	if _, err := statAt(s.slot.dir, s.slot.name); errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	atRest := func() bool { return s.known.Old.restsAt(s.slot) || s.known.New != nil && s.known.New.restsAt(s.slot) }
	// Look at once too: the sooner a swap is undone, the fewer can have met the draft.
	if !atRest() {
		return false, nil
	}
	if err := s.sync(); err != nil {
		return false, err
	}
	time.Sleep(grace)
	reached(waited)
	return atRest(), nil
}

// putBack undoes the swap, unless that would displace a second edit.
func (s *stage) putBack() error {
	removal := s.known.New == nil
	if !removal && !s.known.New.restsAt(s.target) {
		return s.setAside()
	}
	reached(swappingBack)
	move := s.slot.swapWith
	if removal {
		move = s.slot.moveTo
	}
	if move(s.target) != nil {
		return s.setAside()
	}
	reached(swappedBack)
	spent, err := s.slotIsSpent()
	if err == nil && !spent {
		return s.setAside()
	}
	return cmp.Or(err, s.sync())
}

// setAside moves the slot's file to where its owner can reach it, and a sweep will report any key in it.
func (s *stage) setAside() error {
	aside := s.target.unguessable(".keysweep-conflict-")
	if err := s.slot.moveOver(aside); err != nil {
		return err
	}
	return cmp.Or[error](s.sync(), &ConflictError{aside.name})
}
