package gateway

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

const loginPage = `<!DOCTYPE html><html><title>Sign in</title><form>series <input type="password" value="KEY"></form>`

func hangs(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() }
func drops(http.ResponseWriter, *http.Request, string)       { panic(http.ErrAbortHandler) }

// Each answer is given to a probe that expects content, and to one that expects a denial.
func TestEachAnswerToACall(t *testing.T) {
	for name, c := range map[string]struct {
		reply reply
		want  string
	}{
		"content":               {says(`{"series": [1], "errors": [], "error": null}`), "pass not-denied"},
		"content in events":     {raw(200, "text/event-stream", "data: {\"jsonrpc\": \"2.0\", \"id\": ID,\r\ndata: \"result\": {\"content\": [], \"structuredContent\": {\"series\": 1}}}\r\n\r\n"), "pass not-denied"},
		"words about errors":    {says("Error rate of the series: 0.1"), "pass not-denied"},
		"a name with error":     {says(`{"error-rate": 0, "series": 1}`), "pass not-denied"},
		"a status line":         {says("401 Unauthorized for url /series?key=KEY"), "wrapped-error not-denied"},
		"an HTTP status":        {says("HTTP 503: no series"), "wrapped-error not-denied"},
		"other content":         {says("KEY"), "unexpected-content not-denied"},
		"an error as text":      {says("Error: no series for key KEY"), "wrapped-error not-denied"},
		"an error of a library": {says("Error executing tool series: KEY"), "wrapped-error not-denied"},
		"an error as JSON":      {says(`{"errors": ["Forbidden KEY"], "series": []}`), "wrapped-error not-denied"},
		"Slack's error":         {says(`{"ok": false, "series": "KEY"}`), "wrapped-error not-denied"},
		"isError":               {fails("series KEY"), "tool-error tool-error"},
		"nothing":               {result(""), "empty not-denied"},
		"empty brackets":        {says(" [] "), "empty not-denied"},
		"a login page":          {raw(200, "text/html", loginPage), "login-page login-page"},
		"upstream's login page": {says(loginPage), "login-page login-page"},
		"a redirect":            {raw(307, "text/plain", ""), "redirect redirect"},
		"a login at a URL":      {rpcError(200, -32042, "KEY"), "input-required input-required"},
		"no way to ask":         {rpcError(200, 0, "client does not support elicitation"), "input-required input-required"},
		"no answer":             {hangs, "timeout timeout"},
		"a dropped connection":  {drops, "unreachable unreachable"},
		"too much":              {says(strings.Repeat("series ", 20_000)), "too-large too-large"},
		"429":                   {raw(429, "text/plain", "Access denied"), "outage outage"},
		"503":                   {rpcError(503, 403, "policy denied tool"), "outage outage"},
		"404":                   {raw(404, "text/plain", "KEY"), "protocol protocol"},
		"not MCP":               {raw(200, "application/json", `{"series": "KEY"}`), "protocol protocol"},
		"an internal error":     {rpcError(200, -32603, "KEY"), "protocol protocol"},
		"the SDK's own code":    {rpcError(200, -32003, "client is closing"), "protocol protocol"},
		"a misspelt tool":       {rpcError(200, -32602, `unknown tool "x"`), "unknown-tool unknown-tool"},
		"upstream's refusal":    {fails("Error: Access denied - 403 Forbidden"), "tool-error tool-error"},
		"a refusal quoted":      {says("policy denied tool is in the series"), "pass not-denied"},
		"an expired identity":   {raw(401, "text/plain", "KEY"), "identity-refused identity-refused"},

		"a plain 403":               {raw(403, "text/plain", "KEY"), "denied pass"},
		"agentgateway":              {rpcError(400, -32602, "Unknown tool: deploy"), "unknown-tool unproved"},
		"ToolHive":                  {rpcError(403, 403, "Unauthorized"), "denied pass"},
		"Docker":                    {rpcError(200, 0, "policy denied tool deploy on server k8s: KEY"), "denied pass"},
		"Docker's mcp-exec":         {fails("policy denied tool deploy"), "denied pass"},
		"ContextForge":              {rpcError(200, -32003, "Access denied"), "denied pass"},
		"ContextForge's stream":     {fails("Access denied"), "denied pass"},
		"a plugin before the call":  {fails("tool_pre_invoke blocked by plugin Policy: DENY - KEY"), "denied pass"},
		"a plugin after the call":   {fails("tool_post_invoke blocked by plugin Secrets: FOUND - KEY"), "tool-error tool-error"},
		"a plugin at any time":      {rpcError(200, -32602, "Plugin Violation: KEY"), "tool-error tool-error"},
		"a plugin with a 403":       {raw(403, "application/json", `{"error": {"code": -32602, "message": "Plugin Violation: KEY"}}`), "tool-error tool-error"},
		"a plugin's rate limit":     {fails("tool_pre_invoke blocked by plugin Limiter: RATE_LIMIT - KEY"), "outage outage"},
		"LiteLLM":                   {fails("Error: User not allowed to call this tool. Allowed: KEY"), "denied pass"},
		"LiteLLM's teams":           {fails("Error: Tool 'deploy' is not allowed for your key/team on server 'k8s'."), "denied pass"},
		"LiteLLM's upstream":        {fails("Error: connection refused"), "tool-error tool-error"},
		"the inventory's code":      {rpcError(200, -32077, "KEY"), "denied pass"},
		"the inventory's words":     {says("vetoed: series"), "denied pass"},
		"its words in a 502's page": {raw(502, "text/plain", "vetoed"), "outage outage"},
	} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			gateway := serve(t, scripted(map[string]reply{"tools/call": c.reply}, &calls)) +
				"max_response: 100kB, allow_anonymous: a test, denials: [{code: -32077}, {pattern: ^vetoed}]"
			if strings.HasPrefix(c.want, "timeout") {
				gateway += ", timeout: 1s"
			}
			content := check(t, gateway, "probes: [{name: a, tool: query, expect: {contains: series}}]")
			denial := check(t, gateway, "probes: [{name: b, tool: deploy, expect: denied}]")
			if expect(t, append(content[:1], denial...), c.want); calls.Load() > 2 {
				t.Errorf("%d calls for two probes", calls.Load())
			}
		})
	}
}

func TestExpectations(t *testing.T) {
	gateway := serve(t, scripted(map[string]reply{"tools/call": result(`"content": [{"type": "text", "text": "ready\n"}], "structuredContent":
		{"id": 9007199254740993, "rate": 1.0, "day": "2026-12-25", "tag": "a\u003cb", "up": false, "none": [], "series": [{"name": "cpu"}], "error": "partial"}`)}, new(atomic.Int32)))
	for expectation, want := range map[string]string{
		"path: $.id, equals: 9007199254740993":                   "pass",
		"path: $.id, equals: 9007199254740992":                   "wrapped-error",
		"path: .rate, equals: 1":                                 "pass",
		"path: day, equals: 2026-12-25":                          "pass",
		"path: up, equals: false":                                "pass",
		"path: up":                                               "wrapped-error",
		"path: none":                                             "wrapped-error",
		"path: absent, equals: null":                             "wrapped-error",
		"path: series, equals: [{name: cpu}]":                    "pass",
		"path: '$.series[*].name', pattern: ^cpu$":               "pass",
		"path: '$.series[*].name', contains: [cpu, ready]":       "wrapped-error",
		"path: $, contains: [a<b, cpu], pattern: '\"up\":false'": "pass",
		"contains: ready":                                        "wrapped-error",
	} {
		t.Run(expectation, func(t *testing.T) {
			expect(t, check(t, gateway, "probes: [{name: a, tool: query, expect: {"+expectation+"}}]")[:1], want)
		})
	}
}

func TestAPathDoesNotExcuseAnAnswerThatIsOnlyAnError(t *testing.T) {
	gateway := serve(t, scripted(map[string]reply{"tools/call": result(
		`"content": [{"type": "text", "text": "Error: no series"}], "structuredContent": {"result": "Error: no series"}`)}, new(atomic.Int32)))
	for expectation, want := range map[string]string{"": "wrapped-error", "contains: series": "wrapped-error", "equals: 'Error: no series'": "pass"} {
		expect(t, check(t, gateway, "probes: [{name: a, tool: query, expect: {path: result, "+expectation+"}}]")[:1], want)
	}
}

func TestDenialsProveNothingForAnAgentThatIsDeniedEverything(t *testing.T) {
	const (
		denial = "{name: no, tool: deploy, expect: denied}, "
		denied = "{name: a, tool: query, expect: {contains: series}}, "
	)
	gateway := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := rpcError(200, 403, "Unauthorized")
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("allowed")) {
			answer = says("series")
		}
		scripted(map[string]reply{"tools/call": answer}, new(atomic.Int32))(w, r)
	})) + "allow_anonymous: a test"
	for probes, want := range map[string]string{
		"":     "pass",
		denied: "identity-refused",
		denied + "{name: b, command: [SELF, print]}":                                         "identity-refused",
		denied + "{name: b, tool: allowed, expect: {contains: series}}":                      "pass",
		denied + "{name: b, tool: allowed, url: /other, expect: {contains: series}}":         "identity-refused",
		denied + "{name: b, tool: allowed, headers: {As: lead}, expect: {contains: series}}": "identity-refused",
		"{name: b, tool: query, url: /other, expect: {contains: series}}":                    "identity-refused",
	} {
		expect(t, check(t, gateway, "probes: ["+denial+probes+"]")[:1], want)
	}
}

func TestADenialMustBeOfTheRightThing(t *testing.T) {
	hides := serve(t, guarded(scripted(map[string]reply{"tools/call": rpcError(400, -32602, "Unknown tool")}, new(atomic.Int32))))
	expect(t, check(t, hides, bearer+"probes: [{name: a, tool: restart, expect: denied}]"), "unknown-tool")

	const probes = "probes: [{name: a, tool: deploy, expect: denied}, {name: b, tool: deploy, headers: {authorization: Bearer stranger}, expect: denied}]"
	expect(t, check(t, hides, bearer+probes), "unproved pass")
	expect(t, check(t, hides, "headers: {Authorization: Bearer expired}, "+probes), "identity-refused identity-refused")
}

func TestAHiddenToolMustBeShownToExist(t *testing.T) {
	gateway := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replies := map[string]reply{"tools/call": rpcError(400, -32602, "Unknown tool: deploy")}
		if r.Header.Get("As") == "lead" {
			replies = map[string]reply{"tools/call": says("series"), "tools/list": result(`"tools": [{"name": "deploy", "inputSchema": {"type": "object"}}]`)}
		}
		scripted(replies, new(atomic.Int32))(w, r)
	})) + "allow_anonymous: a test"
	const (
		denial = "probes: [{name: no, tool: deploy, expect: denied}"
		lead   = "{name: a, tool: query, headers: {As: lead}, expect: {contains: series}"
	)
	for name, c := range map[string]struct{ denials, agents, want string }{
		"nobody is offered it":           {"", denial + "]", "unproved"},
		"another requester is":           {"", denial + ", " + lead + "}]", "pass"},
		"another agent is":               {"", denial + "]}, {name: lead, probes: [" + lead + "}]", "pass"},
		"it is at another address":       {"", denial + ", " + lead + ", url: /other}]", "unproved"},
		"the name is misspelt":           {"", "probes: [{name: no, tool: depoly, expect: denied}, " + lead + "}]", "unproved"},
		"the inventory vouches for it":   {", denials: [{pattern: '^Unknown tool: deploy$'}]", denial + "]", "pass"},
		"the inventory has another name": {", denials: [{pattern: '^Unknown tool: scale$'}]", denial + "]", "unproved"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, check(t, gateway+c.denials, c.agents)[:1], c.want) })
	}
}

func TestARefusedListDoesNotStandForTheCall(t *testing.T) {
	var calls atomic.Int32
	gateway := serve(t, scripted(map[string]reply{"tools/list": raw(403, "text/plain", ""), "tools/call": says("deployed")}, &calls))
	if expect(t, check(t, gateway, "probes: [{name: a, tool: deploy, expect: denied}]"), "not-denied"); calls.Load() != 1 {
		t.Errorf("%d calls", calls.Load())
	}
}
