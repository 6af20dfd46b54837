package safewrite

import (
	"cmp"
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
)

const (
	searchOnly     = unix.O_PATH
	keepAccessTime = unix.O_NOATIME
	exchange       = unix.RENAME_EXCHANGE
	noReplace      = unix.RENAME_NOREPLACE
)

var renameWith = unix.Renameat2

// holdOffWriters returns ErrBusy if anyone has the file open for writing, and
// otherwise makes whoever tries wait until release. Without leases it does
// neither. The kernel announces a waiting writer with SIGIO, which Go ignores.
func holdOffWriters(file *os.File) (release func(), err error) {
	if errors.Is(setLease(file, unix.F_RDLCK), unix.EAGAIN) {
		return nil, ErrBusy
	}
	return func() { _ = setLease(file, unix.F_UNLCK) }, nil
}

func setLease(file *os.File, kind int) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, kind)
	if !errors.Is(err, unix.EACCES) || os.Geteuid() != 0 {
		return err
	}
	// Root in a container lacks CAP_LEASE, but a file's owner needs none.
	found, err := statOf(file)
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return procs.KeepDumpsForbidden(func() error {
		previous, err := unix.SetfsuidRetUid(int(found.UID))
		if err != nil {
			return err
		}
		_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, kind)
		return cmp.Or(err, unix.Setfsuid(previous))
	})
}

// restraintsOf reports none that the kernel is too old to tell of; the change itself then meets them.
func restraintsOf(file *os.File) restraints {
	var mount unix.Statfs_t
	var inode unix.Statx_t
	_ = hostfs.Retry(func() error { return unix.Fstatfs(fd(file), &mount) })
	_ = hostfs.Retry(func() error { return unix.Statx(fd(file), "", unix.AT_EMPTY_PATH, 0, &inode) })
	return restraints{
		readOnly:   mount.Flags&unix.ST_RDONLY != 0,
		immutable:  inode.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0,
		mountPoint: inode.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0,
	}
}

// hasOpaqueACL reports an ACL that Meta cannot carry. On Linux each is an extended attribute.
func hasOpaqueACL(*os.File) bool { return false }
