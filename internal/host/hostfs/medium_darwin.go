package hostfs

import "golang.org/x/sys/unix"

const (
	searchOnly     = unix.O_RDONLY
	keepAccessTime = 0
)

// Medium says what sort of file system the file is on.
func (f *File) Medium() Medium {
	var stat unix.Statfs_t
	switch err := Retry(func() error { return unix.Fstatfs(f.fd, &stat) }); {
	case err != nil:
		return Disk // reading it will show what is wrong
	case unix.ByteSliceToString(stat.Fstypename[:]) == "devfs":
		return Pseudo
	case stat.Flags&unix.MNT_LOCAL == 0:
		return Network
	}
	return Disk
}
