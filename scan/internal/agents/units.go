package agents

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A unit is a systemd service, with its drop-ins applied.
type unit struct {
	*launch
	name string
	// files are the unit's own and those that it takes variables from.
	files   []string
	oneshot bool
	// ofSystem is false for a unit of an account's own manager, whose name another account may use too.
	ofSystem bool
}

// findUnits reads the services that an administrator or an account has added, which show an agent while it is stopped.
func (s *search) findUnits(homes []hostfs.Account) {
	s.findUnitsIn("/etc/systemd/system", hostfs.Account{}, true)
	for _, account := range homes {
		s.findUnitsIn(path.Join(account.Home, ".config/systemd/user"), account, false)
	}
}

func (s *search) findUnitsIn(dir string, manager hostfs.Account, ofSystem bool) {
	r := s.readerFor(manager)
	for _, name := range r.list(dir) {
		file := path.Join(dir, name)
		if !strings.HasSuffix(name, ".service") {
			continue
		}
		// A link into the distribution's trees is another name for one of its units.
		if resolved, _, _ := r.find(file); resolved == "" || places.InSystem(resolved) {
			continue
		}
		u := r.readUnit(file, ofSystem)
		if u.runtime = u.command.runtime(); u.runtime != nil || u.startsBot() {
			s.addUnit(u)
		}
	}
}

func (r reader) readUnit(file string, ofSystem bool) *unit {
	u := &unit{launch: &launch{reader: r, env: map[string]string{}}, name: path.Base(file), files: []string{file}, ofSystem: ofSystem}
	for _, name := range r.list(file + ".d") {
		if strings.HasSuffix(name, ".conf") {
			u.files = append(u.files, path.Join(file+".d", name))
		}
	}
	var service config
	for _, name := range u.files {
		parsed, _ := r.read(name, formats.Unit)
		service = append(service, parsed.under("Service")...)
	}
	if ofSystem {
		u.account = r.search.accountOfUnit(u.name, service)
	}
	argv := slices.Clone(service.list("ExecStart"))
	if len(argv) > 0 {
		argv[0] = strings.TrimLeft(argv[0], "-")
	}
	inner, switched, whole := behindWrappers(argv)
	if !whole {
		r.search.gap(file, gapcode.Limit, "too many wrappers to tell what the unit starts")
	}
	if ofSystem && switched != "" {
		u.account = r.search.accountNamed(switched)
	}
	u.home, u.oneshot = u.account.Home, service.text("Type") == "oneshot"
	// A leading dash lets a file be missing, or a command fail.
	expand := func(text string) string { return strings.ReplaceAll(strings.TrimLeft(text, "-"), "%h", u.home) }
	if dir := expand(service.text("WorkingDirectory")); dir != "" {
		u.dir = u.absolute(dir)
	}
	if u.command = inner; inner.runtime() == nil {
		u.command = parseCommand(unwrap(argv))
	}
	u.program = expand(u.program)
	for _, variable := range service.under("Environment") {
		if len(variable.path) == 1 {
			u.env[variable.path[0]] = strings.ReplaceAll(variable.values[0], "%h", u.home)
		}
	}
	envFiles := service.under("EnvironmentFile")
	if len(envFiles) > limits.ConfigSources {
		r.search.gap(file, gapcode.Limit, "too many environment files to read")
		envFiles = envFiles[:limits.ConfigSources]
	}
	for _, named := range envFiles {
		name := expand(named.values[0])
		// The manager reads these, with its own rights.
		if env := r.variablesIn(name); len(env) > 0 {
			maps.Copy(u.env, env)
			u.files = append(u.files, name)
		}
	}
	return u
}

func (s *search) accountOfUnit(name string, service config) hostfs.Account {
	user := service.text("User")
	if user == "" && among(strings.ToLower(service.text("DynamicUser")), "true 1 yes on") {
		user = strings.TrimSuffix(name, ".service")
	}
	return s.accountNamed(user)
}

func (s *search) accountNamed(name string) hostfs.Account {
	if uid, err := strconv.ParseUint(name, 10, 32); err == nil {
		return hostfs.AccountWithID(s.Accounts, uint32(uid))
	}
	if name == "" {
		name = "root"
	}
	for _, account := range s.Accounts {
		if account.Name == name {
			return account
		}
	}
	return hostfs.Account{Name: name, UID: UnknownUID}
}

// startsBot leaves out a job that shares a bot's variables, and a unit whose container is the agent.
func (u *unit) startsBot() bool {
	if u.oneshot || among(u.command.name(), "keysweep "+containerTools) {
		return false
	}
	// With no working folder, a script loads the dotenv file beside it, if any.
	if u.dir == "" && u.interpreter != "" && path.IsAbs(u.program) {
		u.dir = path.Dir(u.program)
	}
	u.runtime, u.files = runtimes.SlackBot, append(u.files, u.loadDotenvs()...)
	return u.isBot()
}

// isRunBy also matches bot@.service with its instance bot@blue.service.
func (u *unit) isRunBy(running string, uid uint32) bool {
	template, isTemplate := strings.CutSuffix(u.name, "@.service")
	return (u.ofSystem || uid == u.account.UID) && (running == u.name || isTemplate && strings.HasPrefix(running, template+"@"))
}

func (s *search) addUnit(u *unit) {
	if s.join(u.files, func(r *record) bool { return u.isRunBy(r.Unit, r.UID) }) || s.join(u.files, func(r *record) bool {
		// The same agent, started by hand.
		return r.Runtime == u.runtime.Name && r.UID == u.account.UID && r.Unit == "" && r.Container == ""
	}) {
		return
	}
	r := s.record(u.runtime, u.account, u.name, "")
	r.add(u.launch)
	r.Dir, r.signs = u.dir, u.files
	// It may be running as a program that says nothing by itself.
	for _, p := range s.Processes.Sorted() {
		if u.isRunBy(p.Unit, p.UID) && len(s.ancestorsAlike(p)) == 0 {
			r.PIDs = append(r.PIDs, p.PID)
		}
	}
}
