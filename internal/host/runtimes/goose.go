package runtimes

var _ = add(Profile{
	Name: "goose", Title: "goose",
	Programs: "goose goosed",
	Confirm: func(c Command) bool { // a tool for database migrations has the name too
		return c.Name == "goosed" || len(c.Args) == 0 || c.startsWith("session s run acp serve web")
	},
	State:          ".config/goose/config.yaml .config/goose/secrets.yaml .local/share/goose/sessions",
	Settings:       []string{"${GOOSE_PATH_ROOT}/config/config.yaml", "${XDG_CONFIG_HOME:-~/.config}/goose/config.yaml"},
	ServersAt:      "extensions",
	PromptSwitches: []Toggle{{Variable: "GOOSE_MODE", Values: "auto"}, {Setting: "GOOSE_MODE", Values: "auto"}},
	OffByDefault:   "GOOSE_MODE is not set, and is auto by default",

	Connect: connectGoose,

	Files: []File{
		{Path: "goose/secrets.yaml", Role: login, Secrets: "*"},
		{Path: "goose/config/secrets.yaml", MovedBy: "GOOSE_PATH_ROOT=goose", Role: login, Secrets: "*"},
	},
})

// connectGoose lists the variables under env_keys, as goose fills in no others.
func connectGoose(g Gateway) Setup {
	if g.URL == "" || g.SSE {
		return Setup{}
	}
	entry := filled(object{"enabled": true, "name": GatewayName, "type": "streamable_http", "uri": g.URL, "headers": g.Headers, "env_keys": g.Variables()})
	return Setup{File: "~/.config/goose/config.yaml", Lines: asYAML(object{"extensions": object{GatewayName: entry}})}
}
