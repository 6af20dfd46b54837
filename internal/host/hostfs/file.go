package hostfs

import (
	"errors"
	"io"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// An ID tells files apart, whatever path leads to them.
type ID struct{ Device, Inode uint64 }

// IDOf returns the ID of a path of this machine, or the zero ID if there is no such file.
func IDOf(name string) ID {
	var stat unix.Stat_t
	if unix.Stat(name, &stat) != nil {
		return ID{}
	}
	return infoOf(&stat).ID
}

// Info is what stat says of a file.
type Info struct {
	ID
	Mode, UID, GID uint32
	Size           int64
	// Stored is about how much of Size is on the disk, which leaves out its holes.
	Stored int64
	// Changed is the ctime, in nanoseconds.
	Changed int64
	// Shared says that the file has other names, as hard links.
	Shared bool
}

// IsDir reports whether the file is a folder.
func (i Info) IsDir() bool { return i.Mode&unix.S_IFMT == unix.S_IFDIR }

// IsRegular reports whether the file is an ordinary one.
func (i Info) IsRegular() bool { return i.Mode&unix.S_IFMT == unix.S_IFREG }

// IsLink reports whether the file is a symbolic link.
func (i Info) IsLink() bool { return i.Mode&unix.S_IFMT == unix.S_IFLNK }

// IsSocket reports whether the file is a Unix socket.
func (i Info) IsSocket() bool { return i.Mode&unix.S_IFMT == unix.S_IFSOCK }

// A Medium is the sort of file system that a file is on.
type Medium int

// The media that a walk treats differently.
const (
	Disk    Medium = iota
	Memory         // tmpfs
	Pseudo         // made up by the kernel; a read may block or have effects
	Network        // FUSE too: a read may never return
	Image          // the layers of a container, or a packed program
)

// Stamping is how far a file's ctime can be trusted to show a change.
type Stamping int

// The degrees of trust.
const (
	// Unstamped is for tmpfs, where a write through a mapping leaves no trace, for
	// FAT, whose ctime anyone can set, for servers, and for all that is not known.
	Unstamped Stamping = iota
	Stamped
	// Layered is for an overlay, where it depends on the layer that has the file.
	Layered
)

// A File is an open regular file or folder. Its Info is from when it was opened.
type File struct {
	Info
	// Path has no links in it, and starts at the root of the FS.
	Path string
	fd   int
}

// open opens base only if info, from just before, shows a file that is safe to open.
func open(dir int, base, resolved string, info Info, checkMedium bool) (*File, error) {
	if !info.IsRegular() && !info.IsDir() {
		return nil, ErrSpecial
	}
	return openChecked(dir, base, resolved, unix.O_NOFOLLOW, checkMedium)
}

func openChecked(dir int, name, resolved string, flags int, checkMedium bool) (*File, error) {
	// The flags cover a pipe or a terminal that was swapped in after the stat.
	flags |= unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY
	fd, err := openAt(dir, name, flags|keepAccessTime)
	if errors.Is(err, unix.EPERM) { // only root and the owner may keep the time
		fd, err = openAt(dir, name, flags)
	}
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	err = Retry(func() error { return unix.Fstat(fd, &stat) })
	file := &File{infoOf(&stat), resolved, fd}
	if err == nil && (!file.IsRegular() && !file.IsDir() || checkMedium && file.Medium() == Pseudo) {
		err = ErrSpecial
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// OpenDescriptor opens the regular file behind a link in a process's fd
// folder, which the kernel follows even when the file has no name left.
func OpenDescriptor(link, name string) (*File, error) {
	var stat unix.Stat_t
	if err := Retry(func() error { return unix.Stat(link, &stat) }); err != nil {
		return nil, err
	}
	if !infoOf(&stat).IsRegular() {
		return nil, ErrSpecial
	}
	return openChecked(unix.AT_FDCWD, link, name, 0, true)
}

// Close releases the file.
func (f *File) Close() error { return unix.Close(f.fd) }

// ChangeTime returns the file's ctime as it is now, in nanoseconds, or zero.
func (f *File) ChangeTime() int64 {
	var stat unix.Stat_t
	_ = Retry(func() error { return unix.Fstat(f.fd, &stat) }) // reading it will show what is wrong
	return stat.Ctim.Nano()
}

// HasHoles reports whether Data is shorter than the file.
func (f *File) HasHoles() bool {
	hole, err := unix.Seek(f.fd, 0, unix.SEEK_HOLE)
	return err == nil && hole < f.Size
}

// Rewind has List start again.
func (f *File) Rewind() error {
	_, err := unix.Seek(f.fd, 0, io.SeekStart)
	return err
}

// List calls visit with each name in a folder, until it returns false. Names
// are sorted within each batch that the kernel gives, so memory stays flat.
func (f *File) List(visit func(name string) bool) error {
	buffer := make([]byte, 8<<10)
	var names []string
	for {
		var n int
		if err := Retry(func() (err error) { n, err = unix.ReadDirent(f.fd, buffer); return err }); err != nil || n == 0 {
			return err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names[:0])
		slices.Sort(names)
		for _, name := range names {
			if !visit(name) {
				return nil
			}
		}
	}
}

// Lstat describes an entry of a folder, without following a link.
func (f *File) Lstat(name string) (Info, error) { return lstatAt(f.fd, name) }

// Has reports whether a folder has an entry of this name.
func (f *File) Has(name string) bool {
	_, err := f.Lstat(name)
	return err == nil
}

// OpenEntry opens the entry of a folder that Lstat described as info.
func (f *File) OpenEntry(name string, info Info) (*File, error) {
	return open(f.fd, name, path.Join(f.Path, name), info, info.Device != f.Device)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (total int, err error) {
	for total < len(p) {
		var n int
		if err := Retry(func() (err error) { n, err = unix.Pread(f.fd, p[total:], offset+int64(total)); return err }); err != nil {
			return total, err
		}
		if n == 0 {
			return total, io.EOF
		}
		total += n
	}
	return total, nil
}

// Data reads the file up to the size that it had when opened, with each hole of
// a large one shortened to two zero bytes: a sparse file costs only what it holds.
func (f *File) Data() io.Reader {
	const tooSmallToAsk = 32 << 10 // reading its holes is quicker than finding them
	if f.Size <= tooSmallToAsk {
		return &dataReader{file: f, dataEnd: f.Size}
	}
	return &dataReader{file: f}
}

type dataReader struct {
	file        *File
	at, dataEnd int64
}

func (r *dataReader) Read(p []byte) (int, error) {
	if r.at >= r.dataEnd && r.at < r.file.Size {
		start, err := unix.Seek(r.file.fd, r.at, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			return 0, io.EOF
		}
		r.dataEnd = r.file.Size // where the file system cannot say, all of it is data
		if end, holeErr := unix.Seek(r.file.fd, start, unix.SEEK_HOLE); err == nil && holeErr == nil {
			r.at, r.dataEnd = max(r.at, start-2), min(end, r.file.Size)
		}
	}
	if r.at >= r.dataEnd {
		return 0, io.EOF
	}
	n, err := r.file.ReadAt(p[:min(int64(len(p)), r.dataEnd-r.at)], r.at)
	r.at += int64(n)
	return n, err
}
