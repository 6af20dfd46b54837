package runtimes

var _ = add(Profile{
	Name: "copilot-cli", Title: "Copilot CLI",
	Programs: "copilot", NPM: "@github/copilot",
	Confirm: func(c Command) bool { // AWS has a copilot too
		return !c.startsWith("app env svc job task pipeline storage secret deploy init run")
	},
	State:       ".copilot/config.json .copilot/mcp-config.json .copilot/session-state",
	Settings:    []string{"${COPILOT_HOME:-~/.copilot}/settings.json", "${COPILOT_HOME:-~/.copilot}/config.json"},
	ServerLists: []string{"--additional-mcp-config", "./.mcp.json", "./.github/mcp.json", "${COPILOT_HOME:-~/.copilot}/mcp-config.json"},
	ServersAt:   "mcpServers", DisabledBy: "--disable-mcp-server disabledMcpServers",
	PromptSwitches: []Toggle{{Flag: "--allow-all-tools --allow-all --yolo"}, {Variable: "COPILOT_ALLOW_ALL", Values: yes}},

	Connect: func(g Gateway) Setup { return g.mcpAdd("copilot mcp add") },

	Files: []File{
		{Path: ".copilot/config.json", MovedBy: "COPILOT_HOME=.copilot", Role: login, Secrets: "copilot*tokens/*"},
		{Path: ".copilot/mcp-config.json", Role: config},
		{Path: ".copilot/session-state/*/{rewind-snapshots,rewind-file-snapshots}/**", Role: backup, OwnCopy: true},
		{Path: ".copilot/session-store.db*", Role: transcript},
	},
	RecordTables:    "sessions turns checkpoints session_files session_refs search_index* forge_trajectory_events",
	InstalledCode:   ".cache/copilot/pkg .copilot/pkg Caches/copilot/pkg",
	LoginIsForModel: true,
})
