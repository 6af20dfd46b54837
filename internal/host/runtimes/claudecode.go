package runtimes

import "github.com/keysweep/keysweep/internal/formats"

// ClaudeCode is Anthropic's agent.
var ClaudeCode = add(Profile{
	Name: "claude-code", Title: "Claude Code",
	Programs: "claude", NPM: "@anthropic-ai/claude-code",
	CodePaths: "/share/claude/versions/ /claude_agent_sdk/_bundled/ /@anthropic-ai/claude-agent-sdk",
	State:     ".claude.json .claude/settings.json .claude/.credentials.json .claude/projects .claude/local .local/share/claude/versions .local/bin/claude",
	Settings: []string{
		"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json", "--settings",
		"./.claude/settings.local.json", "./.claude/settings.json", "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json",
	},
	ServerLists: []string{
		"/etc/claude-code/managed-mcp.json", "/Library/Application Support/ClaudeCode/managed-mcp.json", "--mcp-config...",
		".../.mcp.json", "${CLAUDE_CONFIG_DIR:-~}/.claude.json",
	},
	ServersAt:    "mcpServers",
	PromptGuards: []Toggle{{Setting: "permissions.disableBypassPermissionsMode", Values: "disable", Managed: true}},
	PromptSwitches: []Toggle{
		{Flag: "--dangerously-skip-permissions"},
		{Flag: "--permission-mode", Values: "bypassPermissions"},
		{Setting: "permissions.defaultMode", Values: "bypassPermissions"},
	},

	Connect: func(g Gateway) Setup { return g.mcpAdd("claude mcp add --scope user") },

	Files: []File{
		{Path: ".claude/.credentials.json", MovedBy: "CLAUDE_CONFIG_DIR=.claude", Role: login},
		{Path: ".claude/{projects,paste-cache,todos}/**", Role: transcript},
		{Path: ".claude/{file-history,backups}/**", Role: backup, OwnCopy: true},
		{Path: ".claude.json.{backup,corrupted,tmp}*", Role: backup, Format: formats.JSON, OwnCopy: true},
		{Path: ".claude/history.jsonl", Role: history},
		{Path: ".claude/debug/**", Role: log},
		{Path: ".claude/shell-snapshots/*", Role: cache, Format: formats.Shell, OwnCopy: true},
		{Path: ".claude/settings*.json", Role: config},
		{Path: "{.claude,.mcp}.json", Role: config},
		{Path: "/Library/Application Support/ClaudeCode/**", Role: config},
		{Path: "claude-code/managed-*.json", Role: config},
	},
	OwnTokens: []OwnToken{
		// With these its sessions, and the commands that they run, send messages to a session's socket.
		{Name: "peerToken", Form: hex32, In: "sessions/*.key"},
		{Name: "CLAUDE_CODE_MESSAGING_TOKEN", Form: hex32, Anywhere: true},
	},
	InstalledCode:   "share/claude/versions .claude/local",
	Upward:          ".mcp.json",
	LoginIsForModel: true,
})
