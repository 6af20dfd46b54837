package runtimes

import "github.com/keysweep/keysweep/internal/formats"

var _ = add(Profile{
	Name: "qwen-code", Title: "Qwen Code",
	Programs: "qwen", NPM: "@qwen-code/qwen-code",
	SharedName: true, // with programs that only run the model
	Confirm:    func(c Command) bool { return c.Interpreter == "node" || c.hasFlag("--yolo --approval-mode") },
	State:      ".qwen/settings.json .qwen/oauth_creds.json .qwen/projects",
	Settings: []string{
		"${QWEN_CODE_SYSTEM_SETTINGS_PATH:-/etc/qwen-code/settings.json}", "/Library/Application Support/QwenCode/settings.json",
		"--mcp-config", "./.qwen/settings.json", "./.mcp.json", "${QWEN_HOME:-~/.qwen}/settings.json",
		"${QWEN_CODE_SYSTEM_DEFAULTS_PATH:-/etc/qwen-code/system-defaults.json}",
	},
	ServersAt: "mcpServers", DisabledBy: "mcp.excluded",
	PromptSwitches: []Toggle{{Flag: "--yolo -y"}, {Flag: "--approval-mode", Values: "yolo"}, {Setting: "tools.approvalMode", Values: "yolo"}},

	Files: []File{
		{Path: ".qwen/**/{mcp-oauth-tokens-v2,extension-secrets-v1}.json", Role: login, Sealed: true},
		{Path: ".qwen/{oauth_creds,mcp-oauth-tokens}.json", MovedBy: "QWEN_HOME=.qwen QWEN_RUNTIME_DIR=.qwen", Role: login},
		{Path: ".qwen/{settings.json,.env}", Role: config},
		{Path: ".qwen/tmp/*/shell_history", Role: history, Format: formats.History},
		{Path: ".qwen/{tmp/**,projects/*/chats/**}", Role: transcript},
		{Path: ".qwen/debug/**", Role: log},
		{Path: ".qwen/file-history/**", Role: backup, OwnCopy: true},
	},
	OwnTokens: []OwnToken{
		// With these its sessions, and the commands that they run, send messages to a session's socket.
		{Name: "ipcToken", Form: hex64, In: "sessions/*.json"},
		{Name: "QWEN_CODE_MESSAGING_TOKEN", Form: hex64, Anywhere: true},
	},
	Upward:          ".qwen/.env",
	LoginIsForModel: true,
})
