package safewrite

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

const accessACL = "system.posix_acl_access"

// derived attributes are the kernel's to set: two sums of the content, and XFS's second view of the ACL.
var derived = []string{"security.ima", "security.evm", "trusted.SGI_ACL_FILE"}

// Meta is what a file has besides its content. It goes only into the encrypted
// undo file, since an extended attribute can hold anything.
//
// It has no times. A changed file gets the present time, as from any editor, so
// that programs that reload on a change and backups that go by the time notice.
// Replace, Remove and Create also move the folder's time, which cron watches.
type Meta struct {
	UID uint32 `json:"uid"`
	GID uint32 `json:"gid"`
	// Mode is what chmod takes: the permissions, setuid, setgid and sticky.
	Mode uint32 `json:"mode"`
	// Xattrs includes, on Linux, the ACL, the SELinux label and capabilities.
	Xattrs map[string][]byte `json:"xattrs,omitempty"`
	Folder Folder            `json:"folder"`
}

// A Folder is where a file was. It has no device number, which a reboot can change.
type Folder struct {
	UID   uint32 `json:"uid"`
	Inode uint64 `json:"inode"`
}

func folderOf(dir *os.File) (Folder, error) {
	found, err := statOf(dir)
	return Folder{found.UID, found.Inode}, err
}

// metaOf fills all but Folder.
func metaOf(file *os.File) (Meta, error) {
	found, err := statOf(file)
	if err != nil {
		return Meta{}, err
	}
	xattrs, err := xattrsOf(file)
	return Meta{UID: found.UID, GID: found.GID, Mode: found.Mode &^ unix.S_IFMT, Xattrs: xattrs}, failed("read the extended attributes", err)
}

func xattrsOf(file *os.File) (map[string][]byte, error) {
	names, err := readSized(func(into []byte) (int, error) { return unix.Flistxattr(fd(file), into) })
	if unsupported(err) {
		return nil, nil
	}
	if err != nil || len(names) == 0 {
		return nil, err
	}
	xattrs := map[string][]byte{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" || slices.Contains(derived, name) {
			continue
		}
		if xattrs[name], err = readSized(func(into []byte) (int, error) { return unix.Fgetxattr(fd(file), name, into) }); err != nil {
			return nil, err
		}
	}
	return xattrs, nil
}

// readSized makes a call that gives the size of its answer when it has no room for one.
func readSized(call func(into []byte) (int, error)) ([]byte, error) {
	var answer []byte
	var size int
	ask := func() (err error) { size, err = call(answer); return err }
	if err := hostfs.Retry(ask); err != nil {
		return nil, err
	}
	answer = make([]byte, size+1) // never empty, which would ask for the size again
	switch err := hostfs.Retry(ask); {
	case errors.Is(err, unix.ERANGE):
		return nil, ErrChanged
	case err != nil:
		return nil, err
	}
	return answer[:size], nil
}

// applyTo gives m to a draft that is fully written. The order matters: a write
// or a chown clears setuid, setgid and capabilities, and the mode may forbid
// setting attributes.
func (m Meta) applyTo(draft *os.File) error {
	if err := draft.Chown(int(m.UID), int(m.GID)); err != nil {
		return failed("keep the owner", err)
	}
	if err := m.applyXattrsTo(draft); err != nil {
		return failed("keep the extended attributes", err)
	}
	if err := hostfs.Retry(func() error { return unix.Fchmod(fd(draft), m.Mode) }); err != nil {
		return failed("keep the mode", err)
	}
	// Some file systems ignore these calls, and chmod silently drops setgid for an outsider to the group.
	got, err := metaOf(draft)
	if err == nil && (got.UID != m.UID || got.GID != m.GID || got.Mode != m.Mode) {
		err = unix.EPERM
	}
	return failed("keep the owner and mode", err)
}

func (m Meta) applyXattrsTo(draft *os.File) error {
	given, err := xattrsOf(draft)
	if err != nil {
		return err
	}
	set := func(name string) error {
		// Setting even the same label can be forbidden.
		if have, ok := given[name]; ok && bytes.Equal(have, m.Xattrs[name]) {
			return nil
		}
		return hostfs.Retry(func() error { return unix.Fsetxattr(fd(draft), name, m.Xattrs[name], 0) })
	}
	for name := range m.Xattrs {
		if name == accessACL { // last, since it sets the mode too
			continue
		}
		if err := set(name); err != nil {
			return err
		}
	}
	switch {
	case m.Xattrs[accessACL] != nil:
		return set(accessACL)
	case given[accessACL] != nil: // inherited from the folder
		return hostfs.Retry(func() error { return unix.Fremovexattr(fd(draft), accessACL) })
	}
	return nil
}
