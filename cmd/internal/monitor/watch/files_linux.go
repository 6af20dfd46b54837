package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/procs"
)

// maxPlaces bounds the kernel's memory, of which each watch takes about a kilobyte.
const maxPlaces = 50_000

const (
	writeEvents  = unix.IN_MODIFY | unix.IN_CLOSE_WRITE
	folderEvents = writeEvents | unix.IN_CREATE | unix.IN_MOVED_TO | unix.IN_MOVED_FROM | unix.IN_DELETE | unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK
)

// fileEvents watches folders with inotify. It is safe for concurrent use.
type fileEvents struct {
	root   string
	fd     int
	mu     sync.Mutex
	places map[int32]*place
	// guides are the processes through which a container's places are named.
	guides map[int]bool
	// changed and overflowed wait for collect.
	changed    map[string]bool
	overflowed bool
	closed     atomic.Bool
	// trouble is told once.
	trouble error
	told    bool
	buffer  [64 << 10]byte
}

// A place is a folder, or a file that is watched by itself.
type place struct {
	path string
	// only has the names that matter, or is nil if all do.
	only map[string]bool
}

func newFileEvents(root string) *fileEvents {
	f := &fileEvents{root: root, places: map[int32]*place{}, guides: map[int]bool{}, changed: map[string]bool{}}
	var err error
	if f.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
		f.trouble = fmt.Errorf("files cannot be watched (%w), so changes to them are found only by the full sweeps", err)
	} else {
		go f.listen()
	}
	return f
}

func (f *fileEvents) close() { f.closed.Store(true) }

// add watches a folder, or one name in a folder, which may not exist yet.
func (f *fileEvents) add(name string, whole bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if whole {
		if watched, _ := f.watch(name, folderEvents, true); watched != nil {
			watched.only = nil
		}
		return
	}
	// The file itself hears of a write through a hard link or a bind mount.
	_, _ = f.watch(name, writeEvents, true)
	// A file that is asked for by name has held a key or may, so its folder goes past the limit.
	watched, err := f.watch(path.Dir(name), folderEvents, false)
	for errors.Is(err, unix.ENOENT) && path.Dir(name) != "/" { // then its folder is awaited
		name = path.Dir(name)
		watched, err = f.watch(path.Dir(name), folderEvents, false)
	}
	if watched != nil && watched.only != nil && len(watched.only) < maxChanges {
		watched.only[path.Base(name)] = true
	}
}

func (f *fileEvents) watch(name string, events uint32, limited bool) (*place, error) {
	outside := filepath.Join(f.root, name)
	if events&unix.IN_ONLYDIR != 0 && procs.InContainer(name) {
		outside += "/." // a container's root is reached through a link
	}
	wd, err := unix.InotifyAddWatch(f.fd, outside, events|unix.IN_DONT_FOLLOW|unix.IN_MASK_ADD)
	watched := f.places[int32(wd)]
	if err == nil && watched == nil && limited && len(f.places) >= maxPlaces {
		_, _ = unix.InotifyRmWatch(f.fd, uint32(wd))
		err = unix.ENOSPC
	}
	if errors.Is(err, unix.ENOSPC) {
		f.trouble = fmt.Errorf("only %d places can be watched, so changes elsewhere are found only by the full sweeps; raise fs.inotify.max_user_watches", len(f.places))
	}
	switch {
	case err != nil:
		return nil, err
	case watched == nil:
		watched = &place{name, map[string]bool{}}
		f.places[int32(wd)] = watched
	case !procs.InContainer(name) || procs.InContainer(watched.path): // the machine's own path outlasts a process
		watched.path = name
	}
	if pid, _ := procs.SplitPath(watched.path); pid != 0 {
		f.guides[pid] = true
	}
	return watched, nil
}

// reachedThrough reports whether places were named through one of these processes.
// Their container may live on, and then only a full sweep finds another way in.
func (f *fileEvents) reachedThrough(ended []int) (lost bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, pid := range ended {
		lost = lost || f.guides[pid]
		delete(f.guides, pid)
	}
	return lost
}

// collect returns the paths that have changed since it last did, and reports whether those are all.
func (f *fileEvents) collect() (changed map[string]bool, complete bool, trouble error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.trouble != nil && !f.told {
		f.told, trouble = true, f.trouble
	}
	changed, complete = f.changed, !f.overflowed
	f.changed, f.overflowed = map[string]bool{}, false
	return changed, complete, trouble
}

// listen empties the kernel's queue far more often than changes are
// collected, or one busy file would fill it and the events of others be lost.
func (f *fileEvents) listen() {
	const gathering = 25 * time.Millisecond
	for !f.closed.Load() {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(f.fd), Events: unix.POLLIN}}, 1000) // drain finds what there is
		f.drain()
		time.Sleep(gathering)
	}
	_ = unix.Close(f.fd)
}

func (f *fileEvents) drain() {
	f.mu.Lock()
	defer f.mu.Unlock()
	const mostReads = 64 // a busy writer could keep the queue filled for ever
	// Most events repeat one before them, to the byte.
	seen := map[string]bool{}
	for range mostReads {
		n, err := unix.Read(f.fd, f.buffer[:])
		if err != nil {
			break
		}
		for data := f.buffer[:n]; len(data) >= unix.SizeofInotifyEvent; {
			event := data[:unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(data[12:])]
			if data = data[len(event):]; !seen[string(event)] {
				seen[string(event)] = true
				f.note(event)
			}
		}
		if n < len(f.buffer)/2 {
			break
		}
	}
}

func (f *fileEvents) note(event []byte) {
	wd, mask := int32(binary.NativeEndian.Uint32(event)), binary.NativeEndian.Uint32(event[4:])
	name := string(bytes.TrimRight(event[unix.SizeofInotifyEvent:], "\x00"))
	switch watched := f.places[wd]; {
	case mask&unix.IN_Q_OVERFLOW != 0:
		f.overflowed = true
	case mask&(unix.IN_IGNORED|unix.IN_UNMOUNT) != 0:
		delete(f.places, wd)
	case watched != nil && (name == "" || watched.only == nil || watched.only[name]):
		f.changed[path.Join(watched.path, name)] = true
	}
}
