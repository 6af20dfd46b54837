package runtimes

var _ = add(Profile{
	Name: "cursor", Title: "Cursor",
	Programs: "cursor-agent", CodePaths: "/cursor-agent/versions/",
	State:       ".cursor/cli-config.json .cursor/mcp.json .config/cursor/auth.json .config/cursor/cli-config.json .local/share/cursor-agent",
	Settings:    []string{"${CURSOR_CONFIG_DIR:-~/.cursor}/cli-config.json", "${XDG_CONFIG_HOME:-~/.config}/cursor/cli-config.json"},
	ServerLists: []string{"./.cursor/mcp.json", "~/.cursor/mcp.json"}, ServersAt: "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--force -f --yolo"}, {Setting: "approvalMode", Values: "unrestricted"}},

	Connect: func(g Gateway) Setup {
		return Setup{File: "~/.cursor/mcp.json", Lines: asJSON(object{"mcpServers": object{GatewayName: g.referring("${env:NAME}").entry()}}, "  ")}
	},

	Files: []File{
		{Path: "Cursor/User/*/**/state.vscdb*", Role: login},
		{Path: "cursor/auth.json", Role: login},
		{Path: ".cursor/mcp.json", Role: config},
	},
	InstalledCode:   "share/cursor-agent/versions .cursor/extensions .cursor-server/bin .cursor-server/cli",
	LoginIsForModel: true,
})
