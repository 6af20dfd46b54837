package hostfs

import (
	"encoding/binary"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// CanRead reports whether modes, owners and POSIX ACLs let an account read the
// file at resolved, a path without links, and pass through each folder above it.
func (fs *FS) CanRead(resolved string, uid uint32, groups []uint32) bool {
	const read, search = 4, 1
	for at, need := resolved, uint32(read); uid != 0; at, need = path.Dir(at), search {
		if fs.granted(at, uid, groups)&need == 0 {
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
	file, err := fs.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	acl := make([]byte, 8<<10)
	n, _ := unix.Fgetxattr(file.fd, "system.posix_acl_access", acl)
	return acl[:max(n, 0)]
}
