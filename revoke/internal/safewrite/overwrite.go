package safewrite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A Patch puts New in the place of Old, which is as long.
type Patch struct {
	Offset   int64
	Old, New []byte
}

// Overwrite applies patches, which must not overlap, in place and synced. The
// file keeps its inode and its length, so a program that appends loses nothing.
//
// It returns ErrChanged unless the path still leads to this file and every byte
// of every patch is Old or New, so it finishes an Overwrite that was cut short.
// It returns ErrHardLinked unless all the other names of the file are among
// planned, which may have other paths too.
func (f *File) Overwrite(patches []Patch, planned ...string) error {
	if !wellFormed(patches) {
		return untouched(fmt.Errorf("%w: the patches overlap, or change the length", fs.ErrInvalid))
	}
	if err := f.permit(true, planned); err != nil {
		return untouched(err)
	}
	reached(reopening)
	file, err := openRegular(f.at.dir, f.at.name, unix.O_RDWR)
	if err != nil {
		return untouched(asChange(err))
	}
	defer file.Close()
	if !sameFile(file, f.file) {
		return untouched(ErrChanged)
	}
	var pending []Patch
	for _, p := range patches {
		done, err := p.check(file)
		if err != nil {
			return untouched(err)
		}
		if !done {
			pending = append(pending, p)
		}
	}
	reached(checked)
	for _, p := range pending {
		if err = p.apply(file); err != nil {
			break
		}
		reached(patched)
	}
	// Also with nothing pending: a killed run may have written and not synced.
	if err = cmp.Or(err, failed("sync the file", file.Sync())); err != nil {
		return fmt.Errorf("%w; some of the planned places may have been overwritten, but nothing else was changed", err)
	}
	return nil
}

func wellFormed(patches []Patch) bool {
	var end int64
	for _, p := range slices.SortedFunc(slices.Values(patches), func(a, b Patch) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if p.Offset < end || len(p.Old) != len(p.New) {
			return false
		}
		end = p.Offset + int64(len(p.Old))
	}
	return true
}

// check returns ErrChanged unless p fits the file, and otherwise whether it is done.
func (p Patch) check(file *os.File) (done bool, err error) {
	found := make([]byte, len(p.Old))
	if _, err := file.ReadAt(found, p.Offset); errors.Is(err, io.EOF) {
		return false, ErrChanged
	} else if err != nil {
		return false, failed("read the file", err)
	}
	if !p.fits(found, 0) {
		return false, ErrChanged
	}
	return bytes.Equal(found, p.New), nil
}

// fits reports whether each byte of found, which is from start bytes into the patch, is Old or New.
func (p Patch) fits(found []byte, start int) bool {
	for i, b := range found {
		if b != p.Old[start+i] && b != p.New[start+i] {
			return false
		}
	}
	return true
}
