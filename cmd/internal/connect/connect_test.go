package connect

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var gateway = declared.Gateway{URL: "https://gw.example/mcp"}

func withHeader(name, value string) declared.Agent {
	return declared.Agent{Name: "bot", Identity: declared.Identity{Headers: map[string]string{name: value}}}
}

func TestEachRuntimeGetsItsOwnForm(t *testing.T) {
	bearer, stdio := withHeader("Authorization", "Bearer ${TOKEN}"), declared.Gateway{Command: declared.Command{Words: []string{"./gw", "serve"}, Dir: "/etc/k"}}
	withEnv := declared.Agent{Identity: declared.Identity{Env: map[string]string{"TOKEN": "${TOKEN}"}}}
	for name, c := range map[string]struct {
		runtime string
		gateway declared.Gateway
		agent   declared.Agent
		want    string
	}{
		"a command":          {"claude-code", gateway, bearer, "\nclaude mcp add --scope user --transport http gateway https://gw.example/mcp --header 'Authorization: Bearer ${TOKEN}'\n"},
		"SSE":                {"gemini-cli", declared.Gateway{URL: gateway.URL, SSE: true}, bearer, "--transport sse gateway"},
		"stdio":              {"claude-code", stdio, withEnv, "gateway --env 'TOKEN=${TOKEN}' -- /etc/k/gw serve\n"},
		"a bearer token":     {"codex", gateway, bearer, "[mcp_servers.gateway]\nbearer_token_env_var = 'TOKEN'\nurl = 'https://gw.example/mcp'\n"},
		"a passed variable":  {"codex", stdio, withEnv, "env_vars = ['TOKEN']"},
		"opencode":           {"opencode", gateway, bearer, "'Authorization=Bearer {env:TOKEN}'"},
		"Cursor":             {"cursor", gateway, bearer, `"Bearer ${env:TOKEN}"`},
		"goose":              {"goose", gateway, bearer, "env_keys:\n      - TOKEN"},
		"Continue":           {"continue", gateway, bearer, "Bearer ${{ secrets.TOKEN }}"},
		"a name with spaces": {"copilot-cli", gateway, withHeader("X-Key", "${gateway X-Key}"), "'X-Key: ${GATEWAY_X_KEY}'"},
		"no known way":       {"aider", gateway, bearer, "#   address    https://gw.example/mcp\n#   header     Authorization: Bearer ${TOKEN}\n"},
		"no form for it":     {"codex", gateway, withHeader("Authorization", "Token ${TOKEN}"), "knows no way to give Codex"},
		"OAuth": {
			"claude-code", gateway, declared.Agent{OAuth: &declared.OAuth{TokenURL: "https://id.example/token", ClientSecret: "${SECRET}"}},
			"#   address    https://gw.example/mcp\n\n# It must get a token from https://id.example/token",
		},
	} {
		if got := For(c.gateway, c.agent, []string{c.runtime}).Text(); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant in it %q", name, got, c.want)
		}
	}
}

func TestConfigLinesParseAndPutTheGatewayWhereASweepLooks(t *testing.T) {
	for _, profile := range runtimes.All() {
		setup, found := For(gateway, withHeader("X-Team", `a "b": #c`), []string{profile.Name}).Setups[0], 0
		if setup.Lines == "" {
			continue
		}
		err := formats.Parse(formats.OfAgentConfig(setup.File), []byte(setup.Lines), func(e formats.Entry) {
			if strings.HasPrefix(formats.Field(e.Path), profile.ServersAt) && (e.Value == gateway.URL || e.Value == `a "b": #c`) {
				found++
			}
		})
		if err != nil || found != 2 {
			t.Errorf("%s: got %v and %d of the address and the header in\n%s", profile.Name, err, found, setup.Lines)
		}
	}
}

func TestASecretThatTheInventorySpellsOutIsNotShown(t *testing.T) {
	key, weak := mint.GitHub(), "opensesame"
	for name, in := range map[string]*Instructions{
		"a header":         For(gateway, withHeader("X-Pass", "v1 "+key), []string{"codex"}),
		"a weak header":    For(gateway, withHeader("Authorization", "Bearer "+weak), []string{"claude-code"}),
		"a query":          For(declared.Gateway{URL: gateway.URL + "?k=" + weak}, declared.Agent{}, []string{"cursor"}),
		"a path":           For(declared.Gateway{URL: gateway.URL + "/" + key}, declared.Agent{}, []string{"goose"}),
		"a command's word": For(declared.Gateway{Command: declared.Command{Words: []string{"gw", "--password", weak, "--token=" + weak, key}}}, declared.Agent{}, []string{"openclaw"}),
	} {
		data, _ := json.Marshal(in)
		if shown := in.Text() + string(data); fixture.Leaked(shown, key) || strings.Contains(shown, weak) || len(in.Notes)+len(in.Variables) == 0 {
			t.Errorf("%s: want no value, and a word on what takes its place; got\n%s", name, in.Text())
		}
	}
}

func TestLinesForYAMLSayNotToRepeatTheirField(t *testing.T) {
	for runtime, want := range map[string]bool{"goose": true, "continue": true, "codex": false} {
		text := For(declared.Gateway{URL: "https://gw.example/mcp"}, declared.Agent{Name: "bot"}, []string{runtime}).Text()
		if got := strings.Contains(text, "put only the lines below it"); got != want {
			t.Errorf("%s: got %t, want %t, in:\n%s", runtime, got, want, text)
		}
	}
}
