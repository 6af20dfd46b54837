package agents

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestWhichServersCount(t *testing.T) {
	state := `{` + mcpJSON("user", "same=weak", "off") + `, "projects": {
		"` + project + `": {` + mcpJSON("same=strong") + `, "disabledMcpServers": ["off"], "disabledMcpjsonServers": ["declined"]},
		"/other": {` + mcpJSON("other") + `}}}`
	claude := files{".claude.json": state, "project/.mcp.json": mcpFile("shared", "declined"), "project/a.json": mcpFile("file")}
	for _, c := range []struct {
		line  string
		files files
		want  string
	}{
		{"claude", claude, "same=strong, shared=x, user=x"},
		{"", claude, "off=x, other=x, same=strong, same=weak, user=x"},
		{"claude --mcp-config a.json " + mcpFile("inline") + " --strict-mcp-config", claude, "file=x, inline=x"},
		{"claude", files{".claude.json": state, "/etc/claude-code/managed-mcp.json": mcpFile()}, ""},
		{"CLAUDE_CONFIG_DIR=/data claude", files{".claude.json": state, "/data/.claude.json": mcpFile("moved")}, "moved=x"},
		{"codex -c mcp_servers.a.enabled=false -c mcp_servers.b.enabled=true -c mcp_servers.c.url=https://c/", files{
			".codex/config.toml": "[mcp_servers]\na = {command = 'x'}\nb = {command = 'x', enabled = false}\n",
		}, "b=x, c=https://c/"},
		{"node gemini", files{
			".gemini/settings.json":              `{"mcp": {"allowed": ["a", "b"]}, ` + mcpJSON("a", "b", "c") + `}`,
			".gemini/mcp-server-enablement.json": `{"b": {"enabled": false}}`,
		}, "a=x"},
		{"copilot --additional-mcp-config @a.json --disable-mcp-server b", files{"project/a.json": mcpFile("a", "b")}, "a=x"},
		{"GATEWAY=https://gw:8443 claude", files{"project/.mcp.json": `{"mcpServers": {"a": {"url": "${GATEWAY}/mcp"}}}`}, "a=https://gw:8443/mcp"},
		{"claude", files{"project/.mcp.json": mcpFile("a=npx -y pkg --key hunter2")}, "a=npx pkg"},
	} {
		if got := serversOf(only(t, c.line, c.files)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestServersSeenAsChildren(t *testing.T) {
	m := newMachine(t, files{".claude.json": mcpFile("listed=npx -y @a/listed-mcp@1.0")})
	m.start(10, 1, "claude")
	m.start(11, 10, "npm").Argv = []string{"npm exec @a/listed-mcp@1.0", ""}
	m.start(12, 11, "node /x/.bin/listed-mcp")
	m.start(13, 10, "node /x/.bin/mcp-remote https://far/mcp")
	m.start(14, 10, "bash -c mcp-inspector")
	m.start(15, 10, "rg mcp")
	a := m.expect("agent claude-code [10]")[0]
	if serversOf(a) != "listed=npx @a/listed-mcp@1.0, mcp-remote=node /x/.bin/mcp-remote https://far/mcp" || a.Servers[1].PID != 13 {
		t.Errorf("got %+v", a.Servers)
	}
}

func TestDescribe(t *testing.T) {
	for line, want := range map[string]string{
		"/opt/bin/server|hunter2":                                         "server",
		"/opt/bin/server --key a/hunter2":                                 "server",
		"npx|-y|@modelcontextprotocol/server-github|hunter2":              "npx @modelcontextprotocol/server-github",
		"npx|--token|hunter2|pkg":                                         "npx pkg",
		"uvx|--from|x|mcp-server-git==1.2":                                "uvx mcp-server-git==1.2",
		"uvx|git+https://u:hunter2@host/repo":                             "uvx git+https://host/repo",
		"docker|run|-i|--rm|-e|K=hunter2|--env=J=hunter2|ghcr.io/a/b:1|x": "docker ghcr.io/a/b:1",
		"python3|-m|server|hunter2":                                       "python3 server",
		"node|-e|hunter2":                                                 "node",
		"env|K=hunter2|server":                                            "server",
		"K=a/hunter2":                                                     "K",
		"bash|-c|cd /x && K='a hunter2' exec npx pkg":                     "npx pkg",
		"npx|mcp-remote@latest|https://a/sse?k=hunter2|--header|hunter2":  "npx mcp-remote@latest https://a/sse",
		"other|mcp-remote|https://gateway/mcp":                            "other",
	} {
		if got := describe(strings.Split(line, "|"), nil); strings.TrimSpace(got.Command+" "+got.URL) != want {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}

func TestNoSecretInTheResult(t *testing.T) {
	m := newMachine(t, nil)
	keys := m.Plant(home+"/.claude.json", `{"mcpServers": {
		"<GH>": {"command": "<OPAQUE>", "env": {"K": "<GH>"}},
		"a": {"url": "https://u:<OPAQUE>@<HEX>.example/<SLACK>/<ANTHROPIC>/<JWT>/<UUID>?k=<SHORT>", "headers": {"K": "<SHORT>"}},
		"b": {"command": "npx", "args": ["<ANTHROPIC>", "<SHORT>"]}}}`)
	inPath := mint.GitHub()
	m.Write("/data/"+inPath+"/.claude/settings.json", `{"permissions": {"defaultMode": "bypassPermissions"}`)
	m.start(10, 1, "claude").Cwd = "/data/" + inPath
	agents, gaps := m.find()
	text := fmt.Sprintf("%+v %+v", agents, gaps)
	for _, key := range append(keys, inPath) {
		if len(agents[0].Servers) != 3 || len(gaps) != 1 || fixture.Leaked(text, key) {
			t.Fatalf("got %s", text)
		}
	}
}
