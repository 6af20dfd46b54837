package watch

import (
	"io/fs"
	"os"

	"github.com/keysweep/keysweep/internal/limits"
)

const (
	// A file up to smallFile is read whole at each change, as it may have been rewritten.
	smallFile = 1 << 20
	// firstTail is how much of its end is read when a large file first changes.
	firstTail     = 32 << 20
	maxRemembered = 1000
)

// readSizes has each large file as it was at the last quick look, so that a
// log or a transcript costs only what has been added to it.
type readSizes map[string]fs.FileInfo

// unreadFrom returns the offset from which a file is to be read now.
func (r readSizes) unreadFrom(name string, now fs.FileInfo) int64 {
	if now.Size() <= smallFile {
		return 0
	}
	before := r[name]
	if before == nil && len(r) == maxRemembered {
		clear(r)
	}
	if r[name] = now; before != nil && os.SameFile(before, now) && now.Size() > before.Size() {
		return before.Size() - limits.Overlap
	}
	return max(now.Size()-firstTail, 0)
}
