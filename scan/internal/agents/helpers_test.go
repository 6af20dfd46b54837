package agents

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

const (
	agentUID  = 70001
	deployUID = 70002
	home      = "/home/agent"
	project   = home + "/project"
	// Only the names of a bot's variables matter.
	slackVariables = "SLACK_BOT_TOKEN=b SLACK_APP_TOKEN=a"
	botVariables   = slackVariables + " ANTHROPIC_API_KEY=k"
)

// files maps a path, which may be relative to the agent's home, to its content.
type files map[string]string

type machine struct {
	*fixture.Host
	t     testing.TB
	table *procs.Table
}

func newMachine(t testing.TB, content files) *machine {
	m := &machine{fixture.New(t), t, &procs.Table{ByPID: map[int]*procs.Process{}}}
	for name, text := range content {
		if !path.IsAbs(name) {
			name = path.Join(home, name)
		}
		m.Write(name, text)
	}
	return m
}

// start adds a process of the agent's. The line may begin with variables, as in a shell.
func (m *machine) start(pid, parent int, line string) *procs.Process {
	p := &procs.Process{PID: pid, Parent: parent, UID: agentUID, Cwd: project, Argv: strings.Fields(line)}
	for strings.Contains(p.Argv[0], "=") {
		p.Env, p.Argv = append(p.Env, p.Argv[0]), p.Argv[1:]
	}
	p.Name, m.table.ByPID[pid] = path.Base(p.Argv[0]), p
	return p
}

func (m *machine) open() Machine {
	fs, err := hostfs.New(m.Root)
	m.Must(err)
	m.t.Cleanup(func() { _ = fs.Close() })
	accounts, err := fs.Accounts()
	m.Must(err)
	return Machine{FS: fs, Accounts: accounts, Processes: m.table}
}

func (m *machine) find() ([]Agent, []Gap) { return Find(m.t.Context(), m.open()) }

// expect checks that there are no gaps, and each agent's user, runtime, unit or container, and processes.
func (m *machine) expect(want ...string) []Agent {
	m.t.Helper()
	agents, gaps := m.find()
	var got []string
	for _, a := range agents {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintln(a.User, a.Runtime, a.Unit, a.Container, a.PIDs)), " "))
	}
	if !slices.Equal(got, want) || gaps != nil {
		m.t.Fatalf("got %q and gaps %v, want %q", got, gaps, want)
	}
	return agents
}

// only returns the one agent of a machine with these files, on which line is running unless it is empty.
func only(t *testing.T, line string, content files) Agent {
	t.Helper()
	m := newMachine(t, content)
	if line != "" {
		m.start(10, 1, line)
	}
	agents, gaps := m.find()
	if len(agents) != 1 || gaps != nil {
		t.Fatalf("got %+v and gaps %v", agents, gaps)
	}
	return agents[0]
}

func serversOf(a Agent) string {
	var all []string
	for _, s := range a.Servers {
		all = append(all, s.Name+"="+strings.TrimSpace(s.Command+" "+s.URL))
	}
	return strings.Join(all, ", ")
}

func dotenv(variables string) string { return strings.ReplaceAll(variables, " ", "\n") + "\n" }

// mcpJSON lists servers, each given as NAME or NAME=COMMAND.
func mcpJSON(servers ...string) string {
	var blocks []string
	for _, s := range servers {
		name, command, named := strings.Cut(s, "=")
		if !named {
			command = "x"
		}
		blocks = append(blocks, fmt.Sprintf(`%q:{"command":%q}`, name, command))
	}
	return `"mcpServers":{` + strings.Join(blocks, ",") + "}"
}

func mcpFile(servers ...string) string { return "{" + mcpJSON(servers...) + "}" }
