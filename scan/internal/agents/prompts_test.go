package agents

import (
	"strings"
	"testing"
)

func TestPromptsOff(t *testing.T) {
	const (
		bypass  = `{"permissions":{"defaultMode":"bypassPermissions"}}`
		ask     = `{"permissions":{"defaultMode":"default"}}`
		forbid  = `{"permissions":{"disableBypassPermissionsMode":"disable"}}`
		user    = ".claude/settings.json"
		managed = "/etc/claude-code/managed-settings.json"
		never   = "approval_policy = 'never'\n"
		codex   = ".codex/config.toml"
		trusted = "[projects.'" + project + "']\ntrust_level = 'trusted'\n"
	)
	for _, c := range []struct {
		line  string
		files files
		// want is a part of the sentence, or empty if the prompts are on.
		want string
	}{
		{"claude --dangerously-skip-permissions", nil, "started with --dangerously-skip-permissions"},
		{"claude --allow-dangerously-skip-permissions", nil, ""},
		{"claude -- --dangerously-skip-permissions", nil, ""},
		{"claude --permission-mode plan --permission-mode=bypassPermissions", nil, "--permission-mode bypassPermissions"},
		{"claude --permission-mode plan", files{user: bypass}, ""},
		{"claude --settings " + bypass, files{user: ask}, "in --settings"},
		{"claude", files{user: bypass, "project/.claude/settings.local.json": ask}, ""},
		{"claude", files{user: ask, managed: bypass}, managed},
		{"claude --dangerously-skip-permissions", files{managed: forbid}, ""},
		{"claude --dangerously-skip-permissions", files{user: forbid}, "started with"},
		{"CLAUDE_CONFIG_DIR=/data/c claude", files{"/data/c/settings.json": bypass, user: ask}, "/data/c/settings.json"},
		{"HOME=/data claude", files{"/data/" + user: bypass}, "/data/.claude"},

		{"cline --auto-approve true", nil, "--auto-approve true"},
		{"cline --auto-approve false", nil, ""},
		{"cline --auto-approve=false", nil, ""},
		{"amp --no-tui", nil, "by default"},
		{"amp --no-tui", files{".config/amp/settings.json": `{"amp.permissions": [{"tool": "Bash", "action": "ask"}]}`}, ""},

		{"codex --full-auto", nil, "--full-auto"},
		{"codex exec hello", nil, "exec"},
		{"codex -a never", nil, "-a never"},
		{"codex -a untrusted", files{codex: never}, ""},
		{"codex -c approval_policy=never", nil, "in --config"},
		{"codex -p ci", files{codex: "[profiles.ci]\n" + never}, codex},
		{"codex -p ci", files{".codex/ci.config.toml": never}, "ci.config.toml"},
		{"codex", files{codex: "profile = 'safe'\n" + never + "[profiles.safe]\napproval_policy = 'untrusted'\n"}, ""},
		{"codex", files{"project/" + codex: never + trusted}, ""},
		{"codex", files{"project/" + codex: never, codex: trusted}, "project/" + codex},
		{"codex --cd sub", files{"project/sub/" + codex: never, codex: trusted}, "sub/" + codex},
		{"CODEX_HOME=/data codex", files{"/data/config.toml": never}, "/data/config.toml"},

		{"node gemini -y", nil, "-y"},
		{"node gemini --yolo=false", nil, ""},
		{"node gemini --approval-mode yolo", nil, "--approval-mode yolo"},
		{"node gemini --approval-mode auto_edit", nil, ""},
		{"openclaw", files{".openclaw/exec-approvals.json": `{"defaults": {"ask": "always"}}`}, ""},
		{"openclaw", files{".openclaw/openclaw.json": `{tools: {exec: {ask: "on-miss"}}}`}, ""},
		{"copilot --allow-all-tools", nil, "--allow-all-tools"},
		{"COPILOT_ALLOW_ALL=true copilot", nil, "COPILOT_ALLOW_ALL is true"},
		{"COPILOT_ALLOW_ALL=false copilot", nil, ""},
		{"cursor-agent -p --force", nil, "--force"},
		{"opencode", nil, "by default"},
		{"opencode", files{"project/opencode.json": `{"permission": {"bash": {"*": "ask"}}}`}, ""},
		{`OPENCODE_CONFIG_CONTENT={"permission":"allow"} opencode`, nil, "allow in OPENCODE_CONFIG_CONTENT"},
		{"GOOSE_MODE=approve goose run", files{".config/goose/config.yaml": "GOOSE_MODE: auto"}, ""},
		{"aider --yes-always", nil, "--yes-always"},
		{"node cn --auto", nil, "--auto"},
	} {
		if got := only(t, c.line, c.files).PromptsOff; !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s with %v: got %q, want %q", c.line, c.files, got, c.want)
		}
	}
}
