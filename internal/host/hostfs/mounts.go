package hostfs

import (
	"os"
	"regexp"
	"strings"
)

// A Mount is a line of a mountinfo file.
type Mount struct{ Path, Type string }

var mountEscapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// ParseMounts reads the text of a mountinfo file.
func ParseMounts(text string) (mounts []Mount) {
	for line := range strings.Lines(text) {
		before, after, _ := strings.Cut(line, " - ")
		// The kernel leaves other white space in a path as it is.
		if fields := strings.Split(before, " "); len(fields) > 4 {
			kind, _, _ := strings.Cut(after, " ")
			mounts = append(mounts, Mount{mountEscapes.Replace(fields[4]), kind})
		}
	}
	return mounts
}

var remoteType = regexp.MustCompile(`^(?:nfs4?|cifs|smb3?|ceph|afs|9p|lustre|gpfs|autofs|fuse|fuse\..*)$`)

// RemoteMounts lists this machine's mount points at which even a stat can wait for a server, or mount one.
func RemoteMounts() (paths []string) {
	text, _ := os.ReadFile("/proc/self/mountinfo") // without it, Medium still tells them once they are open
	topmost := map[string]string{}
	for _, mount := range ParseMounts(string(text)) {
		topmost[mount.Path] = mount.Type
	}
	for path, kind := range topmost {
		if remoteType.MatchString(kind) {
			paths = append(paths, path)
		}
	}
	return paths
}
