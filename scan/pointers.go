package scan

import (
	"path"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
)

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
		if s.Changes != nil && pointer.Extent > extract.SmallFile {
			continue
		}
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
		s.tally.queue(target{Pointer: pointer, view: from.view, origin: pointedAt, owner: from.owner})
	}
}
