package safewrite

import (
	"cmp"
	"fmt"
	"io/fs"
)

// Create puts back a file that was removed, atomically and synced; meta is that
// file's. It follows no link and replaces nothing (fs.ErrExist, also when a
// killed Create had got that far). It makes no folder (fs.ErrNotExist), and
// returns ErrFolder if another one has taken the place of the file's.
func (r *Root) Create(path string, meta Meta, content []byte) error {
	at, err := r.locate(path)
	if err != nil {
		return notMade(err)
	}
	defer at.dir.Close()
	if err := at.settleLeftovers(); err != nil {
		return notMade(err)
	}
	if err := at.canTake(meta); err != nil {
		return notMade(err)
	}
	s, err := at.newStage()
	if err != nil {
		return notMade(err)
	}
	defer s.close()
	err = s.writeDraft(meta, content)
	if err == nil {
		err = r.stillLeadsTo(path, at)
	}
	if err == nil {
		reached(checked)
		err = s.slot.moveTo(at)
	}
	if err != nil {
		return notMade(cmp.Or(asChange(err), s.discard()))
	}
	reached(swapped)
	if err := s.discard(); err != nil {
		return fmt.Errorf("%w; the file was made", failed("clear up", err))
	}
	return nil
}

func (p place) canTake(meta Meta) error {
	if _, err := statAt(p.dir, p.name); err == nil {
		return fs.ErrExist
	}
	folder, err := folderOf(p.dir)
	if err != nil {
		return err
	}
	// An account can rename any folder within its own, root's too. So a folder
	// that is new at this path will do only if the account could make the file there itself.
	ownersOwn := meta.UID != 0 && folder.UID == meta.UID && meta.Folder.UID == meta.UID
	if folder != meta.Folder && !ownersOwn {
		return ErrFolder
	}
	return nil
}

func notMade(err error) error { return fmt.Errorf("%w; the file was not made", withoutPath(err)) }
