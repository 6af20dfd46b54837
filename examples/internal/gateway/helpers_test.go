package gateway

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/examples/internal/agent"
	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/examples/internal/dopplerfetch"
	"github.com/keysweep/keysweep/examples/internal/gateway/button"
	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/slackapi"
	"github.com/keysweep/keysweep/examples/internal/upstream"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const policyTemplate = `
agents:
  bot: {token_sha256: "%s", wrapper_key: "%x", allow: [deploy, close_ticket]}
roles:
  viewer: {}
  guest: {deny: [list_tickets]}
  engineer: {allow: [close_ticket]}
  lead: {approve: [deploy]}
people: {victor: viewer, gus: guest, alice: engineer, lena: lead, leo: lead}
slack: {U0alice: alice, U0lena: lena, U0leo: leo}
`

type object = map[string]any

var (
	thread  = identity.Thread{Channel: "C0OPS", TS: "1700000000.000100"}
	up      = object{"query": "up"}
	release = object{"service": "checkout", "version": "v42"}
	ticket  = object{"ticket": 101, "dry_run": true}
)

// A rig is a gateway with its neighbours, and one agent's way to it.
type rig struct {
	*fixture.Host
	t       *testing.T
	url     string
	client  agent.Gateway
	wrapper ed25519.PrivateKey
	policy  string
	keys    map[string]string
	doppler *dopplerapi.API
	service *upstream.Service
	slack   *slackapi.Workspace
}

func newRig(t *testing.T) *rig {
	r := &rig{Host: fixture.New(t), t: t, doppler: dopplerapi.New(), wrapper: newKey()}
	r.keys = map[string]string{upstream.MetricsKey: mint.Hex(32), upstream.TicketsKey: mint.Opaque(32), upstream.DeployKey: mint.Opaque(32)}
	r.service = upstream.New(r.keys)
	r.doppler.AddConfig("gateway", "prd")
	for name, value := range r.keys {
		r.doppler.Set("gateway", "prd", name, value)
	}
	r.slack = &slackapi.Workspace{BotToken: mint.SlackBot(), SigningSecret: mint.Hex(32)}
	handler, err := New(Config{
		Slack: button.New(r.Serve(r.slack.ServeHTTP)+slackapi.APIPath, r.slack.BotToken, r.slack.SigningSecret), Now: time.Now,
		PolicyFile: r.Path("policy"), DecisionLog: r.Path("decisions"), ExecutionLog: r.Path("executions"),
		UpstreamURL: r.Serve(r.service.ServeHTTP),
		Doppler:     dopplerfetch.Client{APIHost: r.Serve(r.doppler.ServeHTTP), Token: r.doppler.ServiceToken("gateway", "prd")},
		Switch:      func() Switch { return Off },
	})
	r.Must(err)
	r.url = r.Serve(handler.ServeHTTP)
	r.client = agent.Gateway{URL: r.url + mcpPath, Token: mint.Opaque(32)}
	r.policy = fmt.Sprintf(policyTemplate, decide.HashToken(r.client.Token), r.wrapper.Public())
	r.Write("policy", r.policy)
	return r
}

func newKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(mint.Bytes(ed25519.SeedSize)) }

// editPolicy starts from the first policy each time.
func (r *rig) editPolicy(from, to string) {
	if !strings.Contains(r.policy, from) {
		r.t.Fatalf("the policy has no %q", from)
	}
	r.Write("policy", strings.Replace(r.policy, from, to, 1))
}

func (r *rig) sign(key ed25519.PrivateKey, claim identity.Claim, when time.Time) string {
	text, err := identity.Sign(key, claim, when)
	r.Must(err)
	return text
}

func (r *rig) as(person string) string {
	return r.sign(r.wrapper, identity.Claim{Person: person, Agent: "bot", Thread: thread}, time.Now())
}

// call expects an answer, or an error, that matches want. It returns the last group.
func (r *rig) call(claim, tool string, arguments any, want string) string {
	r.t.Helper()
	text, err := r.client.Call(r.t.Context(), agent.Task{Claim: claim, Tool: tool, Arguments: arguments})
	if err != nil {
		text = "error: " + err.Error()
	}
	groups := regexp.MustCompile(want).FindStringSubmatch(text)
	if groups == nil {
		r.t.Fatalf("%s gave %q, want %s", tool, text, want)
	}
	return groups[len(groups)-1]
}

// The patterns for call.
const (
	ran        = `^\{`
	approvable = `Access denied.*approve request (\w+)`
)

// press returns what Slack would send if person pressed the button of a request.
func (r *rig) press(person, id string) slackapi.Interaction {
	r.t.Helper()
	body, shown := r.slack.Press("U0"+person, id)
	if !shown {
		r.t.Fatalf("no button for %s among %+v", id, r.slack.Messages())
	}
	return slackapi.Sign(r.slack.SigningSecret, body, time.Now())
}

func (r *rig) send(what string, press slackapi.Interaction, wantStatus int) {
	r.t.Helper()
	status, err := press.Send(r.url + SlackPath)
	if r.Must(err); status != wantStatus {
		r.t.Fatalf("%s gave %d, want %d", what, status, wantStatus)
	}
}

// approve presses the button, and expects a reply in the thread.
func (r *rig) approve(id, person, want string) {
	r.t.Helper()
	r.send("a press", r.press(person, id), http.StatusOK)
	messages := r.slack.Messages()
	if reply := messages[len(messages)-1]; !strings.Contains(reply.Text, want) || reply.Thread != thread.TS || reply.Channel != thread.Channel {
		r.t.Fatalf("the press of %s gave %+v, want %q in the thread", person, reply, want)
	}
}

func (r *rig) wantCalls(path string, want int) {
	r.t.Helper()
	if got := len(r.service.Calls(path)); got != want {
		r.t.Fatalf("%s got %d calls, want %d", path, got, want)
	}
}

func (r *rig) read(name string) string {
	data, err := os.ReadFile(r.Path(name))
	r.Must(err)
	return string(data)
}
