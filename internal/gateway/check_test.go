package gateway

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/inventory"
)

const (
	writeProbe = "{name: w, tool: write, expect: {contains: done}}"
	readProbe  = "{name: r, tool: read, arguments: {since: 2026-12-25, 7: x}, expect: {path: since, equals: '2026-12-25'}}"
)

func TestEachTransport(t *testing.T) {
	var writes atomic.Int32
	server := newServer(&writes)
	for name, gateway := range map[string]string{
		"sessions":  serve(t, guarded(streamable(&writes, nil))),
		"stateless": serve(t, guarded(streamable(&writes, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))),
		"sse":       serve(t, guarded(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))) + "transport: SSE",
		"stdio":     "command: [SELF, serve]",
	} {
		t.Run(name, func(t *testing.T) {
			writes.Store(0)
			outcomes := check(t, gateway, bearer+"env: {TOKEN: '${TOKEN}'}, probes: ["+writeProbe+", "+readProbe+", {name: x, tool: typo, expect: denied}]")
			if expect(t, outcomes, "pass pass unknown-tool pass"); !outcomes[3].Anonymous || outcomes[3].Name != "r" || writes.Load() > 1 {
				t.Errorf("%d writes, and then %+v", writes.Load(), outcomes[3])
			}
		})
	}
}

func TestOlderAndNewerServers(t *testing.T) {
	server := newServer(new(atomic.Int32))
	events := mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)
	olderEvents := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("server/discover")) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		events.ServeHTTP(w, r)
	}))
	for _, gateway := range []string{olderEvents + "transport: sse", "command: [SELF, knows, initialize]", "command: [SELF, knows, server/discover]"} {
		expect(t, check(t, gateway, "probes: ["+readProbe+"]")[:1], "pass")
	}
}

func TestALogLineOverStdioIsNamed(t *testing.T) {
	outcomes := check(t, `command: [sh, -c, 'read request; echo "{}"; echo started; read end']`, "probes: ["+readProbe+"]")
	if expect(t, outcomes, "protocol"); !strings.Contains(outcomes[0].Cause, "log line") {
		t.Error(outcomes[0].Cause)
	}
}

func TestACommandsChildrenEndWithIt(t *testing.T) {
	for _, c := range []struct{ gateway, probe, want string }{
		{"command: [sh, -c, 'CHILD exec SELF knows initialize']", readProbe, "pass skipped"},
		{"", "{name: a, command: [sh, -c, 'CHILD true']}", "pass"},
	} {
		h := fixture.New(t)
		h.Must(syscall.Mkfifo(h.Path("held"), 0o600))
		released := make(chan error)
		go func() {
			_, err := os.ReadFile(h.Path("held"))
			released <- err
		}()
		// The child holds the pipe open for as long as it lives.
		child := strings.NewReplacer("CHILD", fmt.Sprintf("exec 3>%s; (sleep 60; echo >%s) >/dev/null &", h.Path("held"), h.Path("survived")))
		expect(t, check(t, child.Replace(c.gateway), "probes: ["+child.Replace(c.probe)+"]"), c.want)
		h.Must(<-released)
		if _, err := os.Stat(h.Path("survived")); err == nil {
			t.Errorf("%s left a child running", c.probe)
		}
	}
}

func TestTheCallWithNoIdentityGoesToTheSameHost(t *testing.T) {
	gateway := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "gateway.test" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, "series")
	}))
	expect(t, check(t, gateway, "headers: {host: gateway.test}, probes: [{name: a, http: {url: /q}, expect: {contains: series}}]"), "pass not-denied")
}

func TestProbesAfterAnInterruptionSayThatTheyWereNotMade(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	outcomes := Checker{}.Check(ctx, []declared.Agent{{Probes: []declared.Probe{{Tool: "write"}}}})
	if expect(t, outcomes, "timeout"); !strings.HasPrefix(outcomes[0].Cause, "not run") {
		t.Error(outcomes[0].Cause)
	}
}

func TestInputRequiredIsNotAnsweredWithAnotherCall(t *testing.T) {
	var writes atomic.Int32
	gateway := serve(t, streamable(&writes, &mcp.StreamableHTTPOptions{Stateless: true}))
	if expect(t, check(t, gateway, "probes: [{name: a, tool: ask, expect: {contains: done}}]"), "input-required"); writes.Load() != 1 {
		t.Errorf("%d calls", writes.Load())
	}
}

func TestTheCallWithNoIdentity(t *testing.T) {
	var writes atomic.Int32
	open, shut := serve(t, streamable(&writes, nil)), serve(t, guarded(streamable(&writes, nil)))
	for _, c := range []struct {
		gateway, probes, want string
		writes                int32
	}{
		{open, writeProbe + ", " + readProbe, "pass pass not-denied", 1},
		{open, writeProbe, "pass unproved", 1},
		{shut, writeProbe, "pass pass", 1},
		{open, strings.Replace(writeProbe, "name: w", "name: w, harmless: true", 1), "pass not-denied", 2},
		{open + "allow_anonymous: the mesh vouches", readProbe, "pass skipped", 0},
		{open, "{name: r, tool: read, expect: {contains: other}}", "unexpected-content", 0},
	} {
		writes.Store(0)
		if expect(t, check(t, c.gateway, bearer+"probes: ["+c.probes+"]"), c.want); writes.Load() != c.writes {
			t.Errorf("%s: %d writes, want %d", c.want, writes.Load(), c.writes)
		}
	}
	if verdict := Verdict(inventory.Clean, check(t, open, bearer+"probes: ["+writeProbe+"]")); verdict != inventory.Incomplete {
		t.Errorf("an unproved call gives the verdict %s", verdict)
	}
}

func TestUnattendedRunsSkipDenialProbesThatMayHarm(t *testing.T) {
	var writes atomic.Int32
	const probes = "probes: [{name: a, tool: write, expect: denied}, {name: b, tool: write, expect: denied, harmless: true}]"
	if expect(t, checkWith(t, Checker{Unattended: true}, serve(t, streamable(&writes, nil)), probes), "skipped not-denied"); writes.Load() != 1 {
		t.Errorf("%d writes", writes.Load())
	}
}

func TestNoIdentityGoesToAnotherOrigin(t *testing.T) {
	other := fixture.New(t).Serve(func(http.ResponseWriter, *http.Request) { t.Error("a request reached another origin") })
	redirects := serve(t, http.RedirectHandler(other, http.StatusTemporaryRedirect))
	points := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	for _, gateway := range []string{redirects, points + "transport: sse"} {
		expect(t, check(t, gateway, bearer+"probes: ["+readProbe+"]"), "redirect")
	}
}

func TestPlainHTTPAndHeaders(t *testing.T) {
	var posts atomic.Int32
	gateway := serve(t, guarded(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Requester") != "lead" {
			w.WriteHeader(http.StatusForbidden)
		} else if r.Method == http.MethodPost {
			posts.Add(1)
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprint(w, r.URL, " ", r.Header.Get("Content-Type"), " ", string(body))
	})))
	expect(t, check(t, gateway, bearer+`headers_command: [SELF, print, "x-requester: lead"], probes: [
		{name: post, http: {method: post, url: /q, body: {a: 1}}, expect: {contains: '/q application/json {"a":1}'}},
		{name: get, http: {url: "/q?a=1"}, expect: {contains: a=1, status: 200}},
		{name: status, http: {url: /q}, expect: {contains: q, status: 201}},
		{name: another, http: {url: /q}, headers_command: [SELF, print, '{"X-Requester": "intern"}'], expect: denied},
		{name: nobody, http: {url: /q}, headers: {X-Requester: null}, expect: denied},
		{name: misspelt, http: {url: /q}, headers: {X-Requestor: null}, expect: denied},
		{name: unset, http: {url: /q}, headers: {X-Requester: "${KEYSWEEP_UNSET}"}, expect: denied},
		{name: broken, http: {url: /q}, headers: {X-Requester: "a\nb"}, expect: denied},
		{name: chatter, http: {url: /q}, headers_command: [SELF, print, $TOKEN], env: {TOKEN: "${TOKEN}"}, expect: denied}]`),
		"pass pass unexpected-content pass pass setup setup setup setup pass")
	if posts.Load() != 1 {
		t.Errorf("%d posts", posts.Load())
	}
}

func TestCommands(t *testing.T) {
	t.Setenv("DOPPLER_TOKEN", upstreamKey)
	expect(t, check(t, "max_response: 40, command: [SELF, fail]", `env: {TOKEN: "${TOKEN}"}, probes: [
		{name: a, command: [SELF, print]},
		{name: b, command: [SELF, print, "<$DOPPLER_TOKEN> $KEYSWEEP_AGENT"], expect: {contains: <> bot}},
		{name: c, command: [SELF, print, $TOKEN], expect: {contains: series}},
		{name: d, command: [SELF, print, $TOKEN, $TOKEN]},
		{name: e, command: [SELF, fail]},
		{name: f, command: [SELF, hang], timeout: 200ms},
		{name: g, command: [./absent]},
		{name: h, tool: write, expect: denied}]`), "pass pass unexpected-content too-large command-failed timeout setup unreachable")
	expect(t, check(t, "command: [SELF, hang], timeout: 200ms", "probes: ["+readProbe+"]"), "timeout")
	expect(t, check(t, "", "probes: ["+readProbe+"]"), "setup")
}

// selfSigned writes a certificate and its key to one file.
func selfSigned(h *fixture.Host, name string) (tls.Certificate, string) {
	public, private, err := ed25519.GenerateKey(nil)
	h.Must(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	h.Must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	h.Must(err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	h.Write(name, "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n"))
	pair, err := tls.X509KeyPair(text, text)
	h.Must(err)
	return pair, h.Path(name)
}

func TestPrivateAuthoritiesAndClientCertificates(t *testing.T) {
	h := fixture.New(t)
	own, ownFile := selfSigned(h, "gateway.pem")
	client, clientFile := selfSigned(h, "client.pem")
	_, strangerFile := selfSigned(h, "stranger.pem")
	clients := x509.NewCertPool()
	clients.AddCert(client.Leaf)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{own}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients})
	h.Must(err)
	server := &http.Server{Handler: streamable(new(atomic.Int32), nil), ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	defer server.Close() //nolint:errcheck // the test is over
	gateway, probes := fmt.Sprintf("url: 'https://%s'", listener.Addr()), ", probes: ["+readProbe+"]"
	expect(t, check(t, gateway+", ca_file: "+ownFile, "client_cert: "+clientFile+probes), "pass pass")
	expect(t, check(t, gateway+", ca_file: "+ownFile, "client_cert: "+strangerFile+probes), "identity-refused")
	expect(t, check(t, gateway+", ca_file: "+strangerFile, "client_cert: "+clientFile+probes), "tls")
	expect(t, check(t, gateway+", ca_file: "+h.Path("/etc/passwd"), "client_cert: "+clientFile+probes), "setup")
}
