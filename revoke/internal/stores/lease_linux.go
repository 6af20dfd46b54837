package stores

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isOpenElsewhere asks the kernel, which gives a lease for writing only on a file that nobody else has open.
func isOpenElsewhere(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN)
}
