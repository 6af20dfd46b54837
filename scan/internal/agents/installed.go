package agents

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// homes returns one account for each home that exists: its owner, or else the first that names it.
func (s *search) homes() (owners []hostfs.Account) {
	seen := map[hostfs.ID]int{}
	for _, account := range s.Accounts {
		account.Home = path.Clean(account.Home)
		if !path.IsAbs(account.Home) || places.IsSharedFolder(account.Home) || s.ctx.Err() != nil {
			continue
		}
		_, info, err := s.FS.Stat(account.Home)
		if s.readerFor(account).failed(account.Home, err) || !info.IsDir() {
			continue
		}
		switch at, shared := seen[info.ID]; {
		case shared && info.UID == account.UID && owners[at].UID != account.UID:
			owners[at] = account
		case shared:
		case len(owners) == limits.Homes:
			s.gap("/etc/passwd", gapcode.Limit, "too many homes to search for agents")
			return owners
		default:
			seen[info.ID], owners = len(owners), append(owners, account)
		}
	}
	return owners
}

func (s *search) findInstalled(homes []hostfs.Account) {
	for _, account := range homes {
		if s.ctx.Err() != nil {
			return
		}
		r := s.readerFor(account)
		signs := r.installations()
		for _, rt := range runtimes.All() {
			if signs[rt] == nil || s.join(signs[rt], func(agent *record) bool {
				// A container has its own installation, unless the home is mounted in it.
				return agent.UID == account.UID && agent.uses[rt.Name] && (agent.Container == "" || slices.ContainsFunc(signs[rt], agent.shownBy))
			}) {
				continue
			}
			agent := s.record(rt, account, "", "")
			agent.add(&launch{reader: r, runtime: rt, home: account.Home})
			agent.signs = signs[rt]
		}
	}
}

// installations returns the state and the programs of each runtime in the account's home.
func (r reader) installations() map[*runtimes.Profile][]string {
	home, err := r.fs.Open(r.account.Home)
	if r.failed(r.account.Home, err) {
		return nil
	}
	defer home.Close()
	// Most homes have none of these folders, and one stat then settles all that is under each.
	present := map[string]bool{}
	has := func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		if _, known := present[top]; !known {
			_, err := home.Lstat(top)
			present[top] = !r.failed(r.account.Home, err)
		}
		return present[top] && r.exists(path.Join(r.account.Home, name))
	}

	modules := []string{".npm-global/lib/node_modules", ".local/lib/node_modules", ".bun/install/global/node_modules"}
	if nvm := ".nvm/versions/node"; has(nvm) {
		for _, version := range r.list(path.Join(r.account.Home, nvm)) {
			modules = append(modules, path.Join(nvm, version, "lib/node_modules"))
		}
	}
	modules = slices.DeleteFunc(modules, func(dir string) bool { return !has(dir) })

	signs := map[*runtimes.Profile][]string{}
	for _, rt := range runtimes.All() {
		names := strings.Fields(rt.State)
		for _, folder := range r.variantsIn(r.account.Home, rt) {
			for name := range strings.FieldsSeq(rt.State) {
				names = append(names, strings.Replace(name, rt.Folder, folder, 1))
			}
		}
		for _, dir := range modules {
			if rt.NPM != "" {
				names = append(names, path.Join(dir, rt.NPM))
			}
		}
		for _, name := range names {
			if has(name) {
				signs[rt] = append(signs[rt], path.Join(r.account.Home, name))
			}
		}
	}
	return signs
}

// variantsIn returns the names in a home that are the runtime's FOLDER-NAME, sorted.
func (r reader) variantsIn(home string, rt *runtimes.Profile) (folders []string) {
	if rt.Folder == "" || r.fs == nil || !path.IsAbs(home) {
		return nil
	}
	dir, err := r.fs.Open(home)
	if r.failed(home, err) {
		return nil
	}
	defer dir.Close()
	r.failed(home, dir.List(func(entry string) bool {
		if strings.HasPrefix(entry, rt.Folder+"-") {
			folders = append(folders, entry)
		}
		return len(folders) <= limits.ConfigSources && r.search.ctx.Err() == nil
	}))
	if len(folders) > limits.ConfigSources {
		r.search.gap(r.shown(home), gapcode.Limit, "too many configs to read")
	}
	slices.Sort(folders)
	return folders
}
