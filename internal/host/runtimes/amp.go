package runtimes

var _ = add(Profile{
	Name: "amp", Title: "Amp",
	Programs: "amp", NPM: "@ampcode/cli", CodePaths: "/node_modules/@ampcode/cli-linux- /node_modules/@ampcode/cli-darwin- /node_modules/@sourcegraph/amp/ /.amp/bin/amp",
	SharedName: true, // with a text editor
	Confirm:    func(c Command) bool { return c.hasFlag("--no-tui --stream-json --dangerously-allow-all") },
	State:      ".config/amp/settings.json .local/share/amp/device-id.json .local/share/amp/secrets.json .local/share/amp/threads .amp/bin/amp",
	Settings: []string{
		"/etc/ampcode/managed-settings.json", "/Library/Application Support/ampcode/managed-settings.json",
		".../.amp/settings.json", ".../.amp/settings.jsonc", "--settings-file", "${AMP_SETTINGS_FILE}",
		"${XDG_CONFIG_HOME:-~/.config}/amp/settings.json", "${XDG_CONFIG_HOME:-~/.config}/amp/settings.jsonc",
	},
	ServersAt: `"amp.mcpServers"`,
	PromptSwitches: []Toggle{
		{Flag: "--dangerously-allow-all"}, {Setting: `"amp.dangerouslyAllowAll"`, Values: "true"},
		// Any rule makes it ask.
		{Setting: `"amp.permissions"`}, {Setting: `"amp.guardedFiles.allowlist"`},
	},
	OffByDefault: "amp.permissions is not set, and tools are allowed by default",

	Files: []File{
		{Path: "share/amp/secrets.json", Role: login, Secrets: "apikey@*"},
		{Path: ".amp/oauth/*", Role: login},
		{Path: "share/amp/threads/**", Role: transcript},
		{Path: "{.config/amp,.amp}/settings.{json,jsonc}", MovedBy: "AMP_SETTINGS_FILE=.config/amp/settings.json", Role: config},
	},
	InstalledCode: ".amp/bin",
	ModelKeyAt:    "apiKey@",
})
