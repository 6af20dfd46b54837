package runtimes

var _ = add(Profile{
	Name: "continue", Title: "Continue",
	Programs: "cn", NPM: "@continuedev/cli",
	Confirm:  func(c Command) bool { return c.Interpreter == "node" },
	State:    ".continue/config.yaml .continue/config.json .continue/sessions",
	Settings: []string{"--config", "${CONTINUE_GLOBAL_DIR:-~/.continue}/config.yaml"}, ServersAt: "mcpServers",
	PromptSwitches: []Toggle{{Flag: "--auto"}},

	Connect: connectContinue,

	Files: []File{
		{Path: ".continue/{config.*,.env}", MovedBy: "CONTINUE_GLOBAL_DIR=.continue", Role: config},
		{Path: ".continue/sessions/**", Role: transcript},
	},
})

func connectContinue(g Gateway) Setup {
	g = g.referring("${{ secrets.NAME }}")
	entry := g.entry()
	if entry["name"] = GatewayName; g.URL != "" {
		entry["type"], entry["requestOptions"] = g.transport("streamable-http"), filled(object{"headers": g.Headers})
		delete(entry, "headers")
	}
	return Setup{File: "~/.continue/config.yaml", Lines: asYAML(object{"mcpServers": []object{entry}})}
}
