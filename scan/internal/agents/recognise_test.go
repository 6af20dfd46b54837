package agents

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/procs"
)

func TestLookalikesAreNoAgents(t *testing.T) {
	m := newMachine(t, files{
		"/usr/bin/claude": "", "CLAUDE.md": "", ".claude/notes.txt": "", "project/.mcp.json": mcpFile("a"),
		".hermes/config.toml": "", ".config/amp/config.yml": "", ".config/crush/config.crush": "", ".kiro/steering/a.md": "", "project/crush.json": "{}",
		"notifier/.env": dotenv(slackVariables), "poster/.env": "SLACK_BOT_TOKEN=b\nOPENAI_API_KEY=k\n",
		"bot/.env.example": dotenv(botVariables), "unset/.env": dotenv(slackVariables + " OPENAI_API_KEY="), "venv/.env/bin/python": "",
	})
	for i, line := range []string{
		"vim claude.md", "vim claude", "grep codex", "CLAUDECODE=1 -bash", "bash -lc claude", "man claude", "claude --version",
		"goose postgres dsn up", "goose -dir migrations status", "GOOSE_DRIVER=postgres goose up", "copilot svc deploy",
		"pi", "pi 1000", "python3 pi", "node /usr/bin/pi 1000", "amp", "amp main.rs", "crush", "crush run", "droid -R -a files", "qwen -m model.bin",
		"hermes start", "hermes app.js", "python3 /v/bin/hermes harvest", "kimi", "cline", "kiro-cli-term",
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

func TestASharedNameNeedsASecondSign(t *testing.T) {
	for _, c := range []struct {
		name, line, exe string
		files           files
		want            []string
	}{
		{"another program", "pi", "/usr/bin/pi", nil, nil},
		{"a title over Node.js", "pi", "/usr/bin/node", nil, []string{"agent pi [10]"}},
		{"its state", "crush", "", files{".local/share/crush/projects.json": "{}"}, []string{"agent crush [10]"}},
		{"its moved config", "HERMES_HOME=/data hermes", "", files{"/data/config.yaml": ""}, []string{"agent hermes [10]"}},
		{"another account's state", "crush", "", files{"/home/deploy/.config/crush/crush.json": "{}"}, []string{"deploy crush []"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t, c.files)
			m.start(10, 1, c.line).Exe = c.exe
			m.expect(c.want...)
		})
	}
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

func TestAProcessHasTheNameThatAPersonKnows(t *testing.T) {
	for _, c := range []struct{ thread, line, want string }{
		{"node-MainThread", "node --max-old-space-size=9 /usr/local/bin/gemini --yolo", "gemini"},
		{"MainThread", "/usr/lib/node_modules/@github/copilot/linux-x64/copilot", "copilot"},
		{"openclaw-gatewa", "openclaw-gateway", "openclaw"},
		{"2.1.0", home + "/.local/share/claude/versions/2.1.0", "claude"},
		{"node-MainThread", "node --env-file=.env /srv/bot/app.js", "node app.js"},
		{"MainThread", "node -e code", "node"},
		{"tmux: server", "tmux new -d codex", "tmux: server"},
	} {
		if got := NameOf(&procs.Process{Name: c.thread, Argv: strings.Fields(c.line)}); got != c.want {
			t.Errorf("%q: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestOpenClawsProfilesAndMovedHome(t *testing.T) {
	config := func(server string) string { return `{"mcp": {"servers": {"` + server + `": {"command": "x"}}}}` }
	all := files{".openclaw/openclaw.json": config("usual"), ".openclaw-work/openclaw.json": config("work"), "/data/.openclaw/openclaw.json": config("moved")}
	for _, c := range []struct {
		line    string
		content files
		want    string
	}{
		{"", files{".openclaw-work/openclaw.json": config("work")}, "work=x"},
		{"openclaw --profile work gateway", all, "work=x"},
		{"OPENCLAW_PROFILE=work openclaw-gateway", all, "work=x"},
		{"OPENCLAW_HOME=/data openclaw-gateway", all, "moved=x"},
		{"openclaw-gateway", all, "usual=x, work=x"},
	} {
		if got := serversOf(only(t, c.line, c.content)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.line, got, c.want)
		}
	}
}
