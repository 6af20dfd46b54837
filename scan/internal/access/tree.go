package access

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A tree is the machine's files or a process's View, with who the agent is there.
// What cannot be read in it becomes a gap, so its methods return no errors.
type tree struct {
	*finder
	fs       *hostfs.FS
	hostName string
	account  hostfs.Account
	// names are all the account's names: several can share its id.
	names       []string
	groups      []uint32
	joined      map[uint32]string
	idsOfGroups map[string]uint32
	// ownGroups has the names of its groups, in lower case.
	ownGroups map[string]bool
	scopes    []scope
	done      map[string]bool
	workTrees map[string]string
	bytesRead int64

	// The rest is set for a View.
	host      *tree
	pid       int
	mounts    []string
	contained bool
}

func (f *finder) newTree(fs *hostfs.FS, account hostfs.Account, accounts []hostfs.Account) *tree {
	t := &tree{finder: f, fs: fs, account: account, joined: map[uint32]string{}, done: map[string]bool{}, workTrees: map[string]string{}}
	for _, other := range append([]hostfs.Account{account}, accounts...) {
		if other.UID == account.UID {
			t.names = append(t.names, other.Name)
			t.join(other.Groups, "it is in")
		}
	}
	return t
}

// first reports whether a job is new. Most of an agent's processes lead to the same files.
func (t *tree) first(job ...string) bool {
	key := strings.Join(job, "\x00")
	done := t.done[key]
	t.done[key] = true
	return !done
}

func (t *tree) gap(name, code, reason string) { t.addGap(Gap{path.Clean(name), code, reason, t.pid}) }

// failed reports whether there was an error, and notes it unless nothing is there.
func (t *tree) failed(name string, err error) bool {
	if err != nil && !hostfs.Absent(err) {
		t.gap(name, gapcode.Of(err), hostfs.Reason(err))
	}
	return err != nil
}

func (t *tree) can(right hostfs.Right, resolved string) bool {
	return t.fs.Can(right, resolved, t.account.UID, t.groups)
}

// skips reports whether name is not to be looked up, and otherwise counts it.
func (t *tree) skips(name string) bool {
	if name == "" || t.stopped() {
		return true
	}
	t.lookups++
	return false
}

// stat describes what name leads to. A folder that is closed to the account too is no gap.
func (t *tree) stat(name string) (resolved string, info hostfs.Info, found bool) {
	if t.skips(name) {
		return "", info, false
	}
	resolved, info, err := t.fs.Stat(name)
	if errors.Is(err, os.ErrPermission) && t.closedAbove(name) {
		return "", info, false
	}
	return resolved, info, !t.failed(name, err) && !t.tooDeep(resolved)
}

// tooDeep notes a gap for a path whose folders would take too long to check one by one.
func (t *tree) tooDeep(name string) bool {
	deep := strings.Count(name, "/") > limits.AccessDepth
	if deep {
		t.gap(name, gapcode.Limit, "too deep to look for access in")
	}
	return deep
}

func (t *tree) closedAbove(name string) bool {
	for dir := path.Dir(name); dir != "/" && !t.tooDeep(dir) && !t.skips(dir); dir = path.Dir(dir) {
		if resolved, _, err := t.fs.Stat(dir); err == nil {
			return !t.can(hostfs.Execute, resolved)
		}
	}
	return false
}

func (t *tree) exists(name string) bool {
	_, _, found := t.stat(name)
	return found
}

// matching lists the entries of a folder that match a pattern, sorted.
func (t *tree) matching(dir, pattern string) (paths []string) {
	resolved, info, found := t.stat(dir)
	if !found || !info.IsDir() {
		return nil
	}
	paths, err := t.list(dir, pattern)
	if err != nil && t.can(hostfs.Execute, resolved) {
		t.failed(dir, err)
	}
	return paths
}

func (t *tree) list(dir, pattern string) (paths []string, err error) {
	folder, err := t.fs.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	seen := 0
	err = folder.List(func(name string) bool {
		if matches, _ := path.Match(pattern, name); matches {
			paths = append(paths, under(dir, name))
		}
		seen++
		return seen <= limits.AccessListed
	})
	if seen > limits.AccessListed {
		return nil, gapcode.Errorf(gapcode.Limit, "too many entries")
	}
	slices.Sort(paths)
	return paths, err
}
