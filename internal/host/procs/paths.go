package procs

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
)

// PathThrough returns the path by which this machine reaches a file of a process's View.
func PathThrough(pid int, name string) string { return fmt.Sprintf("/proc/%d/root%s", pid, name) }

var through = regexp.MustCompile(`^/proc/(\d+)/root(?:/|$)`)

// SplitPath undoes PathThrough. For any other path, pid is zero.
func SplitPath(name string) (pid int, inside string) {
	parts := through.FindStringSubmatch(name)
	if parts == nil {
		return 0, name
	}
	pid, _ = strconv.Atoi(parts[1])
	return pid, path.Join("/", name[len(parts[0]):])
}

// InContainer reports whether name is one that PathThrough makes.
func InContainer(name string) bool { return through.MatchString(name) }
