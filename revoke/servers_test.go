package revoke

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/inventory"
)

const (
	claudeConfig = "/home/agent/.claude.json"
	onlyGateway  = "gateway: {url: \"https://gw.example/mcp\"}\nagents:\n- {name: bot, user: agent, gateway_only: true, keys: [" + deleteKey + "]"
	githubServer = `"github": {"command": "github-mcp", "env": {"GITHUB_TOKEN": "<KEY>"}}`
	byReference  = `"github": {"command": "github-mcp", "env": {"TOKEN": "${GITHUB_TOKEN}"}}`
)

// newServerBench gives the agent the account that runs the test, so that it owns its files. more goes on from its fields.
func newServerBench(t *testing.T, more string, files map[string]string) *bench {
	b := newBench(t, deleteKey, files)
	b.Write("/etc/passwd", "agent:x:"+strconv.Itoa(os.Getuid())+":70001::/home/agent:/bin/sh\nother:x:70002:70002::/home/other:/bin/sh\n")
	b.declare(onlyGateway + more + "}")
	return b
}

func (b *bench) directServers() (open []string) {
	seen, err := b.takeSweep(b.t.Context(), false, nil, nil)
	b.Must(err)
	for _, row := range slices.DeleteFunc(seen.Report.Access, func(a inventory.Access) bool { return a.Accepted || a.Server == "" }) {
		open = append(open, row.Server)
	}
	return open
}

func TestAServerGoesWithItsKeyAndComesBack(t *testing.T) {
	for name, c := range map[string]struct{ file, before, after string }{
		"JSON": {
			claudeConfig,
			`{"mcpServers": {"gateway": {"url": "https://gw.example/mcp"}, ` + githubServer + `}, "n": 1}`,
			`{"mcpServers": {"gateway": {"url": "https://gw.example/mcp"}}, "n": 1}`,
		},
		"a project's block, and a key among the arguments": {
			claudeConfig,
			`{"projects": {"/srv/a.b": {"mcpServers": {"gh": {"command": "gh-mcp", "args": ["--token", "<KEY>"]}}}}}`,
			`{"projects": {"/srv/a.b": {"mcpServers": {}}}}`,
		},
		"a project's block that refers to the key": {
			claudeConfig,
			`{"projects": {"/srv/a": {"mcpServers": {` + byReference + `}}}}`,
			`{"projects": {"/srv/a": {"mcpServers": {}}}}`,
		},
		"JSON5 with a BOM and CRLF": {
			"/home/agent/.openclaw/openclaw.json",
			"\ufeff{mcp: {servers: {\r\n  // ours\r\n  gh: {\r\n    url: 'https://gh.example', headers: {Authorization: 'Bearer <KEY>'},\r\n  },\r\n}}}\r\n",
			"\ufeff{mcp: {servers: {\r\n  // ours\r\n}}}\r\n",
		},
		"TOML tables apart": {
			"/home/agent/.codex/config.toml",
			"model = \"m\"\n\n[mcp_servers.gh]\ncommand = \"gh-mcp\" # ours\n\n[tui]\na = 1\n\n[mcp_servers.gh.env]\nGITHUB_TOKEN = \"<KEY>\"\n",
			"model = \"m\"\n\n[tui]\na = 1\n",
		},
		"TOML with dotted keys and an inline table": {
			"/home/agent/.codex/config.toml",
			"[mcp_servers]\ngh.command = \"gh-mcp\"\ngateway.url = \"https://gw.example/mcp\"\ngh.env = {GITHUB_TOKEN = \"<KEY>\"}\n",
			"[mcp_servers]\ngateway.url = \"https://gw.example/mcp\"\n",
		},
		"a YAML mapping": {
			"/home/agent/.config/goose/config.yaml",
			"extensions:\n  gh:\n    cmd: gh-mcp\n    envs:\n      GITHUB_TOKEN: <KEY>\n    description:\n  # built in\n  developer: {type: builtin}\n",
			"extensions:\n  # built in\n  developer: {type: builtin}\n",
		},
		"two items of a YAML list": {
			"/home/agent/.continue/config.yaml",
			"mcpServers:\n- name: a\n  command: a\n  env: {GITHUB_TOKEN: <KEY>}\n- name: gateway\n  url: https://gw.example/mcp\n- name: b\n  command: b\n  env: {GITHUB_TOKEN: <KEY>}\n",
			"mcpServers:\n- name: gateway\n  url: https://gw.example/mcp\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newServerBench(t, "", map[string]string{c.file: c.before, dotenv: "GITHUB_TOKEN=<KEY>\nA=1\n"})
			outcome := b.apply(b.planned(Request{}, "edit "+c.file, "edit "+dotenv), Done, "")
			if b.is(c.file, c.after); len(b.directServers()) > 0 {
				t.Errorf("the servers %q are still findings", b.directServers())
			}
			b.undo(outcome.Run, Undone)
			b.is(c.file, c.before)
		})
	}
}

func TestAServerThatRefersToItsKeyGoesFirstAndReturnsToARewrittenFile(t *testing.T) {
	const config = "/home/agent/.gemini/settings.json"
	b := newServerBench(t, "", map[string]string{
		config: `{"mcpServers": {"docs": {"url": "https://docs.example"}, ` + byReference + `}}`, "/home/agent/.env": "GITHUB_TOKEN=<KEY>\nA=1\n",
	})
	outcome := b.apply(b.planned(Request{}, "edit "+config, "edit /home/agent/.env"), Done, "")
	if b.is(config, `{"mcpServers": {"docs": {"url": "https://docs.example"}}}`); !slices.Equal(b.directServers(), []string{"docs"}) {
		t.Errorf("the findings are %q, want only the server that had no key", b.directServers())
	}
	b.write(config, `{"n": 2, "mcpServers": {"docs": {"url": "https://docs.example"}}}`)
	b.undo(outcome.Run, Undone)
	b.is(config, `{"n": 2, "mcpServers": {"docs": {"url": "https://docs.example"},`+byReference+`}}`)
}

func TestServersThatStay(t *testing.T) {
	for name, c := range map[string]struct {
		more, servers, byHand string
		files                 map[string]string
	}{
		"accepted":           {more: ", accept: [{kind: direct-server, server: github, reason: r}]", servers: githubServer},
		"the gateway's own":  {servers: `"github": {"url": "https://gw.example/mcp", "env": {"GITHUB_TOKEN": "<KEY>"}}`},
		"with another key":   {servers: `"github": {"command": "x", "env": {"GITHUB_TOKEN": "<KEY>", "SLACK": "<KEPT>"}}`, byHand: "a key that this plan leaves"},
		"read by two agents": {more: "}\n- {name: second, user: agent", servers: githubServer, byHand: "second reads the file too"},
		"with a name that starts another's": {
			servers: `"github": {"command": "x"}, "github.b": {"disabled": true, "command": "y", "env": {"GITHUB_TOKEN": "<KEY>"}}`, byHand: "told apart",
		},
		"in two configs": {
			servers: githubServer, byHand: "under its name",
			files: map[string]string{"/etc/gemini-cli/system-defaults.json": `{"mcpServers": {"github": {"command": "other"}}}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			const config = "/home/agent/.gemini/settings.json"
			b := newServerBench(t, c.more, c.files)
			b.write(config, `{"mcpServers": {`+c.servers+`}}`)
			steps, status := []string{"edit " + config}, Done
			if c.byHand != "" {
				steps, status = append(steps, "manual "+config), Incomplete
			}
			plan := b.planned(Request{}, steps...)
			if notes := strings.Join(plan.Steps[len(steps)-1].Notes, " "); !strings.Contains(notes, c.byHand) {
				t.Errorf("the step says %q, want %q", notes, c.byHand)
			}
			b.apply(plan, status, "")
			b.is(config, `{"mcpServers": {`+strings.NewReplacer(`"GITHUB_TOKEN": "<KEY>", `, "", `"GITHUB_TOKEN": "<KEY>"`, "").Replace(c.servers)+`}}`)
		})
	}
}

func TestAServerInAnotherAgentsFileStays(t *testing.T) {
	const others, text = "/home/other/.claude.json", `{"mcpServers": {` + byReference + `}}`
	b := newServerBench(t, "}\n- {name: other, user: other", map[string]string{others: text, dotenv: "GITHUB_TOKEN=<KEY>\nA=1\n"})
	b.Link(claudeConfig, others)
	b.apply(b.planned(Request{}, "edit "+dotenv, "manual "+others), Incomplete, "by hand")
	b.is(others, text)
}

func TestAPlanBindsItsServers(t *testing.T) {
	const before = `{"mcpServers": {` + githubServer + `}}`
	b := newServerBench(t, "", map[string]string{claudeConfig: before})
	plan := b.planned(Request{}, "edit "+claudeConfig)
	b.declare(onlyGateway + ", accept: [{kind: direct-server, reason: r}]}")
	b.apply(plan, Refused, "no longer one to take out")
	b.is(claudeConfig, before)

	plan = b.planned(Request{}, "edit "+claudeConfig)
	b.declare(onlyGateway + "}")
	b.apply(plan, Done, "")
	b.is(claudeConfig, `{"mcpServers": {"github": {"command": "github-mcp", "env": {}}}}`)
}
