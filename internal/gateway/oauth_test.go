package gateway

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const probeOfRead = "probes: [{name: p, tool: read, arguments: {a: 1}, expect: {contains: done}}"

func oauthAt(url string) string {
	return fmt.Sprintf(`oauth: {token_url: "%s/token", client_id: bot, client_secret: "${TOKEN}", scopes: [read, list], audience: tools}, `, url)
}

func TestClientCredentialsGoOnlyToTheInventorysAddress(t *testing.T) {
	h, token := fixture.New(t), mint.Opaque(32)
	var strays, denied atomic.Int32
	elsewhere := h.Serve(func(http.ResponseWriter, *http.Request) { strays.Add(1) })
	issuer := h.Serve(func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != "bot" || secret != agentToken || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "read list" || r.FormValue("audience") != "tools" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		raw(http.StatusOK, "application/json", `{"access_token": "`+token+`", "token_type": "bearer"}`)(w, r, "")
	})
	withToken := func(next http.Handler) string {
		return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+elsewhere+`"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		}))
	}
	var debug strings.Builder
	outcomes := checkWith(t, Checker{Debug: func(line string) { debug.WriteString(line + "\n") }}, withToken(streamable(new(atomic.Int32), nil)),
		oauthAt(issuer)+probeOfRead+", {name: bare, tool: read, headers: {Authorization: null}, expect: denied}]")
	expect(t, outcomes, "pass pass pass")
	if fixture.Leaked(debug.String(), token) || fixture.Leaked(debug.String(), agentToken) || !strings.Contains(debug.String(), "asking token_url") {
		t.Errorf("the trace has a value, or lacks the token request:\n%s", &debug)
	}

	server := newServer(new(atomic.Int32))
	expect(t, check(t, withToken(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))+"transport: sse", oauthAt(issuer)+probeOfRead+"]"), "pass pass")

	forbids := withToken(scripted(map[string]reply{"tools/call": raw(http.StatusForbidden, "", "")}, &denied))
	expect(t, check(t, forbids, oauthAt(issuer)+"probes: [{name: p, tool: deploy, expect: denied}]"), "pass")
	if strays.Load() != 0 || denied.Load() != 1 {
		t.Errorf("%d requests to the address that the gateway named, want 0; %d denied calls, want 1", strays.Load(), denied.Load())
	}

	for name, c := range map[string]struct {
		answer      reply
		want, cause string
	}{
		"a wrong secret": {raw(http.StatusUnauthorized, "application/json", `{"error": "invalid_client", "error_description": "KEY"}`), reasonIdentity, "invalid_client"},
		"its own error":  {raw(http.StatusBadRequest, "application/json", `{"error": "KEY"}`), reasonIdentity, "HTTP 400"},
		"an outage":      {raw(http.StatusBadGateway, "text/plain", "KEY"), reasonOutage, "HTTP 502"},
		"no token":       {raw(http.StatusOK, "application/json", `{"a": "KEY"}`), reasonProtocol, "has no token"},
		"a redirect": {func(w http.ResponseWriter, r *http.Request, _ string) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		}, reasonRedirect, "HTTP 307"},
	} {
		failing := h.Serve(func(w http.ResponseWriter, r *http.Request) { c.answer(w, r, "") })
		// A token that cannot be had is no denial by the gateway.
		outcomes := check(t, forbids, oauthAt(failing)+"probes: [{name: p, tool: deploy, expect: denied}]")
		if got := outcomes[0]; got.Reason != c.want || !strings.Contains(got.Cause, c.cause) || strays.Load() != 0 {
			t.Errorf("%s: got %+v and %d stray requests, want %s with %q", name, got, strays.Load(), c.want, c.cause)
		}
	}
}
