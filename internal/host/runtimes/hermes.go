package runtimes

var _ = add(Profile{
	Name: "hermes", Title: "Hermes",
	Programs:   "hermes hermes-agent hermes-acp hermes_cli.main",
	SharedName: true, // with a JavaScript engine, a blockchain relayer and more
	Confirm: func(c Command) bool {
		return c.Interpreter == "python" && (c.Name != "hermes" || c.startsWith("chat gateway acp"))
	},
	// The relayer has ~/.hermes too, with a config.toml.
	State:          ".hermes/config.yaml .hermes/state.db .hermes/hermes-agent",
	Settings:       []string{"${HERMES_HOME:-~/.hermes}/config.yaml"},
	ServersAt:      "mcp_servers",
	PromptSwitches: []Toggle{{Flag: "--yolo"}, {Variable: "HERMES_YOLO_MODE", Values: yes}, {Setting: "approvals.mode", Values: "off false"}},

	// Each further setup is in .hermes/profiles/NAME.
	Files: []File{
		{Path: ".hermes/**/state-snapshots/*/{.env,auth.json,config.yaml}", Role: backup, OwnCopy: true},
		{Path: ".hermes/**/{vault.json.enc,bws_cache.enc.json}", Role: login, Sealed: true},
		{Path: ".hermes/{,profiles/*/}{.env,config.yaml}", MovedBy: "HERMES_HOME=.hermes", Role: config},
		{Path: ".hermes/{,profiles/*/}{auth.json,.anthropic_oauth.json,mcp-tokens/*.json}", Role: login},
		{Path: ".hermes/{,profiles/*/}{state.db*,sessions/**}", Role: transcript},
		{Path: ".hermes/{,profiles/*/}{checkpoints,backups}/**", Role: backup, OwnCopy: true},
	},
	InstalledCode:   ".hermes/hermes-agent/tests .hermes/hermes-agent/website",
	LoginIsForModel: true,
})
