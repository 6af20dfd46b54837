package runtimes

var _ = add(Profile{
	Name: "aider", Title: "Aider",
	Programs: "aider aider.main",
	State:    ".aider.conf.yml .aider/oauth-keys.env .aider/installs.json .local/bin/aider",
	Settings: []string{"--config", ".../.aider.conf.yml", "~/.aider.conf.yml"},
	PromptSwitches: []Toggle{
		{Flag: "--yes-always --yes"}, {Variable: "AIDER_YES_ALWAYS", Values: yes}, {Setting: "yes-always", Values: yes},
	},

	Files: []File{
		{Path: ".aider.conf.yml", Role: config},
		{Path: ".aider/oauth-keys.env", Role: login},
		{Path: ".aider.{chat.history.md,llm.history}", Role: transcript},
	},
	Upward: ".aider.conf.yml",
})
