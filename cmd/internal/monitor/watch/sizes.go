package watch

import (
	"hash/maphash"
	"io/fs"
	"os"
	"syscall"

	"github.com/keysweep/keysweep/internal/limits"
)

const (
	// A file up to smallFile is read whole at each change, as it may have been rewritten.
	smallFile = 1 << 20
	// firstTail is how much of its end is read when a large file first changes, or seems not to have.
	firstTail     = 32 << 20
	maxRemembered = 1000
)

// readSizes has each large file as it was at the last quick look, so that a
// log or a transcript costs only what has been added to it.
type readSizes map[string]readSize

type readSize struct {
	fs.FileInfo
	// end is a hash of its last bytes, which a rewrite moves and an append does not.
	end uint64
}

// unreadFrom returns the offset from which a file is to be read now.
func (r readSizes) unreadFrom(name string, now fs.FileInfo) int64 {
	if now.Size() <= smallFile || !now.Mode().IsRegular() {
		return 0
	}
	before, known := r[name]
	if !known && len(r) == maxRemembered {
		clear(r)
	}
	r[name] = readSize{now, hashBefore(name, now.Size())}
	switch {
	case known && (!os.SameFile(before.FileInfo, now) || hashBefore(name, before.Size()) != before.end):
		return 0
	case known && now.Size() > before.Size():
		return before.Size() - limits.Overlap
	case known && !now.ModTime().Equal(before.ModTime()):
		return 0
	}
	return max(now.Size()-firstTail, 0)
}

var hashSeed = maphash.MakeSeed()

// hashBefore hashes the bytes before an offset. It wipes them, as this process must keep no value.
func hashBefore(name string, offset int64) uint64 {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return 0
	}
	defer file.Close()
	end := make([]byte, 4<<10)
	defer clear(end)
	n, _ := file.ReadAt(end, offset-int64(len(end))) // fewer bytes give another hash
	return maphash.Bytes(hashSeed, end[:n])
}
