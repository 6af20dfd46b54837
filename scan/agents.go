package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/scan/internal/access"
	"github.com/keysweep/keysweep/scan/internal/agents"
)

// RuntimeUnknown is the runtime of a declared agent of which no known one was seen.
const RuntimeUnknown = "unknown"

// An Agent is one runtime, as one account runs it or has it installed.
type Agent struct {
	// Name is that of the declared agent that it belongs to, if any.
	Name     string `json:"name"`
	Declared bool   `json:"declared"`
	Runtime  string `json:"runtime"`
	User     string `json:"user"`
	// Supervisor is what restarts it, or else its parent.
	Supervisor string `json:"supervisor"`
	Unit       string `json:"unit,omitempty"`
	Container  string `json:"container,omitempty"`
	// PIDs has the topmost process of each instance, and Dir the working folder of the first.
	PIDs []int  `json:"pids"`
	Dir  string `json:"dir,omitempty"`
	// Paths are the files that show it.
	Paths []string `json:"paths"`
	// PromptsOff says that it acts without asking, and PromptsOffBy what makes it so.
	PromptsOff   bool   `json:"prompts_off"`
	PromptsOffBy string `json:"prompts_off_by,omitempty"`
	// Servers are its MCP servers. A report leaves the gateway out.
	Servers []Server `json:"direct_servers"`
}

// A Server is an MCP server that an agent is set up to use, or has started.
type Server struct {
	Name string `json:"name"`
	// URL has no login and no query. Command is the program with its package, image or script.
	URL     string `json:"url,omitempty"`
	Command string `json:"command,omitempty"`
	// Path is the config that names it, and PID its process if none does.
	Path string `json:"path,omitempty"`
	PID  int    `json:"pid,omitempty"`
	// Field has its settings in the config, and Variables the names of those that it takes from the agent, with spaces between them.
	Field     string `json:"-"`
	Variables string `json:"-"`
	// Layered says that another config has settings under its name.
	Layered bool `json:"-"`
}

// A subject is a declared agent with what was seen of it, or what was seen of an undeclared one.
type subject struct {
	declared.KnownAgent
	account hostfs.Account
	// known is false if there is no telling which account it has.
	known bool
	seen  []agents.Agent
}

// findAgents returns the accounts of all agents, with the groups that their units and processes add.
func (s *sweep) findAgents() (accounts []hostfs.Account) {
	table := s.processesInRoot()
	seen, gaps := agents.Find(s.ctx, agents.Machine{FS: s.host.FS, Accounts: s.accounts, Processes: table, RemoteMounts: s.remoteMounts})
	for _, gap := range gaps {
		s.agentGap(Gap{Path: gap.Path, Code: gap.Code, Reason: gap.Reason})
	}
	for _, sub := range s.subjectsOf(seen) {
		found, rows := s.describeAgents(sub, table), s.findAccess(sub, table)
		unlock := s.tally.lock()
		s.tally.agents, s.tally.access = append(s.tally.agents, found...), append(s.tally.access, rows...)
		if unlock(); sub.known {
			account := sub.account
			account.Groups = access.Groups(s.ctx, s.host.FS, s.accounts, s.accessSubject(sub, table))
			accounts = append(accounts, account)
		}
	}
	return accounts
}

// agentGap leaves out what the search for keys has already reported.
func (s *sweep) agentGap(gap Gap) {
	defer s.tally.lock()()
	for above := gap; above.Path != path.Dir(above.Path); above.Path = path.Dir(above.Path) {
		if s.tally.gaps[above] {
			return
		}
	}
	if gap.Of = GapOfAgents; s.ctx.Err() == nil {
		s.tally.addGap(gap)
	}
}

// processesInRoot gives paths as the root has them, where the processes run outside it.
func (s *sweep) processesInRoot() *procs.Table {
	if s.live.table == nil || !s.outsideRoot() {
		return cmp.Or(s.live.table, &procs.Table{})
	}
	inside := func(texts []string) (stripped []string) {
		for _, text := range texts {
			stripped = append(stripped, strings.ReplaceAll(text, path.Clean(hostfs.Absolute(s.Root))+"/", "/"))
		}
		return stripped
	}
	table := &procs.Table{ByPID: map[int]*procs.Process{}}
	for pid, outside := range s.live.table.ByPID {
		p := *outside
		p.Env, p.Argv = inside(p.Env), inside(p.Argv)
		p.Cwd, _ = s.stripRoot(p.Cwd)
		table.ByPID[pid] = &p
	}
	return table
}

func (s *sweep) subjectsOf(seen []agents.Agent) (subjects []*subject) {
	for _, agent := range s.Agents {
		sub := &subject{KnownAgent: agent}
		sub.account, sub.known = s.accountOf(cmp.Or(agent.User, agent.Unit))
		subjects = append(subjects, sub)
	}
	var strays []agents.Agent
	for _, agent := range seen {
		owners := slices.DeleteFunc(slices.Clone(subjects), func(sub *subject) bool { return !s.inUnitOf(sub, agent) })
		if len(owners) == 0 {
			// One that runs in another unit than the declared one is another agent.
			owners = slices.DeleteFunc(slices.Clone(subjects), func(sub *subject) bool {
				return !sub.known || sub.account.UID != agent.UID || sub.Unit != "" && agent.Unit != ""
			})
		}
		for _, sub := range owners {
			if sub.seen = append(sub.seen, agent); !sub.known && agent.UID != agents.UnknownUID {
				sub.account, sub.known = hostfs.AccountWithID(s.accounts, agent.UID), true
			}
		}
		if len(owners) == 0 {
			strays = append(strays, agent)
		}
	}
	return s.withStrays(subjects, strays)
}

// inUnitOf is false for an agent that has the declared unit and another account, whose access would go unseen.
func (s *sweep) inUnitOf(sub *subject, agent agents.Agent) bool {
	switch {
	case sub.Unit == "" || sub.Unit != agent.Unit:
		return false
	case sub.User == "" || agent.UID == agents.UnknownUID:
		return true
	case sub.known:
		return sub.account.UID == agent.UID
	}
	// A directory or DynamicUser can give the declared name an id that /etc/passwd lacks.
	return !s.hasAccount(agent.UID)
}

// withStrays lets agents that declare neither user nor unit be those of the one account that is left.
func (s *sweep) withStrays(subjects []*subject, strays []agents.Agent) []*subject {
	oneAccount := len(strays) > 0 && !slices.ContainsFunc(strays, func(a agents.Agent) bool { return a.UID != strays[0].UID })
	adopted := false
	for _, sub := range subjects {
		if oneAccount && sub.User+sub.Unit == "" {
			sub.seen, adopted = strays, true
			sub.account, sub.known = hostfs.AccountWithID(s.accounts, strays[0].UID), strays[0].UID != agents.UnknownUID
		}
	}
	if adopted {
		return subjects
	}
	for _, agent := range strays {
		i := slices.IndexFunc(subjects, func(sub *subject) bool {
			return sub.Name == "" && sub.account.UID == agent.UID && sub.Unit == agent.Unit
		})
		if i < 0 {
			i = len(subjects)
			subjects = append(subjects, &subject{declared.KnownAgent{Unit: agent.Unit}, hostfs.AccountWithID(s.accounts, agent.UID), agent.UID != agents.UnknownUID, nil})
		}
		subjects[i].seen = append(subjects[i].seen, agent)
	}
	return subjects
}

func (s *sweep) describeAgents(sub *subject, table *procs.Table) (described []Agent) {
	seen := sub.seen
	if len(seen) == 0 {
		seen = []agents.Agent{{Runtime: RuntimeUnknown, User: sub.User, Unit: sub.Unit}}
	}
	for _, a := range seen {
		agent := Agent{
			Name: sub.Name, Declared: sub.Name != "", Runtime: a.Runtime, User: a.User, Unit: a.Unit, Container: a.Container, Dir: a.Dir,
			PIDs: append([]int{}, a.PIDs...), Paths: append([]string{}, a.Paths...), PromptsOff: a.PromptsOff != "", PromptsOffBy: a.PromptsOff,
			Servers: []Server{},
		}
		if sub.known && (len(sub.seen) == 0 || a.UID == sub.account.UID) {
			agent.User = sub.account.Name
		}
		if len(a.PIDs) > 0 {
			agent.Supervisor = table.Supervisor(table.ByPID[a.PIDs[0]])
		} else if a.Unit != "" {
			agent.Supervisor = "systemd"
		}
		for _, server := range a.Servers {
			agent.Servers = append(agent.Servers, Server(server))
		}
		described = append(described, agent)
	}
	return described
}

func (m *mask) agent(a Agent) Agent {
	a.User, a.Unit, a.Dir, a.Paths = m.path(a.User), m.path(a.Unit), m.path(a.Dir), m.paths(a.Paths)
	a.Supervisor, a.PromptsOffBy, a.Servers = m.label(a.Supervisor), m.label(a.PromptsOffBy), slices.Clone(a.Servers)
	for i, server := range a.Servers {
		a.Servers[i] = Server{m.label(server.Name), m.path(server.URL), m.path(server.Command), m.path(server.Path), server.PID, m.label(server.Field), m.path(server.Variables), server.Layered}
	}
	return a
}
