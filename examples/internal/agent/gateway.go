package agent

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/internal/outbound"
)

// A Gateway is the agent's way to its tools.
type Gateway struct{ URL, Token string }

// A Task is what the wrapper hands to the agent. It names the tool, since this agent has no model to choose one.
type Task struct {
	// Claim is the requester's signed identity, or empty if no person is asking.
	Claim     string
	Tool      string
	Arguments any
}

// Connect opens a session on behalf of a claim's person.
func (g Gateway) Connect(ctx context.Context, claim string) (*mcp.ClientSession, error) {
	// The SDK would otherwise repeat a call that asks for input, even one that writes.
	options := &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	transport := &mcp.StreamableClientTransport{Endpoint: g.URL, HTTPClient: outbound.NewClient(credentials{g.Token, claim}), DisableStandaloneSSE: true}
	return mcp.NewClient(&mcp.Implementation{Name: "rehearsal-agent", Version: "1"}, options).Connect(ctx, transport, nil)
}

// Call returns the text of a tool's result.
func (g Gateway) Call(ctx context.Context, task Task) (string, error) {
	session, err := g.Connect(ctx, task.Claim)
	if err != nil {
		return "", err
	}
	defer func() { _ = session.Close() }()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: task.Tool, Arguments: task.Arguments})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text.WriteString(part.Text)
		}
	}
	switch {
	case result.NeedsInput():
		return "", errors.New("the tool asked for more input")
	case result.IsError:
		return "", errors.New("the tool failed: " + strings.TrimSpace(text.String()))
	}
	return text.String(), nil
}

type credentials struct{ token, claim string }

func (c credentials) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if c.claim != "" {
		request.Header.Set(identity.Header, c.claim)
	}
	return outbound.NewTransport(nil).RoundTrip(request)
}
