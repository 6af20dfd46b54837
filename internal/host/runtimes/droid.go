package runtimes

var _ = add(Profile{
	Name: "droid", Title: "Droid",
	Programs: "droid", NPM: "droid", CodePaths: "/node_modules/@factory/cli",
	SharedName: true, // with a tool that identifies file formats
	Confirm: func(c Command) bool {
		return c.hasFlag("--skip-permissions-unsafe") || c.startsWith("exec") && c.hasFlag("--auto --input-format")
	},
	State:       ".factory/settings.json .factory/sessions .factory/auth.v2.file",
	Settings:    []string{"/etc/factory/settings.json", "--settings", ".../.factory/settings.json", "${FACTORY_HOME_OVERRIDE:-~}/.factory/settings.json"},
	ServerLists: []string{"${FACTORY_HOME_OVERRIDE:-~}/.factory/mcp.json", ".../.factory/mcp.json"},
	ServersAt:   "mcpServers",
	PromptSwitches: []Toggle{
		{Flag: "--skip-permissions-unsafe"}, {Flag: "--auto", Values: "high"}, {Setting: "sessionDefaultSettings.autonomyLevel", Values: "high"},
	},

	Files: []File{
		{Path: ".factory/{auth.v2.file,auth.v2.keyring,auth.v2.loginkeychain,mcp-oauth.v2.file}", MovedBy: "FACTORY_HOME_OVERRIDE", Role: login, Sealed: true},
		{Path: ".factory/auth.json", Role: login},
		{Path: ".factory/{settings,config,mcp}.json", Role: config},
		{Path: ".factory/history.json", Role: history},
		{Path: ".factory/sessions/**", Role: transcript},
	},
	LoginIsForModel: true,
	ModelKeyAt:      "customModels[ custom_models[",
})
