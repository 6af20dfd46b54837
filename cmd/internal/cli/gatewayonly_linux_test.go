package cli

import (
	"os"
	"sync/atomic"
	"testing"

	"filippo.io/age"
)

// No key moves here, so only the agent's own entry makes triage ask for the gateway.
func TestTriageAsksOnlyAboutTheDirectServersThatWouldStay(t *testing.T) {
	m := newMachine(t, "")
	m.Must(os.Remove(m.file("default-inventory.yaml")))
	undo, err := age.GenerateX25519Identity()
	m.Must(err)
	var identity string
	identity = m.plant("/home/agent/.claude.json", `{"mcpServers": {"gateway": {"url": "`+m.serveTools("X-Key", &identity, new(atomic.Int32))+`", "headers": {"X-Key": "<OPAQUE>"}}}}`)
	m.plant("/home/agent/.gemini/settings.json", `{"mcpServers": {"docs": {"command": "docs-mcp"}, "github": {"command": "github-mcp", "env": {"GITHUB_TOKEN": "<GH>"}}}}`)

	dialogue := []string{"under the name", "", "[keep]", "", "[move]", "delete", "The gateway's URL", "1", "sign in?", ""}
	if os.Getuid() == 0 { // the agent has the test's account
		dialogue = append(dialogue, "Why does the agent need it?", "runs as root")
	}
	dialogue = append(dialogue, "Why does the agent need it?", "reads public pages", "public key", undo.Recipient().String())
	m.has(m.triage(0, dialogue...), "MCP server docs (docs-mcp)", "No point is left open")
	m.has(m.run(0, "revoke", "--settle", "0s", "--yes"), "the direct MCP server github")
	m.silent()
}
