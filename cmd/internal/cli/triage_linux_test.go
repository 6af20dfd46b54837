package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"filippo.io/age"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/terminal"
)

// hostile would clear the screen, and end a line of YAML.
const hostile = "x\x1b[2J\"}\nagents: []"

// triage gives each answer once its question has come, and checks the exit code.
func (m *machine) triage(code int, dialogue ...string) string {
	m.t.Helper()
	cmd := m.command("triage")
	screen := m.checkForLeaks(terminal.Converse(m.t, cmd, dialogue...))
	if cmd.ProcessState.ExitCode() != code || strings.Contains(screen, "\x1b[2J") {
		m.t.Fatalf("exit code %d, want %d, and no escape from the machine:\n%q", cmd.ProcessState.ExitCode(), code, screen)
	}
	return screen
}

// serveTools is a gateway for one identity. It counts the calls of its tools.
func (m *machine) serveTools(header string, identity *string, calls *atomic.Int32) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	hostileArgument, _ := json.Marshal(hostile)
	for name, tool := range map[string]struct{ schema, answer string }{
		"github_whoami":      {"", `{"login": "bot"}`},
		"github_delete_repo": {"", `{}`},
		"datadog_broken":     {"", `{"series": [], "error": "invalid key"}`},
		"datadog_query":      {fmt.Sprintf(`, "required": ["hours", %[1]s], "properties": {"hours": {"type": "integer"}, %[1]s: {"type": "string"}}`, hostileArgument), "3 series are up"},
	} {
		about := &mcp.Tool{Name: name, Description: hostile, InputSchema: json.RawMessage(`{"type": "object"` + tool.schema + `}`)}
		about.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: !strings.Contains(name, "delete")}
		server.AddTool(about, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			calls.Add(1)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: tool.answer}}}, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	return m.Serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) != *identity {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}) + "/mcp"
}

// newAgentMachine has an agent with a gateway and service keys, and no inventory.
func newAgentMachine(t *testing.T, calls *atomic.Int32) *machine {
	m := newMachine(t, "")
	m.Must(os.Remove(m.file("default-inventory.yaml")))
	var identity string
	identity = m.plant("/home/agent/.claude.json", `{"mcpServers": {"gateway": {"url": "`+m.serveTools("X-Key", &identity, calls)+`", "headers": {"X-Key": "<OPAQUE>"}}}}`)
	m.plant(dotenv, "ANTHROPIC_API_KEY=<ANTHROPIC>\nDD_API_KEY=<HEX>\nGITHUB_TOKEN=<GH>\n")
	m.plant("/home/agent/"+strings.ReplaceAll(hostile, "/", "")+"/.bash_history", "git clone https://<GH>@github.com/a\ngit clone https://<GH>@github.com/b\n")
	m.Write("/etc/sudoers", "agent ALL=(root) NOPASSWD: /bin/systemctl restart worker\n")
	m.Write("/srv/a*[1].gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xff\xff\xff\xff")
	return m
}

func TestTriageLeadsFromNoInventoryToAGreenVerify(t *testing.T) {
	var calls atomic.Int32
	m := newAgentMachine(t, &calls)
	undo, err := age.GenerateX25519Identity()
	m.Must(err)
	m.has(m.run(2, "triage"), "no terminal")

	screen := m.triage(1, "Declare it under the name [agent]", "bot", "[keep]", "", "[keep]", "kep", "[keep]", "", "[move]", "quit")
	m.has(screen, "There is no inventory yet", "/.env:1", "READABLE BY", "answer keep, move, delete, ignore", "Saved 3 changes", "Next: keysweep triage --process-tree")

	screen = m.triage(1, "Key 1 of 4", "", "[move]", "m", "[delete]", "delete all",
		"The gateway's URL [skip]", "1", "How does it sign in?", "X-Key: "+m.secrets[0], "How does it sign in?", "none",
		"The gateway's URL [skip]", "1", "[X-Key: ${gateway server X-Key}]", "", "Tool to call now", "quit")
	m.has(screen, "one of this machine's keys", "did not accept this identity", "1  datadog_broken()", "2  datadog_query(hours, x\\x1b[2J")
	if strings.Contains(screen, "github_whoami") || calls.Load() != 0 {
		t.Fatalf("%d calls before any was chosen, or a tool of another service:\n%s", calls.Load(), screen)
	}

	screen = m.triage(0,
		"[1]", "", "[1]", "2", "hours (integer)", "soon", "hours (integer)", "5", "(string)", "up: #1", "good answer contains [skip]", "down", "good answer contains", "series are",
		"[1]", "github_delete_repo", "change nothing?", "", "[1]", "", `["login"]`, "",
		"Why does the agent need it?", "yes", "Why does the agent need it?", "restarts its worker", "Why can it stay unread?", "a broken download", "public key", undo.String(), "public key", undo.Recipient().String())
	m.has(screen, "the answer contains an error", "write it as JSON", "does not contain that text", "not one public key", "No point is left open", "Next: keysweep revoke")
	if calls.Load() != 3 {
		t.Errorf("%d calls, want one for each of the 3 tools that were chosen", calls.Load())
	}
	written, _ := os.ReadFile(m.file("default-inventory.yaml"))
	m.has(m.checkForLeaks(string(written)), `arguments: {hours: 5, "x\x1b[2J\"}\nagents: []": "up: #1"}`, `{path: "/srv/a\\*\\[1\\].gz", only: gaps`)

	m.has(m.run(0, "gateway", "tools"), "bot sees 4 tools", "github_delete_repo  no", `hours: integer, x\x1b[2J`)
	m.has(m.run(0, "gateway", "tools", "--format", "json"), `"schema": "keysweep.tools/1"`, `"read_only": true`, `\u001b[2J`)
	plan := m.run(0, "revoke", "--settle", "0s", "--yes")
	m.has(plan, "DD_API_KEY of bot moves behind the gateway, proved by the tool datadog_query (probe datadog_query)")
	if strings.Contains(plan, "different services") {
		t.Errorf("each service has its own probe:\n%s", plan)
	}
	m.silent()
	m.has(m.triage(0), "Saved 0 changes", "Next: keysweep verify")
}

func TestTriageSettlesADraft(t *testing.T) {
	m := newAgentMachine(t, new(atomic.Int32))
	undo, err := age.GenerateX25519Identity()
	m.Must(err)
	m.run(3, "init", "-o", "default-inventory.yaml")
	drafted, _ := os.ReadFile(m.file("default-inventory.yaml"))
	m.Must(os.WriteFile(m.file("default-inventory.yaml"), append(drafted, "# Ours.\n# DECIDE: ask the team\n# that runs it.\n"...), 0o600))
	m.has(m.run(1, "plan"), "still marked DECIDE")

	m.has(m.triage(0, "only from its name", "", "URL", "1", "sign in?", "", "[1]", "github_whoami", `["login"]`, "", "[1]", "github_whoami",
		"Why does the agent need it?", "yes", "Why does the agent need it?", "restarts its worker", "stay unread?", "a broken download", "public key", undo.Recipient().String(), "Ask the team that runs it.", "y"), "No point is left open")
	written, _ := os.ReadFile(m.file("default-inventory.yaml"))
	if m.has(string(written), "# Ours.\n# Settled: ask the team\n# that runs it.\n", "# in /home/agent/"); strings.Contains(string(written), "Note") || strings.Contains(string(written), "# - {") {
		t.Errorf("the draft's notes or proposals are left:\n%s", written)
	}
	m.run(0, "inventory", "check")
	m.has(m.run(0, "plan"), "the tool github_whoami (probe github_whoami) stands for keys that seem to open different services: DD_API_KEY, GITHUB_TOKEN")
}

func TestTriageSettlesWhatTurnsUpLater(t *testing.T) {
	m := newMachine(t, "{name: SLACK_BOT_TOKEN, action: keep, reason: talks, fingerprint: 0123456789abcdef}, {name: OLD_TOKEN, action: keep, reason: r, kind: jwt}, "+
		"{name: CLIENT_SECRET, action: keep, reason: signs in, kind: secret, expires: 2020-01-01}, {name: GITHUB_TOKEN, action: move}")
	m.plant(dotenv, "SLACK_BOT_TOKEN=<SLACK>\nGITHUB_TOKEN=<GH>\nFIXTURE_TOKEN=<HEX>\nCLIENT_SECRET=<OPAQUE>\n")
	clientSecret := m.secrets[len(m.secrets)-1]
	identity := "Bearer " + mint.Opaque(32)
	issuer := m.Serve(func(w http.ResponseWriter, r *http.Request) {
		if _, secret, _ := r.BasicAuth(); secret == clientSecret {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(map[string]string{"access_token": strings.TrimPrefix(identity, "Bearer ")})
		}
	})
	m.order(order{Args: []string{"holder"}, Env: []string{"GITHUB_TOKEN=" + m.secrets[1]}})
	screen := m.triage(1, "who put it here", "keep", "[move]", "i", "no key?", "a fixture", "is expired", "2099-01-01", "is missing", "delete",
		"URL", m.serveTools("Authorization", &identity, new(atomic.Int32)), "sign in?", "oauth", "token URL", issuer, "client id", "bot", "client secret", "${CLIENT_SECRET}", "scopes", "",
		"[1]", "", `["login"]`, "", "Command that restarts it", "~/restart", "Command that restarts it", "sh -c 'restart $bot'", "public key", "skip")
	m.has(screen, `with no "~" or variable`, "Still open: 1 point")
	written, _ := os.ReadFile(m.file("default-inventory.yaml"))
	m.has(m.checkForLeaks(string(written)), `fingerprint: ["0123456789abcdef", "`, "{name: OLD_TOKEN, action: delete, kind: jwt}", `expires: "2099-01-01"`, "reason: a fixture",
		`client_secret: "${CLIENT_SECRET}"`, `restart: [sh, "-c", "restart $bot"]`)
	m.has(m.run(0, "gateway", "check", "--debug"), "keysweep: debug:     $.login: string", "2 probes passed")
}

func TestTriageDeletesAKeyThatMayBeNeededOnlyWhenToldTo(t *testing.T) {
	m := newMachine(t, "")
	m.plant("/home/agent/.bash_history", "git clone https://<GH>@github.com/a\n")
	m.plant("/home/agent/notes.txt", "git push https://<GH>@github.com/b\n")
	m.has(m.triage(1, "ignore? [delete]", "delete all", "ignore? [skip]", "", "public key", "skip"), "a process or a script has it", "Still open: 2 points")
}
