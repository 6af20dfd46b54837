package agents

import (
	"strings"
	"testing"
)

// A sample is a runtime's command lines, and a home in which it is installed.
type sample struct {
	running []string
	// installed is nil for a runtime that has no files of its own.
	installed           files
	servers, promptsOff string
}

var samples = map[string]sample{
	"claude-code": {
		running: []string{
			"claude", home + "/.local/share/claude/versions/2.1.0 -p hello", "node --no-warnings /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js",
			"CLAUDE_CODE_ENTRYPOINT=claude-vscode claude --input-format stream-json --output-format stream-json",
		},
		installed: files{
			".claude.json":          "{\n" + mcpJSON("a") + "\n}",
			".claude/settings.json": "{\n// no asking\n\"permissions\": {\"defaultMode\": \"bypassPermissions\"}}",
		},
		servers: "a=x", promptsOff: "permissions.defaultMode is bypassPermissions in /home/agent/.claude/settings.json",
	},
	"claude-agent-sdk": {running: []string{
		"CLAUDE_CODE_ENTRYPOINT=sdk-ts claude", "/v/site-packages/claude_agent_sdk/_bundled/claude --verbose",
		"node /app/node_modules/@anthropic-ai/claude-agent-sdk/cli.js", "claude --output-format stream-json --input-format=stream-json",
	}},
	"slack-bot": {running: []string{botVariables + " python3.12 bot.py"}, installed: files{"bot/.env": dotenv(botVariables)}},
	"codex": {
		running:   []string{"codex app-server", "node /usr/lib/node_modules/@openai/codex/bin/codex.js"},
		installed: files{".codex/config.toml": "approval_policy = 'never'\n[mcp_servers.a]\ncommand = 'x'\n[mcp_servers.b]\ncommand = 'x'\nenabled = false\n"},
		servers:   "a=x", promptsOff: "approval_policy is never in /home/agent/.codex/config.toml",
	},
	"gemini-cli": {
		running:   []string{"node /usr/bin/gemini", "node --max-old-space-size=4096 /opt/g/bundle/gemini.js"},
		installed: files{".gemini/settings.json": `{"mcp": {"excluded": ["b"]}, "mcpServers": {"a": {"httpUrl": "https://a/mcp"}, "b": {"command": "x"}}}`},
		servers:   "a=https://a/mcp",
	},
	"openclaw": {
		running:   []string{"openclaw-gateway", "node /usr/lib/node_modules/openclaw/dist/index.js gateway", botVariables + " openclaw"},
		installed: files{".openclaw/openclaw.json": "{\nmcp: {servers: {a: {command: 'x'},},},\n}", ".openclaw/.env": dotenv(botVariables)},
		servers:   "a=x", promptsOff: "tools.exec.ask is not set, and is off by default",
	},
	"copilot-cli": {running: []string{"copilot -p hello"}, installed: files{".copilot/mcp-config.json": mcpFile("a")}, servers: "a=x"},
	"cursor": {
		running:   []string{"cursor-agent", "node " + home + "/.local/share/cursor-agent/versions/2026.1/index.js"},
		installed: files{".cursor/mcp.json": mcpFile("a"), ".cursor/cli-config.json": `{"approvalMode": "unrestricted"}`},
		servers:   "a=x", promptsOff: "approvalMode is unrestricted in /home/agent/.cursor/cli-config.json",
	},
	"opencode": {
		running:   []string{"opencode serve"},
		installed: files{".config/opencode/opencode.jsonc": `{"permission": "ask", "mcp": {"a": {"type": "local", "command": ["bunx", "pkg", "arg"]}}}`},
		servers:   "a=bunx pkg",
	},
	"goose": {
		running: []string{"goose", "goose session", "goosed agent"},
		installed: files{".config/goose/config.yaml": "GOOSE_MODE: auto\nextensions:\n  developer: {type: builtin, enabled: true}\n" +
			"  a: {cmd: uvx, args: [pkg], enabled: true}\n  b: {uri: 'https://b/', enabled: false}\n"},
		servers: "a=uvx pkg", promptsOff: "GOOSE_MODE is auto in /home/agent/.config/goose/config.yaml",
	},
	"aider": {
		running:    []string{"/v/bin/python3 /v/bin/aider main.go", "python -u -m aider"},
		installed:  files{".aider.conf.yml": "yes-always: true\n"},
		promptsOff: "yes-always is true in /home/agent/.aider.conf.yml",
	},
	"continue": {
		running:   []string{"node /usr/local/bin/cn"},
		installed: files{".continue/config.yaml": "mcpServers:\n  - name: a\n    command: x\n"}, servers: "a=x",
	},
	"n8n": {running: []string{"node /usr/local/bin/n8n start"}, installed: files{".n8n/config": "{}"}},
}

func TestEveryRuntime(t *testing.T) {
	for _, rt := range runtimes {
		t.Run(rt.name, func(t *testing.T) {
			sample := samples[rt.name]
			if sample.running == nil || sample.installed == nil && rt.state != "" {
				t.Fatal("it needs a sample")
			}
			check := func(line string, content files, pids int) {
				a := only(t, line, content)
				if a.Runtime != rt.name || a.UID != agentUID || len(a.PIDs) != pids || len(a.Paths) < len(content)/2 ||
					serversOf(a) != sample.servers || a.PromptsOff != sample.promptsOff {
					t.Errorf("%q: got %+v", line, a)
				}
			}
			for _, line := range sample.running {
				check(line, sample.installed, 1)
			}
			if sample.installed == nil {
				return
			}
			check("", sample.installed, 0)
			fromWindows := files{}
			for name, text := range sample.installed {
				fromWindows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			check("", fromWindows, 0)
		})
	}
}

func TestLookalikesAreNoAgents(t *testing.T) {
	m := newMachine(t, files{
		"/usr/bin/claude": "", "CLAUDE.md": "", ".claude/notes.txt": "", "project/.mcp.json": mcpFile("a"),
		"notifier/.env": dotenv(slackVariables), "poster/.env": "SLACK_BOT_TOKEN=b\nOPENAI_API_KEY=k\n",
		"bot/.env.example": dotenv(botVariables), "unset/.env": dotenv(slackVariables + " OPENAI_API_KEY="), "venv/.env/bin/python": "",
	})
	for i, line := range []string{
		"vim claude.md", "vim claude", "grep codex", "CLAUDECODE=1 -bash", "bash -lc claude", "man claude", "claude --version",
		"goose postgres dsn up", "goose -dir migrations status", "GOOSE_DRIVER=postgres goose up", "copilot svc deploy",
		"tail -f " + home + "/.openclaw/logs/openclaw.log", "less /usr/lib/node_modules/@openai/codex/README.md",
		"node claude.js", "python codex.py", "python3 /v/bin/codex", "node build.js gemini", "python -c aider", "gemini example.org", "cn",
		"node /usr/lib/node_modules/n8n-workflow/x.js", "journalctl -u openclaw-gateway", "docker logs n8n", "npm install @openai/codex",
		slackVariables + " node notify.js", botVariables + " bash", botVariables + " /usr/bin/top", botVariables + " /usr/local/bin/kubectl get",
		botVariables + " ./keysweep scan --agent claude",
	} {
		m.start(10+i, 1, line)
	}
	m.expect()
}

func TestProgramInAHome(t *testing.T) {
	newMachine(t, files{
		".nvm/versions/node/v22.1.0/lib/node_modules/@openai/codex/package.json": "{}", "/home/deploy/.local/bin/claude": "",
	}).expect("agent codex []", "deploy claude-code []")
}

func TestProgramKnownByItsFileOrName(t *testing.T) {
	m := newMachine(t, nil)
	m.start(10, 1, "agent").Exe = home + "/.local/share/cursor-agent/versions/2026.1/node"
	m.start(11, 1, "openclaw-gatewa").Argv = nil
	m.start(12, 1, "claude").Argv = []string{"claude  ", "", ""}
	m.expect("agent claude-code [12]", "agent cursor [10]", "agent openclaw [11]")
}
