package runtimes

var _ = add(Profile{
	Name: "kiro-cli", Title: "Kiro CLI",
	// Not kiro-cli-term, which wraps each of a person's shells.
	Programs:       "kiro-cli kiro-cli-chat",
	State:          ".local/share/kiro-cli/data.sqlite3 .kiro/sessions/cli .local/bin/kiro-cli",
	ServerLists:    []string{"./.kiro/settings/mcp.json", "${KIRO_HOME:-~/.kiro}/settings/mcp.json"},
	ServersAt:      "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--trust-all-tools"}},

	Files: []File{
		{Path: "kiro-cli/data.sqlite3*", Role: login},
		{Path: ".kiro/{settings/mcp.json,agents/*.json}", MovedBy: "KIRO_HOME=.kiro", Role: config},
		{Path: ".kiro/sessions/**", Role: transcript},
	},
	RecordTables:    "conversations conversations_v2",
	LoginIsForModel: true,
})
