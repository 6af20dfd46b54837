package safewrite

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// settleLeftovers ends the stages that killed operations on p left behind.
func (p place) settleLeftovers() error {
	names, err := p.stageNames()
	for ; err == nil && len(names) > 0; names = names[1:] {
		err = p.settleLeftover(place{p.dir, names[0]})
	}
	if isConflict(err) {
		return err
	}
	return failed("clear up after an interrupted change", err)
}

func (p place) settleLeftover(self place) error {
	s, err := p.openStage(self)
	if slices.ContainsFunc([]error{errNotPrivate, ErrLink, fs.ErrNotExist, fs.ErrPermission}, func(e error) bool { return errors.Is(err, e) }) {
		return nil // only named like one of ours
	}
	if err != nil {
		return err
	}
	defer s.close()
	switch whole, err := s.readNote(); {
	case err != nil:
		return err
	case !whole:
		return s.discard()
	}
	_, err = s.settle()
	return err
}

func (p place) stageNames() (names []string, err error) {
	dir, err := openAt(p.dir, ".", unix.O_RDONLY)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil // Obstacle allows no stage in a folder that we cannot list
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	for tag := p.tag(); ; {
		batch, err := dir.Readdirnames(1 << 10)
		if errors.Is(err, io.EOF) {
			return names, nil
		}
		if err != nil {
			return nil, err
		}
		names = append(names, slices.DeleteFunc(batch, func(name string) bool { return !strings.HasPrefix(name, tag) })...)
	}
}
