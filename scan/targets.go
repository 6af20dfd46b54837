package scan

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/hostfs"
	"github.com/keysweep/keysweep/internal/places"
)

// An origin is the reason why a target is read.
type origin int

const (
	pointedAt origin = iota
	usualPlace
	given
	linkedTo
)

// A target is a path to read. Its Path is absolute.
type target struct {
	extract.Pointer
	view   *view
	origin origin
	// owner is whose it is, by the way in which it was reached.
	owner claim
}

// What a sweep passes over, besides the things in places.
const (
	skippedSpecial = "pipes, sockets and devices"
	skippedOutside = "links that lead out of the given paths"
	skippedSystem  = "links into system folders"
	skippedWorkdir = "working folders' files past the first few thousand, but for configs"
	skippedState   = "keysweep state folders"
	skippedToken   = "copies of the operator's Doppler token"
)

// firstTargets returns the given paths, or else the usual places.
func (s *sweep) firstTargets() ([]target, error) {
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
	return targets, nil
}

func treeAt(v *view, name string, why origin, owner claim) target {
	return target{extract.Pointer{Path: name, Reach: extract.Tree}, v, why, owner}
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
			return nil, fmt.Errorf("cannot read %q: %w", newMask(s.rules, nil).path(written), err)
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
	for _, account := range s.accounts {
		if home := path.Clean(account.Home); !places.Shared(home) {
			s.tally.claim(fileKey{path: home}, claim{user: account.Name})
		}
	}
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
	absolute, _ := filepath.Abs(s.Root)
	resolved, _ := filepath.EvalSymlinks(absolute)
	for _, root := range []string{absolute, resolved} {
		if root != "" && places.Within(name, root) {
			return path.Join("/", name[len(root):]), true
		}
	}
	return name, false
}

func (s *sweep) visitAll(targets []target) {
	for _, t := range targets {
		names := []string{t.Path}
		if strings.ContainsAny(t.Path, "*?[{") && (t.origin == usualPlace || t.origin == pointedAt) {
			// A name may also hold those characters as they are.
			names = append(names, t.view.Glob(t.Path, func(dir string, err error) { s.failedAt(t, dir, err) })...)
		}
		for _, name := range names {
			if s.ctx.Err() == nil {
				s.visit(t, name)
			}
		}
	}
	s.busy.Wait()
}

// failedAt records a gap, unless the path is outside the sweep.
func (s *sweep) failedAt(t target, name string, err error) {
	if s.inScope(t.view, name) {
		s.tally.failed(Gap{Path: name, PID: t.view.holder.PID}, err)
	}
}

func (s *sweep) inScope(v *view, name string) bool {
	return len(s.Paths) == 0 || v == s.host && slices.ContainsFunc(s.Paths, func(given string) bool { return places.Within(name, given) })
}

// visit reads what one path of a target leads to.
func (s *sweep) visit(t target, name string) {
	resolved, info, err := t.view.Stat(name)
	if err != nil {
		s.failedAt(t, name, err)
		return
	}
	if !s.admits(t, name, resolved, info) {
		return
	}
	key := fileKey{t.view.id, resolved}
	if s.pass.first() && (!info.IsDir() || !places.Shared(resolved)) {
		s.tally.claim(key, t.owner)
	}
	if name = path.Clean(name); name != resolved && t.Usual == "" {
		t.Usual = name // a link's name says what the file is
	}
	if t.Usual != "" && strings.HasSuffix(resolved, path.Join("/", t.Usual)) {
		t.Usual = ""
	}
	if s.pass.first() && name != resolved && t.origin != pointedAt {
		s.tally.alias(key, name)
	}
	opened, err := t.view.Open(resolved)
	switch {
	case err != nil:
		s.failedAt(t, resolved, err)
	case opened.IsDir():
		s.walkFrom(t, opened)
	default:
		s.readTarget(t, opened)
	}
}

// admits keeps a link or a pointer from widening the sweep without bound.
func (s *sweep) admits(t target, name, resolved string, info hostfs.Info) bool {
	skip := func(what string) bool {
		if t.origin == linkedTo || t.origin == given {
			s.skip(what, name)
		}
		return false
	}
	switch {
	case !s.inScope(t.view, resolved):
		return skip(skippedOutside)
	case !info.IsDir() && !info.IsRegular():
		return skip(skippedSpecial)
	case t.origin == given, info.IsDir() && t.Reach == extract.Workdir:
		return true
	case info.IsDir() && t.Reach != extract.Tree:
		return false
	case info.IsDir() && (places.Vast(resolved) || places.InSystem(resolved) && (t.origin == linkedTo || t.owner.user != "" && t.origin == usualPlace)):
		return skip(skippedSystem)
	case t.Reach == extract.SmallFile:
		return info.Size <= smallFile && !places.InSystem(resolved)
	case t.origin == linkedTo && places.InSystem(resolved) && info.UID == 0 && !strings.HasPrefix(path.Base(name), "."):
		return skip(skippedSystem)
	}
	return true
}

func (s *sweep) skip(what, name string) {
	if s.pass.first() {
		s.tally.skip(what, name)
	}
}

// A base is what the pointers of one source are relative to.
type base struct {
	view         *view
	folder, home string
	owner        claim
	// outside says that the paths are this machine's, though the sweep has a root.
	outside bool
}

func (s *sweep) follow(from base, pointers []extract.Pointer) {
	for _, pointer := range pointers {
		if rest, ok := strings.CutPrefix(pointer.Path, "~"); ok && (rest == "" || rest[0] == '/') {
			if pointer.Path = path.Join(from.home, rest); from.home == "" {
				continue
			}
		} else if !path.IsAbs(pointer.Path) {
			if pointer.Path = path.Join(from.folder, pointer.Path); from.folder == "" {
				continue
			}
		}
		if from.outside {
			pointer.Path, _ = s.stripRoot(pointer.Path)
		}
		s.tally.queue(target{pointer, from.view, pointedAt, from.owner})
	}
}
