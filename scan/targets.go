package scan

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
)

// An origin is the reason why a target is read.
type origin int

const (
	pointedAt origin = iota
	usualPlace
	given
	linkedTo
	// revisited is a file that held a key before, or has just changed.
	revisited
	// From here on, a target is read whatever it is, after all the likely places.
	wholeDisk
	installedCode
	// serverData is a database's tables, or the layers of container images.
	serverData
)

// A target is a path to read. Its Path is absolute.
type target struct {
	extract.Pointer
	view   *view
	origin origin
	// owner is whose it is, by the way in which it was reached.
	owner claim
	// what words a folder that was put off.
	what string
}

// What a sweep passes over, besides the things in places.
const (
	skippedSpecial      = "pipes, sockets and devices"
	skippedOutside      = "links that lead out of the given paths"
	skippedSystem       = "links into system folders"
	skippedDiscovery    = "the search for unknown keys in installed code"
	skippedImage        = "mounted images"
	skippedState        = "keysweep state folders"
	skippedTwin         = "environments of this account's other keysweep processes"
	skippedToken        = "copies of the secrets that keysweep was given"
	skippedDistribution = "folders of the distribution's own"
)

// firstTargets returns the given paths, or else the usual places.
func (s *sweep) firstTargets() ([]target, error) {
	if !s.whole() {
		s.claimHomes()
	}
	if s.Changes != nil {
		return s.changedTargets(), nil
	}
	if len(s.Paths) > 0 {
		return s.givenTargets()
	}
	var targets []target
	// Homes go first: one on a network mount is read, while a mount that a walk meets is not.
	for _, account := range s.accounts {
		if path.IsAbs(account.Home) {
			targets = append(targets, treeAt(s.host, account.Home, usualPlace, claim{user: account.Name}))
		}
	}
	for _, glob := range slices.Concat(places.Roots(), s.Globs) {
		targets = append(targets, treeAt(s.host, glob, usualPlace, claim{}))
	}
	// Without this a key would pass for gone when only the pointer to its file is.
	for _, name := range s.Revisit {
		file := target{Pointer: extract.Pointer{Path: name, Extent: extract.OneFile}, view: s.host, origin: revisited}
		if places.IsInstalledCode(name, s.exists) {
			file.origin = installedCode
			s.putOff = append(s.putOff, file)
		} else {
			s.tally.queue(file)
		}
	}
	return targets, nil
}

func (s *sweep) exists(name string) bool {
	_, _, err := s.host.Stat(name)
	return err == nil
}

func (s *sweep) claimHomes() {
	for _, account := range s.accounts {
		if home := path.Clean(account.Home); !places.IsSharedFolder(home) {
			s.tally.claim(fileKey{path: home}, claim{user: account.Name})
		}
	}
}

func treeAt(v *view, name string, why origin, owner claim) target {
	return target{Pointer: extract.Pointer{Path: name, Extent: extract.Tree}, view: v, origin: why, owner: owner}
}

// givenTargets also replaces Paths with where they lead.
func (s *sweep) givenTargets() ([]target, error) {
	var targets []target
	var resolvedPaths []string
	readable := false
	for _, written := range s.Paths {
		name, err := s.withinRoot(written)
		if err != nil {
			return nil, err
		}
		resolved, info, err := s.host.Stat(name)
		if hostfs.Absent(err) {
			return nil, fmt.Errorf("cannot read %q: %w", s.newMask(nil).path(written), err)
		} else if err != nil {
			resolved = name // reading it will give the gap
		}
		readable = readable || err != nil || info.IsDir() || info.IsRegular()
		targets, resolvedPaths = append(targets, treeAt(s.host, name, given, claim{})), append(resolvedPaths, resolved)
	}
	if !readable {
		return nil, errors.New("nothing to read: pipes and devices are never opened; give a file or a folder")
	}
	s.Paths = resolvedPaths
	return targets, nil
}

// withinRoot reads a path from the command line. Under a root it is taken from
// there, and may also be spelt with the root in front.
func (s *sweep) withinRoot(written string) (string, error) {
	absolute, err := filepath.Abs(written)
	if s.Root == "" || err != nil {
		return absolute, err
	}
	inside := path.Join("/", written)
	if _, _, err := s.host.Stat(inside); hostfs.Absent(err) {
		if name, ok := s.stripRoot(absolute); ok {
			return name, nil
		}
	}
	return inside, nil
}

// stripRoot turns a path of this machine into one under the root, if it leads there.
func (s *sweep) stripRoot(name string) (string, bool) {
	for _, root := range s.rootNames {
		if root != "" && places.Within(name, root) {
			return path.Join("/", name[len(root):]), true
		}
	}
	return name, false
}
