package access

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// sudoersFiles are each a policy of their own: those of sudo, of sudo-rs, and of a local build.
var sudoersFiles = []string{"/etc/sudoers", "/etc/sudoers-rs", "/usr/local/etc/sudoers"}

// vendorSudoers is what SUSE's sudo reads if /etc has none.
const vendorSudoers = "/usr/etc/sudoers"

func (s scope) findSudo() {
	names := sudoersFiles
	if !s.exists(names[0]) {
		names = append([]string{vendorSudoers}, names[1:]...)
	}
	for _, name := range names {
		top := s.readAsSystem(name)
		if top.name == "" {
			continue
		}
		reader := sudoersReader{tree: s.tree, policy: &policy{aliases: map[string][]member{}}, owner: top.UID}
		reader.load(top, false)
		grants, whole := reader.grants(s.tree)
		if !whole {
			s.gap(name, gapcode.Limit, "too many rules or aliases to work out")
		}
		s.addGrants("sudo", grants)
		s.checkDirectory()
	}
	s.findDoas()
}

// A sudoersReader follows includes.
type sudoersReader struct {
	*tree
	*policy
	// owner is that of the first file. It stands for root, whose id an image may have shifted.
	owner uint32
	// reading has the files whose includes are being read.
	reading []string
	files   int
	size    int64
}

func (r *sudoersReader) load(f file, doubtful bool) {
	const writableByAll = 0o002
	if f.name == "" {
		return
	}
	r.files, r.size = r.files+1, r.size+f.Size
	if slices.Contains(r.reading, f.name) || len(r.reading) > limits.SudoersDepth || r.files > limits.SudoersFiles || r.size > limits.SudoersSize {
		r.gap(f.name, gapcode.Limit, "includes loop, or are too many or too large")
		return
	}
	r.reading = append(r.reading, f.name)
	read := r.readAsSystem
	if f.UID == r.account.UID { // then the agent chooses what is included
		read = r.read
	}
	at := origin{file: f.name, doubtful: doubtful || f.UID != r.owner || f.Mode&writableByAll != 0}
	if line := r.policy.parse(f.text, at, func(name string, isFolder bool) { r.include(at, read, name, isFolder) }); line != 0 {
		r.gap(f.name, gapcode.Damaged, fmt.Sprintf("line %d is not understood as sudoers", line))
	}
	r.reading = r.reading[:len(r.reading)-1]
}

func (r *sudoersReader) include(at origin, read func(string) file, name string, isFolder bool) {
	if strings.Contains(name, "%h") && r.hostName == "" {
		r.gap(at.file, gapcode.Unsupported, "an include depends on the host's name, which is not known")
		return
	}
	shortHost, _, _ := strings.Cut(r.hostName, ".")
	name = from(path.Dir(at.file), strings.ReplaceAll(name, "%h", shortHost))
	if !isFolder {
		r.load(read(name), at.doubtful)
		return
	}
	if r.skips(name) {
		return
	}
	names, err := r.list(name, "*")
	r.failed(name, err)
	for _, name := range names {
		if base := path.Base(name); !strings.Contains(base, ".") && !strings.HasSuffix(base, "~") {
			r.load(read(name), at.doubtful)
		}
	}
}

var nameService = regexp.MustCompile(`(?m)^[ \t]*(sudoers|passwd):([^#\n]*)`)

// checkDirectory notes that rules, or the account's name and groups, come from a server.
func (t *tree) checkDirectory() {
	const name = "/etc/nsswitch.conf"
	for _, line := range nameService.FindAllStringSubmatch(t.readAsSystem(name).text, -1) {
		database, sources := line[1], strings.Fields(line[2])
		if database == "passwd" && t.account.Name != "" {
			continue
		}
		// Distributions list sss whether or not it is set up.
		if slices.Contains(sources, "ldap") || slices.Contains(sources, "winbind") || slices.Contains(sources, "sss") && t.hasSSSD() {
			t.gap(name, gapcode.Unsupported, "sudo depends on "+database+" entries from LDAP or SSSD, which are not read")
		}
	}
}

func (t *tree) hasSSSD() bool {
	const folder = "/etc/sssd"
	main, err := t.list(folder, "sssd.conf")
	t.failed(folder, err)
	snippets, err := t.list(folder+"/conf.d", "*.conf")
	t.failed(folder, err)
	return len(main)+len(snippets) > 0
}
