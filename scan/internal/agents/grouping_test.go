package agents

import (
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/host/procs"
)

func TestWhatAnAgentStartsIsPartOfIt(t *testing.T) {
	m := newMachine(t, files{".codex/auth.json": "{}", ".gemini/settings.json": "{}"})
	m.start(20, 1, "node /usr/bin/gemini")
	m.start(11, 20, "node /usr/bin/gemini")
	m.start(12, 11, "bash -c work")
	m.start(13, 12, "codex --yolo")
	m.start(30, 1, "node /usr/bin/gemini")
	if a := m.expect("agent gemini-cli [20 30]")[0]; a.PromptsOff != "started with --yolo" || a.Dir != project {
		t.Errorf("got %+v", a)
	}
}

func TestAccountsUnitsAndContainersPartAgents(t *testing.T) {
	m := newMachine(t, files{".claude.json": "{}"})
	m.start(10, 1, "claude")
	m.start(11, 10, "claude").UID = deployUID
	m.start(12, 10, "claude").Unit = "a.service"
	m.start(13, 10, "claude").Container = "abc"
	m.start(14, 1, "claude").UID = 5
	m.expect("5 claude-code [14]", "agent claude-code [10]", "agent claude-code abc [13]", "agent claude-code a.service [12]", "deploy claude-code [11]")
}

func TestLoopOfParents(t *testing.T) {
	m := newMachine(t, nil)
	m.start(10, 11, "claude")
	m.start(11, 10, "claude")
	m.expect("agent claude-code [10 11]")
}

func TestProgramOnTheSDK(t *testing.T) {
	m := newMachine(t, files{".claude.json": "{}"})
	m.start(9, 1, "bash")
	m.start(10, 9, "python worker.py --dangerously-skip-permissions")
	m.start(11, 10, "CLAUDE_CODE_ENTRYPOINT=sdk-py claude")
	m.start(12, 10, "CLAUDE_CODE_ENTRYPOINT=sdk-py claude")
	if a := m.expect("agent claude-agent-sdk [10]")[0]; a.PromptsOff != "" {
		t.Errorf("the program's own flags were taken for Claude's: %s", a.PromptsOff)
	}
}

func TestBotWithItsClaudeNeedsNoModelKey(t *testing.T) {
	m := newMachine(t, files{".claude.json": "{}", "project/.env": dotenv(slackVariables)})
	m.start(10, 1, "node main.js")
	m.start(11, 10, "CLAUDE_CODE_ENTRYPOINT=sdk-ts claude --permission-mode bypassPermissions --mcp-config "+mcpFile("a"))
	a := m.expect("agent slack-bot [10]")[0]
	if a.PromptsOff == "" || serversOf(a) != "a=x" || !slices.Equal(a.Paths, []string{home + "/.claude.json", project + "/.env"}) {
		t.Errorf("got %+v", a)
	}
}

func TestAnIdleBotMayUseTheLoginOfAnInstalledRuntime(t *testing.T) {
	content := files{"project/.env": dotenv(slackVariables), "/etc/systemd/system/bot.service": "[Service]\nUser=agent\nExecStart=/usr/bin/node " + project + "/main.js\n"}
	newMachine(t, content).expect()
	content[".claude.json"] = "{}"
	newMachine(t, content).expect("agent claude-code []", "agent slack-bot bot.service []")
}

func TestWhatRunsInABotsFolder(t *testing.T) {
	for line, isBot := range map[string]bool{
		"node dist/main.js": true, "python -m bot": true, "./bot": true, "python .venv/bin/uvicorn app:api": true, "bun run index.ts": true,
		"bash": false, "vim .env": false, "htop": false, "python": false, "python -m pytest": false, "python /opt/other.py": false,
		"node node_modules/typescript/lib/tsserver.js": false, "npm start": false, "bash deploy.sh": false,
	} {
		if a := only(t, line, files{"project/.env": dotenv(botVariables)}); a.Runtime != "slack-bot" || len(a.PIDs) == 1 != isBot {
			t.Errorf("%s: got %+v", line, a)
		}
	}
}

func TestStoppedBots(t *testing.T) {
	bot := dotenv(botVariables)
	newMachine(t, files{"code/bot/.env": bot, "/home/deploy/a/b/c/.env": bot, "/home/deploy/node_modules/a/.env": bot}).expect("agent slack-bot []")
	if a := only(t, "", files{"/srv/team/bot/.env": bot}); a.Dir != "/srv/team/bot" {
		t.Errorf("got %+v", a)
	}
	machine := newMachine(t, files{"/srv/far/.env": bot}).open()
	machine.RemoteMounts = map[string]bool{"/srv/far": true}
	if agents, _ := Find(t.Context(), machine); agents != nil {
		t.Errorf("a remote mount was entered: %+v", agents)
	}
}

func TestUnits(t *testing.T) {
	m := newMachine(t, files{
		"/etc/systemd/system/bot.service":          "[Service]\nUser=agent\nEnvironmentFile=-/opt/bot/.env\nExecStart=/usr/bin/bot\n",
		"/etc/systemd/system/bot.service.d/a.conf": "[Service]\nEnvironment=A=1 OPENAI_API_KEY=k\n",
		"/opt/bot/.env":                            dotenv(slackVariables),
		"/etc/systemd/system/backup.service":       "[Service]\nType=oneshot\nEnvironment=" + botVariables + "\nExecStart=/opt/backup\n",
		"/etc/systemd/system/far.service":          "[Service]\nUser=ldap\nExecStart=/usr/bin/env A=1 n8n\n",
		".config/systemd/user/review.service":      "[Service]\nWorkingDirectory=%h/project\nExecStart=%h/bin/claude --dangerously-skip-permissions\n",
		".claude.json":                             "{}", "project/.mcp.json": mcpFile("a"),
	})
	agents := m.expect("agent claude-code review.service []", "agent slack-bot bot.service []", "ldap n8n far.service []")
	if agents[0].PromptsOff == "" || serversOf(agents[0]) != "a=x" || agents[2].UID != UnknownUID {
		t.Errorf("got %+v", agents)
	}
	m.start(10, 1, "/usr/bin/bot").Unit = "bot.service"
	m.start(11, 1, "claude").Unit = "review.service"
	m.expect("agent claude-code review.service [11]", "agent slack-bot bot.service [10]", "ldap n8n far.service []")
}

func TestContainer(t *testing.T) {
	m := newMachine(t, files{"/opt/bot/.env": dotenv(botVariables), ".claude.json": mcpFile("outside")})
	inside := newMachine(t, files{".claude.json": mcpFile("inside")})
	for _, p := range []*procs.Process{m.start(10, 1, botVariables+" node /app/bot.js"), m.start(11, 10, "claude")} {
		p.Container, p.View = "abc", &procs.View{ID: "1", Root: inside.Root}
	}
	a := m.expect("agent claude-code []", "agent slack-bot abc [10]")[1]
	if want := (Server{Name: "inside", Command: "x", Path: "/proc/11/root/home/agent/.claude.json", Field: "mcpServers.inside"}); !slices.Equal(a.Servers, []Server{want}) {
		t.Errorf("got %+v", a)
	}
}

func TestSharedHomeIsOneInstallation(t *testing.T) {
	newMachine(t, files{
		"/etc/passwd":        "root:x:70000:0::/root:/bin/sh\noperator:x:11:0::/root:/bin/false\nnobody:x:99:99::/:/bin/false\n",
		"/root/.claude.json": "{}", "/.claude.json": "{}",
	}).expect("root claude-code []")
}
