package hostfs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// A Right is a permission bit.
type Right uint32

// The rights. To connect to a socket takes Write, and to pass through a folder Execute.
const (
	Execute Right = 1 << iota
	Write
	Read
)

// CanRead is Can with the right to read.
func (fs *FS) CanRead(resolved string, uid uint32, groups []uint32) bool {
	return fs.Can(Read, resolved, uid, groups)
}

// Can reports whether modes, owners and POSIX ACLs give an account a right to the
// file at resolved, a path without links, and let it pass through each folder above it.
func (fs *FS) Can(right Right, resolved string, uid uint32, groups []uint32) bool {
	for at, need := resolved, right; uid != 0; at, need = path.Dir(at), Execute {
		if Right(fs.granted(at, uid, groups))&need == 0 {
			return false
		}
		if at == "/" {
			break
		}
	}
	return true
}

// The tags of an ACL's entries.
const (
	aclUser        = 0x02
	aclOwningGroup = 0x04
	aclGroup       = 0x08
)

// granted returns the account's permission bits.
func (fs *FS) granted(name string, uid uint32, groups []uint32) uint32 {
	const all, headerSize, entrySize = 7, 4, 8
	_, info, err := fs.Stat(name)
	if err != nil {
		return 0
	}
	if info.UID == uid {
		return all // an owner can grant itself the rest
	}
	// With an ACL, the mode's group bits are the most that its entries grant.
	groupBits, acl := info.Mode>>3&all, fs.acl(name)
	if len(acl) <= headerSize && slices.Contains(groups, info.GID) {
		return groupBits
	}
	var ofGroups uint32
	inGroup := false
	for at := headerSize; at+entrySize <= len(acl); at += entrySize {
		tag, bits, id := binary.LittleEndian.Uint16(acl[at:]), uint32(binary.LittleEndian.Uint16(acl[at+2:])), binary.LittleEndian.Uint32(acl[at+4:])
		if tag == aclUser && id == uid {
			return bits & groupBits
		}
		if tag == aclOwningGroup && slices.Contains(groups, info.GID) || tag == aclGroup && slices.Contains(groups, id) {
			inGroup, ofGroups = true, ofGroups|bits
		}
	}
	if inGroup {
		return ofGroups & groupBits
	}
	return info.Mode & all
}

// acl returns a file's ACL as Linux stores it, or nothing.
func (fs *FS) acl(name string) []byte {
	const usualSize, kernelsLimit = 1 << 10, 64 << 10
	acl, err := fs.readACL(name, usualSize)
	if errors.Is(err, unix.ERANGE) {
		acl, _ = fs.readACL(name, kernelsLimit)
	}
	return acl
}

func (fs *FS) readACL(name string, size int) ([]byte, error) {
	const attribute = "system.posix_acl_access"
	acl, n := make([]byte, size), 0
	file, err := fs.Open(name)
	if err == nil {
		defer file.Close()
		n, err = unix.Fgetxattr(file.fd, attribute, acl)
	} else {
		// A socket cannot be opened, so it is named by way of its open folder.
		err = fs.resolve(name, func(dir int, base, _ string, _ Info) (err error) {
			n, err = unix.Lgetxattr(fmt.Sprintf("/proc/self/fd/%d/%s", dir, base), attribute, acl)
			return err
		})
	}
	return acl[:max(n, 0)], err
}
