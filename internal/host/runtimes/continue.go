package runtimes

var _ = add(Profile{
	Name: "continue", Title: "Continue",
	Programs: "cn", NPM: "@continuedev/cli",
	Confirm:  func(c Command) bool { return c.Interpreter == "node" },
	State:    ".continue/config.yaml .continue/config.json .continue/sessions",
	Settings: []string{"--config", "${CONTINUE_GLOBAL_DIR:-~/.continue}/config.yaml"}, ServersAt: "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--auto"}},

	Files: []File{
		{Path: ".continue/{config.*,.env}", MovedBy: "CONTINUE_GLOBAL_DIR=.continue", Role: config},
		{Path: ".continue/sessions/**", Role: transcript},
	},
})
