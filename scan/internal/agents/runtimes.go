package agents

// A runtime is a row of the table. Fields that hold several names have spaces between them.
type runtime struct {
	name string

	// programs are its names as a program, a script or a Python module.
	programs string
	// confirm tells it from other programs of those names.
	confirm func(command) bool
	// npm is its package, and code has parts of other paths at which only its code lies.
	npm, code string
	// state lists the files in a home that show it to be installed.
	state string

	// settings and serverLists say where its configs are, strongest first, as launch.locate
	// reads them. Without serverLists, the servers are in the settings.
	settings, serverLists []string
	// serversAt is the setting that holds the MCP servers.
	serversAt string
	// disabledBy has the flags and settings that list the servers which are not to be used.
	disabledBy string
	// refine applies the rules that only this runtime has to the configs that were read.
	refine func(*launch)

	// Of promptSwitches, the first that is set decides, unless one of promptGuards matches.
	promptSwitches, promptGuards []toggle
	// offByDefault is what to say if none is set and the runtime then does not ask.
	offByDefault string
}

const yes = "true 1 yes on"

var (
	claudeCode = &runtime{
		name: "claude-code", programs: "claude", npm: "@anthropic-ai/claude-code",
		code:  "/share/claude/versions/ /claude_agent_sdk/_bundled/ /@anthropic-ai/claude-agent-sdk",
		state: ".claude.json .claude/settings.json .claude/.credentials.json .claude/projects .claude/local .local/share/claude/versions .local/bin/claude",
		settings: []string{
			"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json", "--settings",
			"./.claude/settings.local.json", "./.claude/settings.json", "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json",
		},
		serverLists: []string{
			"/etc/claude-code/managed-mcp.json", "/Library/Application Support/ClaudeCode/managed-mcp.json", "--mcp-config...",
			".../.mcp.json", "${CLAUDE_CONFIG_DIR:-~}/.claude.json",
		},
		serversAt: "mcpServers", refine: refineClaude,
		promptGuards: []toggle{{setting: "permissions.disableBypassPermissionsMode", values: "disable", managed: true}},
		promptSwitches: []toggle{
			{flag: "--dangerously-skip-permissions"},
			{flag: "--permission-mode", values: "bypassPermissions"},
			{setting: "permissions.defaultMode", values: "bypassPermissions"},
		},
	}
	// These two have no program of their own: see claude.go and slack.go.
	claudeSDK = &runtime{name: "claude-agent-sdk"}
	slackBot  = &runtime{name: "slack-bot"}
)

var runtimes = []*runtime{
	claudeCode, claudeSDK, slackBot,
	{
		name: "codex", programs: "codex codex-x86_64-unknown-linux-musl codex-aarch64-unknown-linux-musl", npm: "@openai/codex",
		confirm: func(c command) bool { return c.interpreter != "python" }, // a server for comic books
		state:   ".codex/config.toml .codex/auth.json .codex/sessions",
		settings: []string{
			"/etc/codex/managed_config.toml", ".../.codex/config.toml", "${CODEX_HOME:-~/.codex}/config.toml", "/etc/codex/config.toml",
		},
		serversAt: "mcp_servers", refine: refineCodex,
		promptSwitches: []toggle{
			{flag: "--dangerously-bypass-approvals-and-sandbox --yolo --full-auto exec"},
			{flag: "--ask-for-approval -a", values: "never"},
			{setting: "approval_policy", values: "never"},
		},
	},
	{
		name: "gemini-cli", programs: "gemini", npm: "@google/gemini-cli", code: "/bundle/gemini.js",
		confirm: func(c command) bool { return c.interpreter != "" || c.flag("--yolo --approval-mode --prompt") != "" },
		state:   ".gemini/settings.json .gemini/oauth_creds.json .gemini/gemini-credentials.json",
		settings: []string{
			"${GEMINI_CLI_SYSTEM_SETTINGS_PATH:-/etc/gemini-cli/settings.json}", "/Library/Application Support/GeminiCli/settings.json",
			"./.gemini/settings.json", "${GEMINI_CLI_HOME:-~}/.gemini/settings.json",
			"${GEMINI_CLI_SYSTEM_DEFAULTS_PATH:-/etc/gemini-cli/system-defaults.json}",
		},
		serversAt: "mcpServers", disabledBy: "mcp.excluded", refine: refineGemini,
		promptSwitches: []toggle{{flag: "--yolo -y"}, {flag: "--approval-mode", values: "yolo"}},
	},
	{
		name: "openclaw", programs: "openclaw openclaw-gateway openclaw-gatewa openclaw.mjs", npm: "openclaw", code: "/openclaw/dist/",
		state: ".openclaw/openclaw.json .openclaw/agents .openclaw/state",
		settings: []string{
			"${OPENCLAW_CONFIG_PATH}", "${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json", "${OPENCLAW_STATE_DIR:-~/.openclaw}/exec-approvals.json",
		},
		serversAt: "mcp.servers",
		promptGuards: []toggle{
			{setting: "tools.exec.security", values: "deny allowlist"},
			{setting: "defaults.security", values: "deny allowlist"},
			{setting: "defaults.ask", values: "on-miss always"},
		},
		promptSwitches: []toggle{{setting: "tools.exec.ask", values: "off"}},
		offByDefault:   "tools.exec.ask is not set, and is off by default",
	},
	{
		name: "copilot-cli", programs: "copilot", npm: "@github/copilot",
		confirm: func(c command) bool { // AWS has a copilot too
			return !among(c.subcommand(), "app env svc job task pipeline storage secret deploy init run")
		},
		state:       ".copilot/config.json .copilot/mcp-config.json .copilot/session-state",
		settings:    []string{"${COPILOT_HOME:-~/.copilot}/settings.json", "${COPILOT_HOME:-~/.copilot}/config.json"},
		serverLists: []string{"--additional-mcp-config", "./.mcp.json", "./.github/mcp.json", "${COPILOT_HOME:-~/.copilot}/mcp-config.json"},
		serversAt:   "mcpServers", disabledBy: "--disable-mcp-server disabledMcpServers",
		promptSwitches: []toggle{{flag: "--allow-all-tools --allow-all --yolo"}, {variable: "COPILOT_ALLOW_ALL", values: yes}},
	},
	{
		name: "cursor", programs: "cursor-agent", code: "/cursor-agent/versions/",
		state:       ".cursor/cli-config.json .cursor/mcp.json .config/cursor/auth.json .config/cursor/cli-config.json .local/share/cursor-agent",
		settings:    []string{"${CURSOR_CONFIG_DIR:-~/.cursor}/cli-config.json", "${XDG_CONFIG_HOME:-~/.config}/cursor/cli-config.json"},
		serverLists: []string{"./.cursor/mcp.json", "~/.cursor/mcp.json"}, serversAt: "mcpServers",
		promptSwitches: []toggle{{flag: "--force -f --yolo"}, {setting: "approvalMode", values: "unrestricted"}},
	},
	{
		name: "opencode", programs: "opencode .opencode", npm: "opencode-ai",
		state: ".config/opencode/opencode.json .config/opencode/opencode.jsonc .local/share/opencode/auth.json .opencode/bin/opencode",
		settings: []string{
			"${OPENCODE_CONFIG_CONTENT}", ".../opencode.jsonc", ".../opencode.json", "${OPENCODE_CONFIG}",
			"${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc", "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json",
		},
		serversAt: "mcp",
		promptSwitches: []toggle{
			{flag: "--auto"},
			{setting: "permission.bash", values: "allow"}, {setting: "permission.*", values: "allow"}, {setting: "permission", values: "allow"},
		},
		offByDefault: "permission is not set, and tools are allowed by default",
	},
	{
		name: "goose", programs: "goose goosed",
		confirm: func(c command) bool { // a tool for database migrations has the name too
			return c.name() == "goosed" || len(c.args) == 0 || among(c.subcommand(), "session s run acp serve web")
		},
		state:          ".config/goose/config.yaml .config/goose/secrets.yaml .local/share/goose/sessions",
		settings:       []string{"${GOOSE_PATH_ROOT}/config/config.yaml", "${XDG_CONFIG_HOME:-~/.config}/goose/config.yaml"},
		serversAt:      "extensions",
		promptSwitches: []toggle{{variable: "GOOSE_MODE", values: "auto"}, {setting: "GOOSE_MODE", values: "auto"}},
		offByDefault:   "GOOSE_MODE is not set, and is auto by default",
	},
	{
		name: "aider", programs: "aider aider.main",
		state:    ".aider.conf.yml .aider/oauth-keys.env .aider/installs.json .local/bin/aider",
		settings: []string{"--config", ".../.aider.conf.yml", "~/.aider.conf.yml"},
		promptSwitches: []toggle{
			{flag: "--yes-always --yes"}, {variable: "AIDER_YES_ALWAYS", values: yes}, {setting: "yes-always", values: yes},
		},
	},
	{
		name: "continue", programs: "cn", npm: "@continuedev/cli",
		confirm:  func(c command) bool { return c.interpreter == "node" },
		state:    ".continue/config.yaml .continue/config.json .continue/sessions",
		settings: []string{"--config", "${CONTINUE_GLOBAL_DIR:-~/.continue}/config.yaml"}, serversAt: "mcpServers",
		promptSwitches: []toggle{{flag: "--auto"}},
	},
	{name: "n8n", programs: "n8n", npm: "n8n", state: ".n8n/config .n8n/database.sqlite"},
}
