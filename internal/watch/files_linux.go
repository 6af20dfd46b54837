package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// maxFolders bounds the kernel's memory, of which each watch takes about a kilobyte.
const maxFolders = 50_000

const events = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_MOVED_FROM | unix.IN_DELETE |
	unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK

// fileEvents watches folders with inotify. It is safe for concurrent use.
type fileEvents struct {
	root    string
	fd      int
	mu      sync.Mutex
	folders map[int32]*folder
	// trouble is told once.
	trouble error
	told    bool
	buffer  [64 << 10]byte
}

type folder struct {
	path string
	// only has the names that matter, or is nil if all do.
	only map[string]bool
}

func newFileEvents(root string) *fileEvents {
	f := &fileEvents{root: root, folders: map[int32]*folder{}}
	var err error
	if f.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
		f.trouble = fmt.Errorf("files cannot be watched (%w), so only full sweeps read them", err)
	}
	return f
}

func (f *fileEvents) close() { _ = unix.Close(f.fd) }

// add watches a folder, or one name in a folder, which may not exist yet.
func (f *fileEvents) add(name string, whole bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir := name
	if !whole {
		dir = path.Dir(name)
	}
	wd, err := unix.InotifyAddWatch(f.fd, filepath.Join(f.root, dir), events)
	for !whole && errors.Is(err, unix.ENOENT) && dir != "/" { // then its folder is awaited
		name, dir = dir, path.Dir(dir)
		wd, err = unix.InotifyAddWatch(f.fd, filepath.Join(f.root, dir), events)
	}
	watched := f.folders[int32(wd)]
	// A file that is asked for by name has held a key or may, so it goes past the limit.
	if err == nil && watched == nil && whole && len(f.folders) >= maxFolders {
		_, _ = unix.InotifyRmWatch(f.fd, uint32(wd))
		err = unix.ENOSPC
	}
	if errors.Is(err, unix.ENOSPC) {
		f.trouble = fmt.Errorf("only %d folders can be watched, so only full sweeps read the rest; see fs.inotify.max_user_watches", len(f.folders))
	}
	if err != nil {
		return
	}
	if watched == nil {
		watched = &folder{only: map[string]bool{}}
		f.folders[int32(wd)] = watched
	}
	if watched.path = dir; whole {
		watched.only = nil
	} else if watched.only != nil && len(watched.only) < maxChanges {
		watched.only[path.Base(name)] = true
	}
}

// collect adds the paths that have changed, and reports whether those are all.
func (f *fileEvents) collect(changed map[string]bool) (complete bool, trouble error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.trouble != nil && !f.told {
		f.told, trouble = true, f.trouble
	}
	complete = true
	const mostReads = 64 // a busy writer could keep the queue filled for ever
	for range mostReads {
		n, err := unix.Read(f.fd, f.buffer[:])
		if err != nil {
			break
		}
		for data := f.buffer[:n]; len(data) >= unix.SizeofInotifyEvent; {
			wd, mask, size := int32(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint32(data[4:]), binary.NativeEndian.Uint32(data[12:])
			name := string(bytes.TrimRight(data[unix.SizeofInotifyEvent:][:size], "\x00"))
			data = data[unix.SizeofInotifyEvent+size:]
			switch watched := f.folders[wd]; {
			case mask&unix.IN_Q_OVERFLOW != 0:
				complete = false
			case mask&unix.IN_IGNORED != 0:
				delete(f.folders, wd)
			case watched != nil && name != "" && (watched.only == nil || watched.only[name]):
				changed[path.Join(watched.path, name)] = true
			}
		}
	}
	return complete, trouble
}
