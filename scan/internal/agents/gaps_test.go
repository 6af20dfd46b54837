package agents

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/limits"
)

func TestConfigThatIsNotReadIsAGap(t *testing.T) {
	const config = home + "/.claude.json"
	many := make([]string, limits.Servers+1)
	for i := range many {
		many[i] = fmt.Sprint("server", i)
	}
	for reason, c := range map[string]struct {
		setUp   func(*machine)
		servers int
	}{
		"not valid json": {func(m *machine) { m.Write(config, "{"+mcpJSON("a")+`,"cut`) }, 1},
		"too large": {func(m *machine) {
			m.Write(config, mcpFile("a"))
			m.Must(os.Truncate(m.Path(config), limits.AccountConfig+1))
		}, 0},
		"too many MCP":    {func(m *machine) { m.Write(config, mcpFile(many...)) }, limits.Servers},
		"too much config": {func(m *machine) { m.Write(config, "{"+strings.Repeat("a:1,", limits.AccountConfig/settingCost)+"}") }, 0},
		"may not read": {func(m *machine) {
			m.Must(os.WriteFile(m.Path("/root/private.json"), []byte(mcpFile("a")), 0o600))
			m.Link(config, "/root/private.json")
		}, 0},
	} {
		m := newMachine(t, nil)
		c.setUp(m)
		agents, gaps := m.find()
		if len(agents) != 1 || len(agents[0].Servers) != c.servers || len(gaps) != 1 || gaps[0].Path != config || !strings.Contains(gaps[0].Reason, reason) {
			t.Errorf("%s: got %d agents and gaps %v", reason, len(agents), gaps)
		}
	}
}

func TestALargeConfigShowsItsServers(t *testing.T) {
	history := strings.Repeat(`{"display": "fix the build"},`, 200_000)
	m := newMachine(t, nil)
	m.Write(home+"/.claude.json", `{"projects": {"/a": {"history": [`+history+`]}}, `+mcpJSON("a")+"}")
	if agents, gaps := m.find(); len(agents) != 1 || len(agents[0].Servers) != 1 || len(gaps) > 0 {
		t.Errorf("got the agents %v and the gaps %v, want one with one server and no gap", agents, gaps)
	}
}

func TestInlineConfigThatDoesNotParseIsAGap(t *testing.T) {
	m := newMachine(t, nil)
	m.start(10, 1, "claude --mcp-config {cut")
	if _, gaps := m.find(); len(gaps) != 1 || gaps[0].Path != "/proc/10" {
		t.Errorf("got %v", gaps)
	}
}

func TestPipeAndLoopAreNoGaps(t *testing.T) {
	m := newMachine(t, nil)
	m.Must(unix.Mkfifo(m.Path(home+"/.claude.json"), 0o644))
	m.Link(project+"/.mcp.json", ".mcp.json")
	m.start(10, 1, "claude")
	m.expect("agent claude-code [10]")
}

func TestACrowdedFolderOfUnitsIsAGap(t *testing.T) {
	const units = home + "/.config/systemd/user"
	m := newMachine(t, nil)
	for i := range limits.Listed + 1 {
		m.Write(fmt.Sprint(units, "/", i), "")
	}
	m.expectGap(units, "too many entries")
}

func TestAStoppedBotIsFoundInACrowdedFolder(t *testing.T) {
	for _, crowded := range []string{home, home + "/work"} {
		m := newMachine(t, files{"work/bot/.env": dotenv(botVariables)})
		for i := range limits.Listed + 1 {
			m.Write(fmt.Sprint(crowded, "/", i), "")
		}
		m.expect("agent slack-bot []")
	}
}

func TestOnlyFoldersWithADotenvFileCountTowardsAGap(t *testing.T) {
	m := newMachine(t, files{"a/.env": "", "work/b/.env": "", "work/data/x": ""})
	for most, wantGaps := range map[int]int{2: 0, 1: 1} {
		s := &search{Machine: m.open(), ctx: t.Context(), gaps: map[Gap]bool{}}
		if s.dotenvFolders(home, nil, most); len(s.gaps) != wantGaps {
			t.Errorf("with room for %d: got %v", most, s.gaps)
		}
	}
}

const botUnit = "/etc/systemd/system/bot.service"

func (m *machine) expectGap(name, reason string) {
	m.t.Helper()
	if _, gaps := m.find(); len(gaps) != 1 || gaps[0].Path != name || !strings.Contains(gaps[0].Reason, reason) {
		m.t.Errorf("got %v, want a gap at %s for %q", gaps, name, reason)
	}
}

func TestAUnitWithTooManyWrappersIsAGap(t *testing.T) {
	wrapped := func(times int, command string) *machine {
		return newMachine(t, files{botUnit: "[Service]\nUser=agent\nExecStart=" + strings.Repeat("/bin/nice -- ", times) + command})
	}
	wrapped(limits.Wrappers, "codex").expect("agent codex bot.service []")
	wrapped(limits.Wrappers, "backup").expect()
	wrapped(limits.Wrappers+1, "codex").expectGap(botUnit, "too many wrappers")
}

func TestAUnitWithTooManyEnvironmentFilesIsAGap(t *testing.T) {
	botAfter := func(others int) *machine {
		return newMachine(t, files{
			botUnit:      "[Service]\nUser=agent\nExecStart=/srv/bot\n" + strings.Repeat("EnvironmentFile=/etc/other\n", others) + "EnvironmentFile=/etc/bot\n",
			"/etc/other": "A=1\n",
			"/etc/bot":   dotenv(botVariables),
		})
	}
	botAfter(limits.ConfigSources - 1).expect("agent slack-bot bot.service []")
	botAfter(limits.ConfigSources).expectGap(botUnit, "too many environment files")
}

func TestAStoppedAgentsFileThatIsNotListedIsAGap(t *testing.T) {
	m := newMachine(t, files{"real/.env": dotenv(botVariables)})
	for i := range limits.AgentPaths {
		m.Write(fmt.Sprint(home, "/fixtures/", i, "/.env"), dotenv(botVariables))
	}
	m.expectGap(home+"/real/.env", "too many files to list")
}

func TestCancelledSearchIsAGap(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	machine := newMachine(t, files{".claude.json": "{}"}).open()
	machine.Processes = nil
	if _, gaps := Find(ctx, machine); len(gaps) != 1 {
		t.Errorf("got %v", gaps)
	}
}

func FuzzUntrustedText(f *testing.F) {
	f.Add(`{"mcpServers":{"a":{"command":"sh","args":["-c","npx mcp-remote ${A:-http://a}"]}}}`, "claude\x00--mcp-config\x00{}")
	f.Add("[Service]\nExecStart=codex -c a\nEnvironment=A\n[mcp_servers.a]\ncommand=' '", "codex\x00-p\x00${}")
	f.Fuzz(func(t *testing.T, text, argv string) {
		m := newMachine(t, files{".claude.json": text, ".codex/config.toml": text, "project/.env": text, ".config/systemd/user/a.service": text})
		m.start(10, 1, "claude")
		m.start(11, 10, "x").Argv = strings.Split(argv, "\x00")
		m.find()
	})
}

func BenchmarkHundredAccountsWithNoAgent(b *testing.B) {
	content := files{}
	for i := range 100 {
		content["/etc/passwd"] += fmt.Sprintf("u%d:x:%d:1::/home/u%d:/bin/sh\n", i, 70000+i, i)
		for _, name := range []string{".bashrc", ".config/git/config", ".local/share/x", "notes.txt", "src/a/main.go", "src/b/main.go"} {
			content[fmt.Sprintf("/home/u%d/%s", i, name)] = ""
		}
	}
	machine := newMachine(b, content).open()
	for b.Loop() {
		Find(b.Context(), machine)
	}
}
