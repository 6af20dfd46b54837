// Package gateway is a small MCP gateway of the design that keysweep audits.
//
//	agent -> front.go -> decide -> permit -> execute -> service
//
// Start with callTool in front.go. The switches that break it are in
// switches.go and faults.go, and wrap the parts from outside.
//
// Both the person's role and the agent must permit a call. With no human requester only reads are allowed,
// so a read that the agent must never make belongs under the agent's "deny", not a role's. A denial is
// JSON-RPC error 403, an unknown agent gets HTTP 401, and a gateway that cannot decide answers 503.
//
// A denied call is approved by someone else with a button in the Slack thread, and in no other way: see slack.go.
//
// It is a model to read, not to deploy. Both parts share a process, where real ones would each have an
// account or a machine. It has no TLS, and keeps approvals in memory. Until a signed name expires, the
// agent can use it for any call that the person may make.
package gateway

import (
	"crypto/ed25519"
	"net/http"
	"time"

	"github.com/keysweep/keysweep/examples/internal/dopplerfetch"
	"github.com/keysweep/keysweep/examples/internal/gateway/button"
	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/execute"
	"github.com/keysweep/keysweep/examples/internal/gateway/permit"
)

// The gateway's paths. Slack sends presses of buttons to SlackPath.
const (
	mcpPath   = "/mcp"
	SlackPath = "/slack/interactions"
)

// A Config has the gateway's files and neighbours.
type Config struct {
	PolicyFile, DecisionLog, ExecutionLog string
	UpstreamURL                           string
	// Doppler reads the gateway's own config. Only the executing part gets it.
	Doppler dopplerfetch.Client
	Slack   *button.App
	Now     func() time.Time
	// Switch is asked at each request how the gateway is to be broken.
	Switch func() Switch
}

// New returns the gateway as a handler.
func New(config Config) (http.Handler, error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	faults := faults{config.Switch}
	decider := &decide.Decider{
		Policy:    faults.policy(func() (*decide.Policy, error) { return decide.Load(config.PolicyFile) }),
		Requester: faults.requester,
		ReadOnly:  map[string]bool{},
		PermitKey: privateKey,
		Log:       config.DecisionLog,
	}
	executor := &execute.Executor{
		Permits: permit.NewChecker(publicKey),
		Keys:    faults.keys(config.Doppler.Download),
		Routes:  map[string]execute.Route{},
		Log:     config.ExecutionLog,
	}
	for _, t := range tools {
		decider.ReadOnly[t.name] = t.readOnly
		executor.Routes[t.name] = execute.Route{URL: config.UpstreamURL + t.path, KeyName: t.keyName}
	}
	front := front{decider, faults.execution(executor, privateKey), config.Slack, config.Now}
	mux := http.NewServeMux()
	mux.Handle(mcpPath, front.admit(serveTools(faults.results(front.callTool))))
	mux.HandleFunc("POST "+SlackPath, front.press)
	return faults.transport(mux), nil
}
