package runtimes

import "slices"

var _ = add(Profile{
	Name: "opencode", Title: "opencode",
	Programs: "opencode .opencode", NPM: "opencode-ai",
	State: ".config/opencode/opencode.json .config/opencode/opencode.jsonc .local/share/opencode/auth.json .opencode/bin/opencode",
	Settings: []string{
		"${OPENCODE_CONFIG_CONTENT}", ".../opencode.jsonc", ".../opencode.json", "${OPENCODE_CONFIG}",
		"${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc", "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json",
	},
	ServersAt: "mcp",
	PromptSwitches: []Toggle{
		{Flag: "--auto"},
		{Setting: "permission.bash", Values: "allow"}, {Setting: "permission.*", Values: "allow"}, {Setting: "permission", Values: "allow"},
	},
	OffByDefault: "permission is not set, and tools are allowed by default",

	Connect: connectOpencode,

	Files: []File{
		{Path: "opencode/{auth,mcp-auth}.json", Role: login, Secrets: "key access refresh"},
		{Path: "opencode/storage/**", Role: transcript},
		{Path: "opencode/opencode*.db*", Role: transcript},
		{Path: "share/opencode/snapshot/**", Role: backup, OwnCopy: true},
		{Path: "opencode.{json,jsonc}", MovedBy: "OPENCODE_CONFIG=opencode.json OPENCODE_CONFIG_DIR=.config/opencode", Role: config},
	},
	RecordTables:  "session session_message session_input session_context_epoch message part event todo",
	Disposable:    Store{Path: "share/opencode/snapshot/**", Loss: "its snapshots of one project, so it can no longer revert or show the changes that earlier turns made to files"},
	OwnTokens:     []OwnToken{{Name: "token", Form: uuid, In: "opencode/locks/*.lock/meta.json"}},
	InstalledCode: ".opencode/bin .cache/opencode/bin share/opencode/bin",
})

func connectOpencode(g Gateway) Setup {
	add := []string{"opencode", "mcp", "add", GatewayName}
	if g = g.referring("{env:NAME}"); g.URL == "" {
		return Setup{Command: slices.Concat(add, flags("--env", "=", g.Env), []string{"--"}, g.Command)}
	}
	return Setup{Command: slices.Concat(add, []string{"--url", g.URL}, flags("--header", "=", g.Headers))}
}
