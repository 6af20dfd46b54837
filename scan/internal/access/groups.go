package access

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// Groups returns the subject's groups on the machine: its account's, its unit's and
// those that its processes still have. What cannot be read here is a gap of Find.
func Groups(ctx context.Context, fs *hostfs.FS, accounts []hostfs.Account, s Subject) []uint32 {
	return newFinder(ctx).hostTree(fs, accounts, s).groups
}

func (f *finder) hostTree(fs *hostfs.FS, accounts []hostfs.Account, s Subject) *tree {
	host := f.newTree(fs, s.Account, accounts)
	host.join(host.groupsOfUnit(s.Unit), "its unit gives it")
	for _, p := range s.Processes {
		// A container's group ids mean other groups on the machine.
		if p.UID == s.Account.UID && p.Container == "" {
			host.join(f.groupsOfProcess(s.ProcDir, p.PID), "a running process has")
		}
	}
	return host
}

// join adds groups that the account has. how words that, as in "it is in".
func (t *tree) join(groups []uint32, how string) {
	for _, id := range groups {
		if t.joined[id] == "" {
			t.joined[id], t.groups = how, append(t.groups, id)
		}
	}
}

// groupIDs reads /etc/group when it is first needed.
func (t *tree) groupIDs() map[string]uint32 {
	if t.idsOfGroups == nil {
		var err error
		t.idsOfGroups, err = t.fs.GroupIDs()
		t.failed("/etc/group", err)
	}
	return t.idsOfGroups
}

// groupID takes a group's name or number.
func (t *tree) groupID(group string) (uint32, bool) {
	if id, err := strconv.ParseUint(group, 10, 32); err == nil {
		return uint32(id), true
	}
	id, known := t.groupIDs()[group]
	return id, known
}

// membership says how the account comes to have a group, or gives "".
func (t *tree) membership(id uint32) string {
	if t.joined[id] == "" {
		return ""
	}
	names := []string{}
	for name, its := range t.groupIDs() {
		if its == id {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return t.joined[id] + " group " + append(names, strconv.FormatUint(uint64(id), 10))[0]
}

// groupsOfProcess finds the groups that a process keeps after its account has left them.
func (f *finder) groupsOfProcess(procDir string, pid int) (groups []uint32) {
	if procDir == "" {
		return nil
	}
	name := filepath.Join(strconv.Itoa(pid), "status")
	status, err := readProcFile(procDir, name)
	if err != nil && !hostfs.Absent(err) {
		f.addGap(Gap{Path: "/proc/" + name, Code: gapcode.Of(err), Reason: hostfs.Reason(err)})
	}
	for line := range strings.Lines(string(status)) {
		if label, ids, _ := strings.Cut(line, ":"); label == "Gid" || label == "Groups" {
			for field := range strings.FieldsSeq(ids) {
				if id, err := strconv.ParseUint(field, 10, 32); err == nil {
					groups = append(groups, uint32(id))
				}
			}
		}
	}
	return groups
}

func readProcFile(procDir, name string) ([]byte, error) {
	if procs.Live(procDir) {
		return os.ReadFile(filepath.Join(procDir, name))
	}
	copied, err := hostfs.New(procDir) // a copy can hold links and pipes
	if err != nil {
		return nil, err
	}
	defer func() { _ = copied.Close() }()
	return copied.ReadFile(name, limits.CopiedProcFile)
}

// unitFolders are in systemd's order: a file hides those of its name in later folders.
var unitFolders = []string{"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}

// groupsOfUnit returns the groups that a system service gets at its next start.
func (t *tree) groupsOfUnit(unit string) (groups []uint32) {
	var primary, supplementary []string
	for _, name := range t.filesOfUnit(unit) {
		t.parse(t.readAsSystem(name), formats.Unit, func(e formats.Entry) {
			switch names := strings.Fields(e.Value); {
			case e.Name == "Group":
				primary = names
			case e.Name == "SupplementaryGroups" && len(names) == 0:
				supplementary = nil
			case e.Name == "SupplementaryGroups":
				supplementary = append(supplementary, names...)
			}
		})
	}
	for _, name := range append(primary, supplementary...) {
		if id, known := t.groupID(name); known {
			groups = append(groups, id)
		}
	}
	return groups
}

// filesOfUnit returns a unit's file and then its drop-ins, in the order that they apply.
func (t *tree) filesOfUnit(unit string) []string {
	if unit == "" {
		return nil
	}
	units := []string{strings.TrimSuffix(unit, ".service") + ".service"}
	if template, _, ok := strings.Cut(unit, "@"); ok {
		units = append(units, template+"@.service")
	}
	var main string
	var dropIns []string
	for _, unit := range units {
		for _, folder := range unitFolders {
			if name := under(folder, unit); main == "" && t.exists(name) {
				main = name
			}
			dropIns = append(dropIns, t.matching(under(folder, unit+".d"), "*.conf")...)
		}
	}
	slices.SortStableFunc(dropIns, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	return append([]string{main}, slices.CompactFunc(dropIns, func(a, b string) bool { return filepath.Base(a) == filepath.Base(b) })...)
}
