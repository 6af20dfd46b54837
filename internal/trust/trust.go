// Package trust checks that the files which steer keysweep cannot be changed
// by the users whom it audits.
package trust

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Check returns an error, with the command that fixes it, unless only root and
// the invoking user can change the file or folder at name.
func Check(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if owner := ownerOf(info); !trusted(owner) {
		return fmt.Errorf("%q belongs to user %d, who could change it; run: chown %d %q", name, owner, os.Geteuid(), name)
	}
	if info.Mode()&0o022 != 0 {
		return fmt.Errorf("%q can be written by its group or by everyone; run: chmod go-w %q", name, name)
	}
	if info.Mode()&os.ModeNamedPipe != 0 {
		return nil
	}
	return checkFolder(name)
}

// checkFolder refuses a folder in which another user could put something else in name's place.
func checkFolder(name string) error {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	folder := filepath.Dir(resolved)
	info, err := os.Stat(folder)
	if err != nil {
		return err
	}
	if info.Mode()&0o002 != 0 && info.Mode()&os.ModeSticky == 0 {
		return fmt.Errorf("%q is in a folder that everyone can write; move it, or run: chmod o-w %q", name, folder)
	}
	return nil
}

func ownerOf(info os.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// sudo's caller is the invoking user too, and could run anything as root anyway.
func trusted(uid int) bool {
	return uid == 0 || uid == os.Geteuid() || os.Geteuid() == 0 && fmt.Sprint(uid) == os.Getenv("SUDO_UID")
}
