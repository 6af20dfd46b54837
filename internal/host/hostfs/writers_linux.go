package hostfs

import (
	"errors"

	"golang.org/x/sys/unix"
)

// IsBeingWritten reports whether the file has grown since it was opened, or some process has it open for writing.
func (f *File) IsBeingWritten() bool {
	// The kernel grants a read lease only on a file that has no writer.
	_, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_UNLCK) // closing it would do the same
	}
	var stat unix.Stat_t
	return errors.Is(err, unix.EAGAIN) || unix.Fstat(f.fd, &stat) == nil && stat.Size > f.Size
}
