package runtimes

var _ = add(Profile{
	Name: "pi", Title: "pi",
	Programs: "pi pi-rpc", NPM: "@earendil-works/pi-coding-agent", CodePaths: "/node_modules/@mariozechner/pi-coding-agent/",
	SharedName: true, // with programs that compute the number
	// It overwrites its command line with its name.
	Confirm:      func(c Command) bool { return c.Interpreter == "node" && len(c.Args) == 0 },
	State:        ".pi/agent/auth.json .pi/agent/settings.json .pi/agent/sessions",
	Settings:     []string{"./.pi/mcp.json", "${PI_CODING_AGENT_DIR:-~/.pi/agent}/mcp.json"},
	ServersAt:    "mcpServers",
	OffByDefault: "it has no prompts, unless an extension adds them",

	Files: []File{
		{Path: ".pi/agent/{auth,mcp-auth}.json", MovedBy: "PI_CODING_AGENT_DIR=.pi/agent", Role: login, Secrets: "key access refresh"},
		{Path: ".pi/{agent/models,agent/mcp,mcp}.json", Role: config},
		{Path: ".pi/agent/sessions/**", MovedBy: "PI_CODING_AGENT_SESSION_DIR=.pi/agent/sessions", Role: transcript},
	},
	LoginIsForModel: true,
	ModelKeyAt:      "providers.",
})
