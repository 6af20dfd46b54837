package runtimes

var _ = add(Profile{
	Name: "cline", Title: "Cline",
	Programs: "cline .cline", NPM: "cline", CodePaths: "/node_modules/@cline/cli-",
	SharedName: true,
	Confirm:    func(c Command) bool { return c.hasFlag("--cline-hub-daemon --auto-approve --yolo") },
	State:      ".cline/data/settings/providers.json .cline/data/sessions .cline/data/globalState.json",
	Settings: []string{
		"${CLINE_GLOBAL_SETTINGS_PATH}", "${CLINE_DATA_DIR}/settings/global-settings.json", "${CLINE_DIR:-~/.cline}/data/settings/global-settings.json",
	},
	ServerLists: []string{
		"${CLINE_MCP_SETTINGS_PATH}", "${CLINE_DATA_DIR}/settings/cline_mcp_settings.json", "${CLINE_DIR:-~/.cline}/data/settings/cline_mcp_settings.json",
	},
	ServersAt:      "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--auto-approve", Values: "true"}, {Flag: "--yolo -y --zen"}, {Setting: "toolAutoApprove", Values: "true"}},
	OffByDefault:   "toolAutoApprove is not set, and tools are approved by default",

	Files: []File{
		{
			Path: ".cline/data/{settings/providers,secrets}.json", Role: login,
			MovedBy: "CLINE_DIR=.cline CLINE_DATA_DIR=.cline/data CLINE_PROVIDER_SETTINGS_PATH=.cline/data/settings/providers.json",
		},
		{Path: "cline_mcp_settings.json", MovedBy: "CLINE_MCP_SETTINGS_PATH=cline_mcp_settings.json", Role: config},
		{Path: ".cline/data/{sessions/**,tasks/**,db/session*.db*,db/hub-*.db*}", MovedBy: "CLINE_SESSION_DATA_DIR=.cline/data/sessions", Role: transcript},
	},
	// Its terminal calls its daemon, on a loopback port.
	OwnTokens:       []OwnToken{{Name: "authToken", Form: hex64, In: "locks/hub/**/*.json"}},
	LoginIsForModel: true,
})
