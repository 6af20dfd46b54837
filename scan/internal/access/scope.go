package access

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A scope is where a command of the agent's would start: in a new login, or as the child of one of its processes.
type scope struct {
	*tree
	// process is empty for a login.
	process *procs.Process
	home    string
}

// scopesOf puts the login first, so that what holds without any process is reported without one.
func (f *finder) scopesOf(fs *hostfs.FS, accounts []hostfs.Account, hostName string, s Subject) (scopes []scope, release func()) {
	host := f.hostTree(fs, accounts, s)
	host.hostName = hostName
	// An id that exists only in containers has no login on the machine.
	if s.Account.Name != "" || len(s.Processes) == 0 || slices.ContainsFunc(s.Processes, func(p *procs.Process) bool { return p.Container == "" }) {
		scopes = append(scopes, scope{host, &procs.Process{}, s.Account.Home})
	}
	views := map[string]*tree{}
	for _, p := range s.Processes {
		in := host
		if p.View != nil {
			key := fmt.Sprint(p.View.ID, " ", p.UID)
			if views[key] == nil && len(views) == limits.AccessViews {
				f.addGap(Gap{Path: "/", Code: gapcode.Limit, Reason: "too many mount namespaces to look for access in", PID: p.PID})
				continue
			}
			if views[key] == nil {
				views[key] = host.openView(p)
			}
			if in = views[key]; in == nil {
				delete(views, key)
				continue
			}
			in.join(f.groupsOfProcess(s.ProcDir, p.PID), "a running process has")
		}
		scopes = append(scopes, scope{in, p, in.account.Home})
		if home := p.Getenv("HOME"); path.IsAbs(home) && home != in.account.Home {
			scopes = append(scopes, scope{in, p, home})
		}
	}
	for _, sc := range scopes {
		sc.scopes = append(sc.scopes, sc)
	}
	return scopes, func() {
		for _, view := range views {
			_ = view.fs.Close()
		}
	}
}

// openView returns nil if the process has gone or its files cannot be reached.
func (t *tree) openView(p *procs.Process) *tree {
	fs, err := hostfs.New(p.View.Root)
	if err != nil {
		if !hostfs.Absent(err) {
			t.addGap(Gap{Path: "/", Code: gapcode.Of(err), Reason: hostfs.Reason(err), PID: p.PID})
		}
		return nil
	}
	account := hostfs.Account{UID: p.UID}
	accounts, err := fs.Accounts()
	if at := slices.IndexFunc(accounts, func(a hostfs.Account) bool { return a.UID == p.UID }); at >= 0 {
		account = accounts[at]
	}
	view := t.newTree(fs, account, accounts)
	view.host, view.pid, view.mounts, view.contained = t, p.PID, p.View.Mounts, p.Container != ""
	if !view.contained {
		view.hostName = t.hostName
	}
	view.failed("/etc/passwd", err)
	return view
}

func (s scope) add(kind, name string, line int, detail string) {
	s.addAccess(Access{Kind: kind, Path: name, Line: line, PID: s.process.PID, Detail: detail})
}

// absolute reads name as the process would. It gives "" for a name that leads nowhere.
func (s scope) absolute(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return s.inHome(rest)
	}
	if name == "" || path.IsAbs(name) {
		return name
	}
	return under(s.process.Cwd, name)
}

// variable returns the path that a variable holds, or "".
func (s scope) variable(name string) string { return s.absolute(s.process.Getenv(name)) }

// pathList returns the paths in a list such as PATH.
func (s scope) pathList(list string) (paths []string) {
	for name := range strings.SplitSeq(list, ":") {
		paths = append(paths, s.absolute(name))
	}
	return paths
}

func (s scope) inHome(name string) string { return under(s.home, name) }

func (s scope) inConfig(name string) string {
	return under(cmp.Or(s.variable("XDG_CONFIG_HOME"), s.inHome(".config")), name)
}

func (s scope) inData(name string) string {
	return under(cmp.Or(s.variable("XDG_DATA_HOME"), s.inHome(".local/share")), name)
}

func (s scope) inRuntime(name string) string {
	return under(cmp.Or(s.variable("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", s.account.UID)), name)
}

// under gives "" if there is no dir. It leaves ".." in, since that may follow a link.
func under(dir, name string) string {
	if !path.IsAbs(dir) {
		return ""
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// from reads name as a path that is relative to dir unless it is absolute.
func from(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return under(dir, name)
}
