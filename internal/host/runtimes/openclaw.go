package runtimes

import "github.com/keysweep/keysweep/internal/formats"

// OpenClaw calls its own daemon a "gateway". That is no MCP gateway.
var OpenClaw = add(Profile{
	Name: "openclaw", Title: "OpenClaw",
	Programs: "openclaw openclaw-gateway openclaw-gatewa openclaw.mjs", NPM: "openclaw", CodePaths: "/openclaw/dist/",
	State: ".openclaw/openclaw.json .openclaw/agents .openclaw/state",
	Settings: []string{
		"${OPENCLAW_CONFIG_PATH}", "${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json", "${OPENCLAW_STATE_DIR:-~/.openclaw}/exec-approvals.json",
	},
	ServersAt: "mcp.servers",
	PromptGuards: []Toggle{
		{Setting: "tools.exec.security", Values: "deny allowlist"},
		{Setting: "defaults.security", Values: "deny allowlist"},
		{Setting: "defaults.ask", Values: "on-miss always"},
	},
	PromptSwitches: []Toggle{{Setting: "tools.exec.ask", Values: "off"}},
	OffByDefault:   "tools.exec.ask is not set, and is off by default",

	Connect: connectOpenClaw,

	Files: []File{
		{Path: ".openclaw/openclaw.json", MovedBy: "OPENCLAW_HOME OPENCLAW_STATE_DIR=.openclaw OPENCLAW_CONFIG_PATH=.openclaw/openclaw.json", Role: config},
		{Path: ".openclaw/openclaw.json.{bak*,last-good,pre-update,clobbered.*,rejected.*,*.tmp}", Role: backup, Format: formats.JSON, OwnCopy: true},
		{Path: ".openclaw/cache/shell-snapshots/*", Role: cache, Format: formats.Shell, OwnCopy: true},
		// It reads a database that is in use from a copy.
		{Path: "openclaw/openclaw-sqlite-readonly-*/**", Role: backup, OwnCopy: true},
		{Path: ".openclaw/secrets.json", Role: login, Secrets: "*"},
		{Path: ".openclaw/credentials/**", Role: login},
		{Path: ".openclaw/**/{auth.json,auth-profiles.json,openclaw*.sqlite*}", Role: login, Secrets: "access refresh profiles/*/key"},
	},
	// Not its archives of transcripts, which it checks against their digests.
	RecordTables: "transcript_events session_transcript_fts* session_nodes trajectory_* memory_index_* acp_*_events diagnostic_events task_runs subagent_runs cron_run_receipts meeting_transcript_*",
	Folder:       ".openclaw",
	Needs: []Need{
		{Field: "gateway.auth.token", Reason: "protects its own port"},
		{Field: "gateway.auth.password", Reason: "protects its own port"},
		{Field: "device_identities.private_key_pem", Reason: "identifies it to its own daemon"},
	},
	InstalledCode: ".openclaw/cache/control-ui-assets",
})

func connectOpenClaw(g Gateway) Setup {
	entry := g.entry()
	if g.URL != "" {
		entry["transport"] = g.transport("streamable-http")
	}
	return Setup{Command: []string{"openclaw", "mcp", "set", GatewayName, asJSON(entry, "")}}
}
