package scan

import (
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// maxListed keeps memory flat. Past it, walking again adds little to the cost of reading so many files.
const maxListed = 20_000

// A backlog has files to come back to. It is safe for concurrent use.
type backlog struct {
	mu    sync.Mutex
	items []item
	// unlisted has the targets with further files, and one such file of each.
	unlisted map[*target]string
	// lastChanged is the latest ctime of them all.
	lastChanged int64
}

func (b *backlog) add(it item) { b.note(it, maxListed) }

// addUnlisted is for a file that is seldom come back to.
func (b *backlog) addUnlisted(it item) { b.note(it, 0) }

func (b *backlog) note(it item, room int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.lastChanged = max(b.lastChanged, it.info.Changed); {
	case len(b.items) < room:
		b.items = append(b.items, it)
	case b.unlisted == nil:
		b.unlisted = map[*target]string{it.from: it.path}
	case b.unlisted[it.from] == "":
		b.unlisted[it.from] = it.path
	}
}

// revisit examines the files again. If one is not listed, or has moved, it takes the same walk as before.
func (s *sweep) revisit(backlogs ...*backlog) {
	allListed := !slices.ContainsFunc(backlogs, func(b *backlog) bool { return b.unlisted != nil })
	for _, b := range backlogs {
		allListed = allListed && s.revisitListed(b.items)
	}
	if s.busy.Wait(); !allListed {
		taken := s.course
		s.course = newCourse(true)
		s.visitAll(s.followed)
		s.course = taken
	}
}

// revisitListed stops at a file that is no longer at its path, and then returns false.
func (s *sweep) revisitListed(items []item) bool {
	var dir *hostfs.File
	var in *view
	leave := func() {
		if dir != nil {
			_ = dir.Close()
		}
	}
	defer leave()
	slices.SortStableFunc(items, func(a, b item) int { return strings.Compare(a.folder(), b.folder()) })
	for _, it := range items {
		if s.ctx.Err() != nil {
			s.noteUnread(*it.from, it.path)
			continue
		}
		if !it.hasContent() {
			_ = s.examine(it, nil) // nothing is opened
			continue
		}
		var err error
		if folder := it.folder(); dir == nil || dir.Path != folder || in != it.from.view {
			leave()
			in = it.from.view
			if dir, err = in.Open(folder); err != nil || dir.Path != folder {
				return false
			}
		}
		if err = s.examine(it, dir); hostfs.Absent(err) {
			return false
		}
		s.failedAt(*it.from, it.path, err)
	}
	return true
}
