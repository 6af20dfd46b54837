package hostfs

import (
	"encoding/binary"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestALongACLIsReadToItsEnd(t *testing.T) {
	const version, aclOwner, aclMask, aclOthers = 2, 0x01, 0x10, 0x20
	const firstUID, lastUID = 70_000, 72_000
	acl := binary.LittleEndian.AppendUint32(nil, version)
	add := func(tag uint16, right Right, id uint32) {
		acl = binary.LittleEndian.AppendUint16(acl, tag)
		acl = binary.LittleEndian.AppendUint16(acl, uint16(right))
		acl = binary.LittleEndian.AppendUint32(acl, id)
	}
	add(aclOwner, Read, 0)
	for uid := uint32(firstUID); uid <= lastUID; uid++ {
		add(aclUser, Read, uid)
	}
	add(aclOwningGroup, 0, 0)
	add(aclMask, Read, 0)
	add(aclOthers, 0, 0)

	root, err := os.MkdirTemp("/dev/shm", "acl") //nolint:usetesting // ext4 has no room for so long an ACL
	if err != nil {
		t.Skip("no tmpfs:", err)
	}
	h := fixture.New(t)
	t.Cleanup(func() { h.Must(os.RemoveAll(root)) })
	h.Root = root
	h.Must(os.Chmod(root, 0o755))
	h.Write("/file", "")
	if err := unix.Setxattr(h.Path("/file"), "system.posix_acl_access", acl, 0); err != nil {
		t.Skip("no long ACLs:", err)
	}
	if fs := rootOf(t, h); !fs.CanRead("/file", lastUID, nil) || fs.CanRead("/file", lastUID+1, nil) {
		t.Error("only the accounts in the ACL may read the file")
	}
}
