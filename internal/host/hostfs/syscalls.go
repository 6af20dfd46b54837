package hostfs

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Retry repeats a call that a signal interrupted; Go's runtime sends many.
func Retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openAt(dir int, name string, flags int) (fd int, err error) {
	err = Retry(func() error {
		fd, err = unix.Openat(dir, name, flags|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

func lstatAt(dir int, name string) (Info, error) {
	var stat unix.Stat_t
	err := Retry(func() error { return unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	if errors.Is(err, unix.EINVAL) { // a name with a zero byte
		err = unix.ENOENT
	}
	return infoOf(&stat), err
}

func readlinkAt(dir int, name string) (string, error) {
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(dir, name, buffer)
	return string(buffer[:max(n, 0)]), err
}

//nolint:unconvert // the fields' types differ from system to system
func infoOf(stat *unix.Stat_t) Info {
	const blockSize, inInode = 512, 4 << 10
	return Info{
		ID: ID{uint64(stat.Dev), stat.Ino}, Mode: uint32(stat.Mode), UID: stat.Uid, GID: stat.Gid,
		Size: stat.Size, Stored: min(stat.Size, stat.Blocks*blockSize+inInode), Changed: stat.Ctim.Nano(), Shared: stat.Nlink > 1,
	}
}
