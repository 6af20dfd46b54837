//go:build agents

package realagents

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/testkit/terminal"
)

// TestTheShortPath takes the steps of that section of docs/migrate.md, with its answers.
func TestTheShortPath(t *testing.T) {
	h := boot(t)
	h.keepOnly("codex")
	h.gateway = h.serve(t, h.newGatewayTo("datadog", "github", "notion", "postgres")) + "/mcp"
	h.each(t, h.setUp, h.giveServiceKeys, h.start, h.turn("grep -e DD_API -e DATABASE_URL ~/.bashrc"))
	codex := h.agents[0]
	serviceKeys := []string{codex.keys["DATADOG"], codex.keys["GITHUB"], codex.keys["NOTION"], codex.keys["POSTGRES"]}
	if before := h.copiesOf(t, serviceKeys); len(before) != len(serviceKeys) {
		t.Fatalf("the search finds only %d of the %d keys before they are removed", len(before), len(serviceKeys))
	}
	undo, err := age.GenerateX25519Identity()
	h.Must(err)

	const enter = ""
	dialogue := []string{"name [codex]", enter, "[keep]", enter, "[keep]", enter, "[move]", "rest", "The gateway's URL", "1", "[X-API-Key: ", enter}
	for range serviceKeys {
		dialogue = append(dialogue, "the key [1]", enter, `["account"]`, enter)
	}
	h.converse(t, "triage", append(dialogue, "public key", undo.Recipient().String())...)
	plan := h.converse(t, "revoke", "Carry out this plan?", "y")
	h.isGreen(t)

	for key, tool := range map[string]string{"DD_API_KEY": "datadog", "GITHUB_PERSONAL_ACCESS_TOKEN": "github", "notion server token": "notion", "DATABASE_URL": "postgres"} {
		if want := key + " of codex moves behind the gateway, proved by the tool " + tool + "_whoami"; !strings.Contains(plan, want) {
			t.Errorf("no %q in:\n%s", want, plan)
		}
	}
	for _, places := range h.copiesOf(t, serviceKeys) {
		t.Errorf("a key is left in %q", places)
	}
	h.each(t, h.awaitReady, h.turn("true"))
	h.isGreen(t)
}

func (h *host) keepOnly(name string) {
	h.agents = slices.DeleteFunc(h.agents, func(a *agent) bool {
		if a.name != name {
			h.Must(os.Remove(h.Path("/etc/systemd/system/" + a.name + ".service")))
		}
		return a.name != name
	})
}

// newGatewayTo has a tool that reads and one that writes for each service.
func (h *host) newGatewayTo(services ...string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "gateway", Version: "1"}, nil)
	for _, service := range services {
		for name, readOnly := range map[string]bool{"_whoami": true, "_delete": false} {
			mcp.AddTool(server, &mcp.Tool{Name: service + name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}},
				func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
					return nil, map[string]string{"account": service}, nil
				})
		}
	}
	return h.guarded(server)
}

// converse runs a command of keysweep's as root on a terminal. It must end with 0.
func (h *host) converse(t *testing.T, command string, dialogue ...string) string {
	t.Helper()
	cmd := exec.Command("nsenter", "--target", h.init, "--all", "/usr/bin/env", "--ignore-environment", "--chdir", "/root", "HOME=/root", "PATH="+hostPath, "NO_COLOR=1", "keysweep", command)
	screen := terminal.Converse(t, cmd, dialogue...)
	if t.Log(screen); !cmd.ProcessState.Success() {
		t.Fatalf("keysweep %s: %v", command, cmd.ProcessState)
	}
	return screen
}
