package hostfs

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// IsBeingWritten reports whether the file has grown since it was opened, or some process has it open for writing.
func (f *File) IsBeingWritten() bool {
	var stat unix.Stat_t
	return errors.Is(f.tryLease(), unix.EAGAIN) || unix.Fstat(f.fd, &stat) == nil && stat.Size > f.Size
}

// HasNoWriter reports whether the kernel vouches that no process has the file open or mapped for writing.
// It does so only to the file's owner and to root, and loses sight of a mapping in an overlay.
func (f *File) HasNoWriter() bool { return f.tryLease() == nil }

// tryLease uses the fact that the kernel grants a read lease only on a file that has no writer.
func (f *File) tryLease() error {
	_, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_UNLCK) // closing it would do the same
	}
	return err
}

// Stamping says whether the file system moves a file's ctime on each write.
func (f *File) Stamping() Stamping {
	const zfsMagic = 0x2fc12fc1
	var stat unix.Statfs_t
	_ = Retry(func() error { return unix.Fstatfs(f.fd, &stat) }) // then the type is none of these
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC, zfsMagic:
		return Stamped
	case unix.OVERLAYFS_SUPER_MAGIC:
		return Layered
	}
	return Unstamped
}

// HasExtents tells a file of an overlay that is on a local disk from one in memory or on a server.
func (f *File) HasExtents() bool {
	const fiemap = 0xc020660b
	request := struct {
		start, length               uint64
		flags, mapped, count, spare uint32
	}{length: 1}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(f.fd), fiemap, uintptr(unsafe.Pointer(&request)))
	return errno == 0
}
