package gateway

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestTheTraceHasTheFormAndNoValue(t *testing.T) {
	document := fmt.Sprintf(`{"series": [{"host": "visible-value", "n": 424242}, {"tags": []}], "by-user": {"a@b.example": true, %q: null, %q: 1}}`, agentToken, upstreamKey+"7Qz9Xk2")
	echoes := func(w http.ResponseWriter, r *http.Request, id string) {
		w.Header().Set("X-"+agentToken, "visible-value")
		says(document)(w, r, id)
	}
	for name, c := range map[string]struct {
		gateway, identity string
		want              []string
	}{
		"a result": {serve(t, guarded(scripted(map[string]reply{"tools/call": echoes}, new(atomic.Int32)))), bearer, []string{
			"probe p of bot", "> POST tools/call; headers: Accept, Authorization,", "< HTTP 200 OK; headers: Content-Length", "< JSON-RPC error -32601",
			"$.series[*].host: string", "$.series[*].n: number", "$.series[*].tags: empty array", "$['by-user'].*: boolean", "with no identity", "< HTTP 401",
		}},
		"an error": {serve(t, scripted(map[string]reply{"tools/call": rpcError(http.StatusOK, -32000, "visible-value KEY")}, new(atomic.Int32))), bearer, []string{"< JSON-RPC error -32000", "text that is not JSON"}},
		"stdio":    {"command: [SELF, serve]", `env: {TOKEN: "${TOKEN}"}, `, []string{"> initialize", "> tools/call", "< JSON-RPC result", "$.q: string"}},
	} {
		var trace strings.Builder
		checkWith(t, Checker{Debug: func(line string) { trace.WriteString(line + "\n") }}, c.gateway, c.identity+"probes: [{name: p, tool: read, arguments: {q: visible-value}, expect: {contains: series}}]")
		got := trace.String()
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in:\n%s", name, want, got)
			}
		}
		for _, value := range []string{agentToken, upstreamKey, "visible-value", "a@b.example", "application/json"} {
			if fixture.Leaked(strings.ToLower(got), strings.ToLower(value)) || strings.Contains(got, "424242") {
				t.Errorf("%s: the trace has a value:\n%s", name, got)
			}
		}
	}
}

// wordyToken looks like no key, so only knowing that it was sent can hide it.
const wordyToken = "correct-horse-battery"

func checkerAt(t *testing.T, replies map[string]reply) (Checker, declared.Agent) {
	url := fixture.New(t).Serve(scripted(replies, new(atomic.Int32)))
	lookup := func(string, string) (secret.Value, error) { return secret.New(wordyToken), nil }
	return Checker{Gateway: declared.Gateway{URL: url, Timeout: time.Minute, MaxResponse: 1 << 20}, Lookup: lookup},
		declared.Agent{Name: "bot", Identity: declared.Identity{Headers: map[string]string{"X-Key": "${TOKEN}"}}}
}

func TestToolsAreListedWhateverTheirSchemas(t *testing.T) {
	c, agent := checkerAt(t, map[string]reply{"tools/list": result(`"tools": [
		{"name": "b", "description": "for ` + wordyToken + `", "annotations": {"readOnlyHint": true}, "inputSchema": {"type": "object", "required": ["z"], "properties": {
			"any": true, "n": {"type": ["integer", "null"], "required": true}, "z": {"anyOf": [{"type": "string"}, {"type": "array"}], "enum": ["x", 1]}}}},
		{"name": "a", "inputSchema": {"properties": 5}}]`)})
	tools, err := c.Tools(t.Context(), agent)
	if got, want := fmt.Sprint(tools), "[{a  false []} {b for [redacted] true [{z string|array true  [x 1]} {any any false  []} {n integer|null false  []}]}]"; got != want || err != nil {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	c, agent = checkerAt(t, map[string]reply{"tools/list": raw(http.StatusForbidden, "", "KEY")})
	if _, err := c.Tools(t.Context(), agent); err == nil || !strings.Contains(err.Error(), "HTTP 403") {
		t.Errorf("a refused list gave %v", err)
	}
}

func TestATrialProposesOnlyAFieldThatAnErrorWouldNotHave(t *testing.T) {
	for answer, want := range map[string]string{
		`{"login": "bot", "id": 1}`:                                `"login"`,
		`{"ok": true, "data": [{"id": 1, "title": "t"}]}`:          `"title"`,
		`{"message": "Bad credentials", "documentation_url": "u"}`: "",
		`{"result": "please log in"}`:                              "",
		`{"` + wordyToken + `": 1}`:                                "",
		"plain text":                                               "",
	} {
		c, agent := checkerAt(t, map[string]reply{"tools/call": says(answer)})
		if trial, err := c.Try(t.Context(), agent, "t", nil); err != nil || trial.Telltale() != want {
			t.Errorf("%s: proposed %q (%v), want %q", answer, trial.Telltale(), err, want)
		}
	}
}

func TestAKeyIsOfferedTheReadOnlyToolsOfItsService(t *testing.T) {
	needsOne := []Argument{{Required: true}}
	tools := []Tool{
		{"github_get_repo", "", true, needsOne}, {"github_whoami", "", true, nil}, {"github_push", "", false, nil}, {"search_code", "Search GitHub.", true, nil},
		{"datadogQuery", "", true, nil}, {"k8s-pods", "", true, nil}, {"get_api_key", "Reads a token", true, nil}, {"notion.search", "", true, nil},
	}
	for key, want := range map[[2]string][]string{
		{"GH_TOKEN", "secret"}:                      {"github_whoami", "github_get_repo", "search_code"},
		{"CI_TOKEN", "github-pat"}:                  {"github_whoami", "github_get_repo", "search_code"},
		{"DD_API_KEY", "secret"}:                    {"datadogQuery"},
		{"kubectl token", "jwt"}:                    {"k8s-pods"},
		{"notion server token", "notion-api-token"}: {"notion.search"},
		{"API_KEY", "secret"}:                       nil,
	} {
		var got []string
		for _, tool := range ServiceOf(key[0], key[1]).Matching(tools) {
			got = append(got, tool.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", key, got, want)
		}
	}
}

func TestKeysThatShareOnlyAPrefixOpenDifferentServices(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"ACME_GITHUB_TOKEN", "ACME_SENTRY_TOKEN"}: false, {"API_KEY", "GITHUB_TOKEN"}: false,
		{"DD_API_KEY", "DD_APP_KEY"}: true, {"GH_TOKEN", "GITHUB_TOKEN"}: true, {"ACME_GITHUB_TOKEN", "GITHUB_TOKEN"}: true,
	} {
		if got := ServiceOf(names[0], "secret").Is(ServiceOf(names[1], "secret")); got != want {
			t.Errorf("%q open one service: got %t, want %t", names, got, want)
		}
	}
}
