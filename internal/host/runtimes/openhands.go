package runtimes

var _ = add(Profile{
	Name: "openhands", Title: "OpenHands",
	Programs:       "openhands openhands-acp openhands.server openhands.agent_server",
	State:          ".openhands/agent_settings.json .openhands/settings.json .openhands/conversations",
	ServerLists:    []string{"${OPENHANDS_PERSISTENCE_DIR:-~/.openhands}/mcp.json"},
	ServersAt:      "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--always-approve --yolo --headless"}},

	Files: []File{
		{Path: ".openhands/{agent_settings,settings,mcp}.json", MovedBy: "OPENHANDS_PERSISTENCE_DIR=.openhands", Role: config},
		{Path: ".openhands/secrets.json", Role: login},
		{Path: ".openhands/cloud/api_key.txt", Role: login, Bare: "OPENHANDS_API_KEY"},
		{Path: ".openhands/projects/*/prompt_history.json", Role: history},
		{Path: ".openhands/conversations/**", MovedBy: "OPENHANDS_CONVERSATIONS_DIR=.openhands/conversations", Role: transcript},
	},
	ModelKeyAt: "llm. agent_settings.llm.",
})
