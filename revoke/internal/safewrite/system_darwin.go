package safewrite

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

const (
	searchOnly     = unix.O_RDONLY
	keepAccessTime = 0
	exchange       = unix.RENAME_SWAP
	noReplace      = unix.RENAME_EXCL
)

var renameWith = func(fromDir int, from string, toDir int, to string, how uint) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, uint32(how))
}

// holdOffWriters cannot: macOS keeps leases for its own programs. A writer is
// noticed only by what it has written by the end of the grace period.
func holdOffWriters(*os.File) (release func(), err error) { return func() {}, nil }

func restraintsOf(file *os.File) restraints {
	var mount unix.Statfs_t
	var inode unix.Stat_t
	_ = hostfs.Retry(func() error { return unix.Fstatfs(fd(file), &mount) })
	_ = hostfs.Retry(func() error { return unix.Fstat(fd(file), &inode) })
	return restraints{
		readOnly:  mount.Flags&unix.MNT_RDONLY != 0,
		immutable: inode.Flags&(unix.UF_IMMUTABLE|unix.SF_IMMUTABLE|unix.UF_APPEND|unix.SF_APPEND) != 0,
	}
}

// hasOpaqueACL reports an ACL that Meta cannot carry. On macOS none is an
// extended attribute, and the mode does not limit what one grants.
func hasOpaqueACL(file *os.File) bool {
	request := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
	var reply struct {
		_, _, length uint32
		_            [4096]byte
	}
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_FGETATTRLIST, file.Fd(),
		uintptr(unsafe.Pointer(&request)), uintptr(unsafe.Pointer(&reply)), unsafe.Sizeof(reply), 0, 0)
	const header = 44 // of a kauth_filesec, which the entries follow
	return errno == 0 && reply.length > header
}
