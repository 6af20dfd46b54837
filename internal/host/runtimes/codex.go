package runtimes

import (
	"maps"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/keysweep/keysweep/internal/formats"
)

// Codex is OpenAI's agent.
var Codex = add(Profile{
	Name: "codex", Title: "Codex",
	Programs: "codex codex-x86_64-unknown-linux-musl codex-aarch64-unknown-linux-musl", NPM: "@openai/codex",
	Confirm: func(c Command) bool { return c.Interpreter != "python" }, // a server for comic books
	State:   ".codex/config.toml .codex/auth.json .codex/sessions",
	Settings: []string{
		"/etc/codex/managed_config.toml", ".../.codex/config.toml", "${CODEX_HOME:-~/.codex}/config.toml", "/etc/codex/config.toml",
	},
	ServersAt: "mcp_servers",
	PromptSwitches: []Toggle{
		{Flag: "--dangerously-bypass-approvals-and-sandbox --yolo --full-auto exec"},
		{Flag: "--ask-for-approval -a", Values: "never"},
		{Setting: "approval_policy", Values: "never"},
	},

	Connect: connectCodex,

	Files: []File{
		{Path: ".codex/{auth,.credentials}.json", MovedBy: "CODEX_HOME=.codex", Role: login, Secrets: "agent_identity"},
		{Path: "codex-home/{auth,.credentials}.json", Role: login, Secrets: "agent_identity"},
		{Path: ".codex/secrets/*.age", Role: login, Sealed: true},
		{Path: "shell_snapshots/*", Role: cache, Format: formats.Shell, OwnCopy: true},
		{Path: ".codex/config.toml", Role: config},
		{Path: ".codex/**/*.jsonl", Role: transcript},
		{Path: ".codex/*.sqlite*", Role: transcript},
	},
	RecordTables: "threads thread_items thread_turns thread_realtime_items thread_goals turns facts logs stage1_outputs guardian_review_feedback",
	// Its terminal serves tools to its daemon, on a loopback port.
	OwnTokens:       []OwnToken{{Name: "Authorization", Form: uuid}},
	InstalledCode:   ".codex/packages",
	LoginIsForModel: true,
})

// connectCodex has no way for a variable within other text. Codex expands nothing, and has settings that name a variable.
func connectCodex(g Gateway) Setup {
	entry, plain, named := g.entry(), map[string]string{}, map[string]string{}
	for name, value := range g.Headers {
		switch variable := Reference.FindStringSubmatch(value); {
		case variable == nil:
			plain[name] = value
		case value == variable[0]:
			named[name] = variable[1]
		case value == "Bearer "+variable[0] && strings.EqualFold(name, "Authorization"):
			entry["bearer_token_env_var"] = variable[1]
		default:
			return Setup{}
		}
	}
	env := maps.Clone(g.Env)
	maps.DeleteFunc(env, func(name, value string) bool { return value == "${"+name+"}" })
	if g.SSE || len(Gateway{Env: env}.Variables()) > 0 {
		return Setup{}
	}
	delete(entry, "headers")
	maps.Copy(entry, object{"http_headers": plain, "env_http_headers": named, "env": env, "env_vars": Gateway{Env: g.Env}.Variables()})
	var lines strings.Builder
	_ = toml.NewEncoder(&lines).SetTablesInline(true).Encode(filled(entry)) // it has only text
	return Setup{File: "~/.codex/config.toml", Lines: "[mcp_servers." + GatewayName + "]\n" + strings.TrimSpace(lines.String())}
}
