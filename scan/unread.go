package scan

import (
	"path"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/host/places"
)

// This file names what a sweep that is cut short has not read. The walk then goes on
// through folders such as "/" and "/var/lib", only to note what is left in them.

// awaitUnread gives the walk time for that, unless it hangs, as it does on a dead mount.
func (s *sweep) awaitUnread(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(time.Second):
		if name := s.walking.Load(); name != nil {
			s.tally.noteUnread(*name)
		}
	}
}

// noteUnread records the large area that name lies in, but none above what t was to read.
func (s *sweep) noteUnread(t target, name string) {
	area := "/"
	for step := range strings.SplitSeq(name, "/") {
		if area = path.Join(area, step); !places.IsSystemTree(area) && (places.Within(area, t.Path) || !places.Within(name, t.Path)) {
			break
		}
	}
	s.tally.noteUnread(t.view.fromOutside(area))
}

func (t *tally) noteUnread(name string) {
	defer t.lock()()
	t.unread[name] = true
}
