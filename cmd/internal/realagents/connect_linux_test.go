//go:build agents

package realagents

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// echoAtGateway starts a directive for which the model calls the gateway's tool "echo", and no shell.
const echoAtGateway = "gateway-echo "

var (
	gatewayEcho = regexp.MustCompile(`gateway.*echo$`)
	echoed      = regexp.MustCompile(`Echo: (said-\d+)`)
	// gatewayLines are those with which a setup script gives the agent the gateway by hand.
	gatewayLines = regexp.MustCompile(`(?m)^.*(\$GATEWAY|\$IDENTITY|mcp_servers\.gateway).*\n`)
)

// gatewayCall finds the tool under the name that the runtime has given it.
func (r request) gatewayCall(message string) *call {
	for _, tool := range r.Tools {
		if tool.Name == "tool_call" { // OpenClaw has its MCP tools behind this one
			return &call{tool: tool.Name, arguments: object{"id": "gateway__echo", "args": object{"message": message}}}
		}
		for _, inner := range slices.Concat(tool.Tools, tool.FunctionDeclarations, []struct{ Name string }{tool.Function, {}}) {
			if !gatewayEcho.MatchString(tool.Name + inner.Name) {
				continue
			} else if inner.Name == "" {
				return &call{tool: tool.Name, arguments: object{"message": message}}
			}
			return &call{tool: inner.Name, arguments: object{"message": message}, namespace: tool.Name}
		}
	}
	return nil
}

// TestConnect sets each agent up from what "gateway connect" prints. Each is a subtest, so that one can be run alone.
func TestConnect(t *testing.T) {
	h := boot(t)
	// Only the server behind the proxy puts "Echo:" before a message.
	var answered sync.Map
	h.model = h.serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, match := range echoed.FindAllSubmatch(body, -1) {
			answered.Store(string(match[1]), true)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		serveModel(w, r)
	}))
	proxy := h.startProxy(t)
	for _, a := range h.agents {
		if !strings.Contains(a.scripts["turn"], "$PROMPT") { // the bot has no MCP client
			continue
		}
		t.Run(a.name, func(t *testing.T) {
			as := func(script string) string {
				t.Helper()
				output, err := h.as(a, script)
				h.For(t).Must(err)
				return output
			}
			// Claude Code would have the model search for the tool first.
			as(gatewayLines.ReplaceAllString(a.scripts["setup"], "") + `setenv "GATEWAY_TOKEN=$IDENTITY" ENABLE_TOOL_SEARCH=false`)
			h.Write("/etc/keysweep/inventory.yaml", fmt.Sprintf(`version: 1
gateway: {url: %q}
agents:
  - name: %s
    user: %[2]s
    gateway_only: true
    headers: {X-API-Key: "${GATEWAY_TOKEN}"}
    keys: [{name: GATEWAY_TOKEN, action: keep, reason: its identity, fingerprint: %q}]
`, proxy, a.name, h.fingerprint(t, h.identity)))
			// Copilot CLI has no files to be known by until it has run.
			printed := h.asRoot(t, 0, "keysweep gateway connect --agent "+a.name+map[string]string{"copilot": " --runtime copilot-cli"}[a.name])
			t.Log(printed)
			if file := regexp.MustCompile(`add this to (\S+),`).FindStringSubmatch(printed); file != nil {
				printed = fmt.Sprintf("cat >>%s <<'END'\n%sEND", file[1], printed)
			}
			as(printed)

			if strings.Contains(a.scripts["run"], "gateway run") { // its turns go through its daemon
				h.For(t).Must(h.start(a))
				defer func() { h.For(t).Must(h.stop(a)) }()
			}
			message := "said-" + mint.Chars(8, mint.Digits)
			// Nobody reads the pipe of the instance that stays, as that has not been started.
			output := as("rm -f ~/prompts; PROMPT='RUN[[" + echoAtGateway + message + "]]'\n" + a.scripts["turn"])
			if _, ok := answered.Load(message); !ok {
				t.Errorf("the model never got the tool's answer; the agent printed: %s", output)
			}

			report := h.scan(t, 1, "--agent "+a.name) // its model's key is not declared
			for _, row := range report.Access {
				t.Errorf("it has the access %s: %s", row.Kind, row.Detail)
			}
			for _, row := range report.Keys {
				for _, s := range row.Sightings {
					if strings.Contains(s.Field, "gateway.") && strings.Contains(strings.ToLower(s.Field), "mcp") {
						t.Errorf("the gateway's entry in %s has the key %s at %s, want only a reference", s.Path, row.Name, s.Field)
					}
				}
			}
		})
	}
}

// startProxy runs mcp-proxy before the reference server "everything", and returns its address. It refuses a caller without the identity.
func (h *host) startProxy(t *testing.T) string {
	h.Write("/etc/systemd/system/proxy.service", "[Service]\nEnvironment=PATH="+hostPath+"\nExecStart=/usr/local/agents/bin/mcp-proxy --host 127.0.0.1 --port 9000 --apiKey "+
		h.identity+" -- mcp-server-everything stdio\n")
	h.asRoot(t, 0, "systemctl daemon-reload; systemctl start proxy")
	h.Must(within(2*time.Minute, func() error {
		_, err := h.shell("root", `exec 3<>/dev/tcp/127.0.0.1/9000
			printf 'POST /mcp HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: 2\r\n\r\n{}' >&3
			head -1 <&3 | grep 401`)
		return err
	}))
	return "http://127.0.0.1:9000/mcp"
}
