package procs

import (
	"os"
	"path/filepath"
	"strconv"
)

// HasOpen reports whether a process of this machine is seen to have the file at name open. Without /proc none is.
func HasOpen(pid int, name string) bool {
	file, err := os.Lstat(name)
	dir := filepath.Join("/proc", strconv.Itoa(pid), "fd")
	descriptors, _ := os.ReadDir(dir)
	for i := 0; err == nil && i < len(descriptors); i++ {
		link := filepath.Join(dir, descriptors[i].Name())
		// The name goes first, as any other file may be on a mount that hangs.
		if target, _ := os.Readlink(link); filepath.Base(target) == filepath.Base(name) {
			if open, err := os.Stat(link); err == nil && os.SameFile(file, open) {
				return true
			}
		}
	}
	return false
}
