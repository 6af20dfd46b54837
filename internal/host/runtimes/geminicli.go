package runtimes

import "github.com/keysweep/keysweep/internal/formats"

// Gemini is Google's agent.
var Gemini = add(Profile{
	Name: "gemini-cli", Title: "Gemini CLI",
	Programs: "gemini", NPM: "@google/gemini-cli", CodePaths: "/bundle/gemini.js",
	Confirm: func(c Command) bool { return c.Interpreter != "" || c.hasFlag("--yolo --approval-mode --prompt") },
	State:   ".gemini/settings.json .gemini/oauth_creds.json .gemini/gemini-credentials.json",
	Settings: []string{
		"${GEMINI_CLI_SYSTEM_SETTINGS_PATH:-/etc/gemini-cli/settings.json}", "/Library/Application Support/GeminiCli/settings.json",
		"./.gemini/settings.json", "${GEMINI_CLI_HOME:-~}/.gemini/settings.json",
		"${GEMINI_CLI_SYSTEM_DEFAULTS_PATH:-/etc/gemini-cli/system-defaults.json}",
	},
	ServersAt: "mcpServers", DisabledBy: "mcp.excluded",
	PromptSwitches: []Toggle{{Flag: "--yolo -y"}, {Flag: "--approval-mode", Values: "yolo"}},

	Connect: connectGemini,

	Files: []File{
		{Path: ".gemini/{gemini-credentials,mcp-oauth-tokens-v2}.json", MovedBy: "GEMINI_CLI_HOME", Role: login, Sealed: true},
		{Path: ".gemini/{oauth_creds,*-oauth-tokens}.json", Role: login},
		{Path: ".gemini/**/shell_history", Role: history, Format: formats.History},
		{Path: ".gemini/tmp/**", Role: transcript},
		{Path: ".gemini/history/**", Role: backup, OwnCopy: true}, // checkpoints of the project
		{Path: ".gemini/{settings.json,.env}", Role: config},
		{Path: "/Library/Application Support/GeminiCli/**", Role: config},
	},
	Upward:          ".gemini/.env",
	LoginIsForModel: true,
})

func connectGemini(g Gateway) Setup {
	if g.URL == "" { // its "mcp add" reads a server's own flags
		return Setup{File: "~/.gemini/settings.json", Lines: asJSON(object{"mcpServers": object{GatewayName: g.entry()}}, "  ")}
	}
	return g.mcpAdd("gemini mcp add --scope user")
}
