package runtimes

var _ = add(Profile{
	Name: "kimi-code", Title: "Kimi Code",
	Programs: "kimi kimi-code", NPM: "@moonshot-ai/kimi-code",
	SharedName:     true,
	Confirm:        func(c Command) bool { return c.Name == "kimi-code" || c.hasFlag("--yolo") }, // the first is its title
	State:          ".kimi-code/config.toml .kimi-code/sessions .kimi-code/credentials",
	Settings:       []string{"${KIMI_CODE_HOME:-~/.kimi-code}/config.toml"},
	ServerLists:    []string{"./.kimi-code/mcp.json", "${KIMI_CODE_HOME:-~/.kimi-code}/mcp.json"},
	ServersAt:      "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--yolo -y --yes --auto-approve --auto --prompt -p"}, {Setting: "default_permission_mode", Values: "yolo auto"}},

	Files: []File{
		{Path: ".kimi-code/{config.toml,mcp.json}", MovedBy: "KIMI_CODE_HOME=.kimi-code", Role: config},
		{Path: ".kimi-code/credentials/**", Role: login},
		{Path: ".kimi-code/server.token", Role: login, Bare: "server_token"},
		{Path: ".kimi-code/user-history/*", Role: history},
		{Path: ".kimi-code/{sessions/**,database/session-index*}", Role: transcript},
	},
	Needs:           []Need{{Field: "server_token", Reason: "protects its own port"}},
	InstalledCode:   ".kimi-code/bin",
	LoginIsForModel: true,
	ModelKeyAt:      "providers.",
})
