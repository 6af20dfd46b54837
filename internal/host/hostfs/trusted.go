package hostfs

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// CheckTrusted returns an error, with the command that fixes it, unless only root and
// the invoking user can change the file or folder at name.
func CheckTrusted(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if info.Mode()&os.ModeDevice != 0 { // the advice below would break /dev/null for everyone
		return fmt.Errorf("%q is a device, not a file", name)
	}
	if owner := ownerOf(info); !trustedUser(owner) {
		return fmt.Errorf("%q belongs to user %d, who could change it; run: chown %d %q", name, owner, os.Geteuid(), name)
	}
	if info.Mode()&0o022 != 0 {
		return fmt.Errorf("%q can be written by its group or by everyone; run: chmod go-w %q", name, name)
	}
	if info.Mode()&os.ModeNamedPipe != 0 {
		return nil
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil && resolved != absolute {
		if err := checkTrustedParents(name, resolved); err != nil {
			return err
		}
	}
	return checkTrustedParents(name, absolute)
}

// checkTrustedParents refuses a path with a step at which another user could put something else in its place.
func checkTrustedParents(name, way string) error {
	for step := way; step != "/"; step = filepath.Dir(step) {
		info, err := os.Lstat(step)
		if err != nil {
			continue // the working folder may lie under one that we cannot enter
		}
		open := info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && !trustedGroup(int(info.Sys().(*syscall.Stat_t).Gid))
		if !trustedUser(ownerOf(info)) || info.IsDir() && open && info.Mode()&os.ModeSticky == 0 {
			return fmt.Errorf("another user could replace %q, by way of %q; keep it where only you or root can write, such as /etc/keysweep", name, step)
		}
	}
	return nil
}

// Many systems give each user a group of their own, and let it write their folders.
func trustedGroup(gid int) bool {
	return gid == 0 || gid == os.Getegid() || os.Geteuid() == 0 && fmt.Sprint(gid) == os.Getenv("SUDO_GID")
}

func ownerOf(info os.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// sudo's caller is the invoking user too, and could run anything as root anyway.
func trustedUser(uid int) bool {
	return uid == 0 || uid == os.Geteuid() || os.Geteuid() == 0 && fmt.Sprint(uid) == os.Getenv("SUDO_UID")
}
