package safewrite

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

var errNotPrivate = errors.New("the folder for the temporary copy is not private")

// A stage is a folder beside the target that only we can enter. Its slot holds
// the draft until the swap, and what was swapped out after it. So nobody can
// read or replace a draft, and what we check in the slot is what we then delete.
type stage struct {
	target, self place
	slot, note   place
	known        known
}

// known is the note in a stage: the versions that hold no edit of anyone else's.
// It is on disk before any swap, so a slot without a note holds only a draft.
type known struct {
	Old version  `json:"old"`
	New *version `json:"new"` // nil for a removal
}

// tag ties a stage and its entries to one name, however long that is. The
// account can rename a stage, or another of root's folders, but not their entries.
func (p place) tag() string {
	sum := sha256.Sum256([]byte(p.name))
	return fmt.Sprintf(".keysweep-%x-", sum[:12])
}

// unguessable returns a name that nobody can have taken, and that readers of
// conf.d, cron.d and the like pass over for its dot or its tilde.
func (p place) unguessable(prefix string) place { return place{p.dir, prefix + rand.Text() + "~"} }

func (p place) newStage() (*stage, error) {
	self := p.unguessable(p.tag())
	if err := hostfs.Retry(func() error { return unix.Mkdirat(fd(p.dir), self.name, 0o700) }); err != nil {
		return nil, failed("write to the folder", asChange(err))
	}
	reached(stageMade)
	s, err := p.openStage(self)
	if err != nil {
		_ = self.unlink(unix.AT_REMOVEDIR)
	}
	return s, asChange(err)
}

func (p place) openStage(self place) (*stage, error) {
	dir, err := openFolder(self.dir, self.name)
	if err != nil {
		return nil, err
	}
	found, err := statOf(dir)
	if err == nil && (int(found.UID) != os.Geteuid() || found.Mode&0o077 != 0 || hasOpaqueACL(dir)) {
		err = errNotPrivate
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return &stage{target: p, self: self, slot: place{dir, p.tag() + "slot~"}, note: place{dir, p.tag() + "note~"}}, nil
}

func (s *stage) close() { s.slot.dir.Close() }

func (s *stage) writeDraft(meta Meta, content []byte) (err error) {
	const writing = "write the temporary copy"
	draft, err := openAt(s.slot.dir, s.slot.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return failed(writing, err)
	}
	defer func() { err = cmp.Or(err, failed(writing, draft.Close())) }()
	reached(draftOpened)
	if _, err := draft.Write(content); err != nil {
		return failed(writing, err)
	}
	reached(draftWritten)
	if err := meta.applyTo(draft); err != nil {
		return err
	}
	// As it came out, since the system may add a label of its own.
	if meta, err = metaOf(draft); err != nil {
		return err
	}
	s.known.New = new(versionOf(meta, content))
	reached(draftReady)
	return failed(writing, draft.Sync())
}

func (s *stage) writeNote() error {
	note, err := openAt(s.note.dir, s.note.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err == nil {
		err = cmp.Or(json.NewEncoder(note).Encode(s.known), note.Sync(), note.Close(), s.sync())
	}
	return failed("write to the folder", err)
}

// readNote reports whether there is a whole note.
func (s *stage) readNote() (bool, error) {
	note, err := openRegular(s.note.dir, s.note.name, unix.O_RDONLY)
	if errors.Is(err, unix.ENOENT) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer note.Close()
	text, err := io.ReadAll(io.LimitReader(note, 1<<10))
	return json.Unmarshal(text, &s.known) == nil, err
}

func (s *stage) sync() error { return cmp.Or(syncFolder(s.target.dir), syncFolder(s.slot.dir)) }

// discard deletes the stage, with whatever is in the slot.
func (s *stage) discard() error {
	if err := s.slot.unlink(0); err != nil {
		return err
	}
	reached(slotCleared)
	if err := s.note.unlink(0); err != nil {
		return err
	}
	reached(noteCleared)
	// This fails only if the name has been given to something else, which is not ours to delete.
	_ = s.self.unlink(unix.AT_REMOVEDIR)
	return syncFolder(s.target.dir)
}
