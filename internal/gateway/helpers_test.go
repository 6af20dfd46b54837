package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

// TestMain also plays the commands that an inventory names.
func TestMain(m *testing.M) {
	if os.Getenv("KEYSWEEP_PROBE") == "" {
		os.Exit(m.Run())
	}
	switch os.Args[1] {
	case "print":
		fmt.Println(os.ExpandEnv(strings.Join(os.Args[2:], "\n")))
	case "fail":
		fmt.Fprintln(os.Stderr, os.Getenv("TOKEN"))
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "knows":
		serveKnowing(os.Args[2])
	case "serve":
		if os.Getenv("TOKEN") == "" {
			os.Exit(1)
		}
		_ = newServer(new(atomic.Int32)).Run(context.Background(), &mcp.StdioTransport{})
	}
}

// serveKnowing is a stdio gateway that knows one way to begin a session. The older ends at the other.
func serveKnowing(beginning string) {
	server := newServer(new(atomic.Int32))
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "server/discover" && beginning != method {
				os.Exit(1)
			}
			if method == "initialize" && beginning != method {
				return nil, errors.New("no such method")
			}
			return next(ctx, method, request)
		}
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// agentToken is what ${TOKEN} stands for, and upstreamKey what answers try to leak.
var agentToken, upstreamKey = mint.Opaque(32), mint.Password()

// check makes the probes of one agent. In both YAML texts, SELF is this test's program.
func check(t *testing.T, gateway, agent string) []inventory.Probe {
	t.Helper()
	return checkWith(t, Checker{}, gateway, agent)
}

func checkWith(t *testing.T, c Checker, gateway, agent string) []inventory.Probe {
	t.Helper()
	self, _ := os.Executable()
	name := filepath.Join(t.TempDir(), "inventory.yaml")
	text := strings.ReplaceAll("version: 1\ngateway: {"+gateway+"}\nagents: [{name: bot, "+agent+"}]", "SELF", self)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	inv, err := inventory.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	c.Gateway = declared.SettingsOf(inv).Gateway
	c.Lookup = KeptOrEnvironment([]inventory.Row{{Agent: "bot", Name: "TOKEN", Action: "keep", Sightings: make([]inventory.Sighting, 1)}},
		map[string]secret.Value{"": secret.New(agentToken)})
	outcomes := c.Check(t.Context(), declared.SettingsOf(inv).Agents)
	if shown := fmt.Sprint(outcomes); fixture.Leaked(shown, agentToken) || fixture.Leaked(shown, upstreamKey) {
		t.Fatal("a value was leaked")
	}
	return outcomes
}

// expect compares each outcome with its reason, or with its result if it has none.
func expect(t *testing.T, outcomes []inventory.Probe, want string) {
	t.Helper()
	var got []string
	for _, outcome := range outcomes {
		if got = append(got, outcome.Reason); outcome.Reason == "" {
			got[len(got)-1] = string(outcome.Result)
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q: %+v", got, want, outcomes)
	}
}

const bearer = `headers: {Authorization: "Bearer ${TOKEN}"}, `

// guarded lets only the agent through.
func guarded(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+agentToken {
			http.Error(w, "who is this?", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// newServer has the tools "read" and "write", which echo their arguments, and "ask". It counts the calls that may write.
func newServer(writes *atomic.Int32) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"ask", "read", "write"} {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "read"}}
		server.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if name != "read" {
				writes.Add(1)
			}
			if name == "ask" {
				return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{}, RequestState: "again"}, nil
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}, StructuredContent: request.Params.Arguments}, nil
		})
	}
	return server
}

func streamable(writes *atomic.Int32, options *mcp.StreamableHTTPOptions) http.Handler {
	server := newServer(writes)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
}

// A reply answers the request with this id.
type reply func(w http.ResponseWriter, r *http.Request, id string)

func raw(status int, contentType, body string) reply {
	return func(w http.ResponseWriter, _ *http.Request, id string) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Location", "/login?key="+upstreamKey)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, strings.NewReplacer("ID", id, "KEY", upstreamKey).Replace(body))
	}
}

func rpcError(status, code int, text string) reply {
	return raw(status, "application/json", fmt.Sprintf(`{"jsonrpc": "2.0", "id": ID, "error": {"code": %d, "message": %q}}`, code, text))
}

func result(fields string) reply {
	return raw(http.StatusOK, "application/json", `{"jsonrpc": "2.0", "id": ID, "result": {`+fields+`}}`)
}

func says(text string) reply {
	return result(fmt.Sprintf(`"content": [{"type": "text", "text": %q}]`, text))
}

func fails(text string) reply {
	return result(fmt.Sprintf(`"isError": true, "content": [{"type": "text", "text": %q}]`, text))
}

// scripted is a gateway that sends these very bytes for each method, and opens sessions in the usual way.
func scripted(replies map[string]reply, calls *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request message
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		answer := replies[request.Method]
		switch {
		case request.Method == "tools/call":
			calls.Add(1)
		case answer != nil:
		case request.ID == nil:
			answer = raw(http.StatusAccepted, "", "")
		case request.Method == "initialize":
			answer = result(`"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "test", "version": "1"}`)
		case request.Method == "tools/list":
			answer = result(`"tools": [{"name": "k8s_restart", "inputSchema": {"type": "object"}}]`)
		default:
			answer = rpcError(http.StatusOK, -32601, "no such method")
		}
		answer(w, r, string(request.ID))
	}
}

// serve returns the fields of a gateway at handler.
func serve(t *testing.T, handler http.Handler) string {
	return fmt.Sprintf("url: '%s/mcp', ", fixture.New(t).Serve(handler.ServeHTTP))
}
