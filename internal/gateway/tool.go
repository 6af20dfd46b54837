package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

const (
	maxToolPages = 100
	// lastWithInitialize is the last version of the protocol whose sessions do not begin with server/discover.
	lastWithInitialize = "2025-11-25"
)

var errUnlisted = errors.New("the tools were not listed")

// askTool lists the tools first, as the protocol derives a call's headers from that list.
//
// Over streamable HTTP, the newest protocol version is offered first. Over SSE and stdio the session
// starts with "initialize", and a stdio gateway that refuses that is started again for the newest version.
func (c Checker) askTool(ctx context.Context, k call, who caller) *answer {
	var options mcp.ClientSessionOptions
	// An older server may end or fall silent at server/discover, and here that takes the connection with it.
	if c.overStdio(k.Probe) || c.Gateway.SSE {
		options.ProtocolVersion = lastWithInitialize
	}
	a, err := c.inSession(ctx, k, who, options, !k.sessionOnly)
	if a.overStdio && a.atDoor && a.code != nil && !errors.Is(err, errUnlisted) && c.denialIn(a) == "" { // it may know only newer ones
		options.ProtocolVersion = ""
		a, err = c.inSession(ctx, k, who, options, !k.sessionOnly)
	}
	// A refused list can end the session, and says nothing of the call.
	if errors.Is(err, errUnlisted) && ctx.Err() == nil && !k.listOnly {
		a, _ = c.inSession(ctx, k, who, options, false)
	}
	return a
}

func (c Checker) inSession(ctx context.Context, k call, who caller, options mcp.ClientSessionOptions, list bool) (*answer, error) {
	t := &recorder{limit: c.Gateway.MaxResponse, trace: who.trace}
	transport, end, err := c.transport(ctx, k, who, t)
	if err != nil {
		return &answer{broken: finding{reasonSetup, err.Error()}, atDoor: true}, err
	}
	defer end()
	failed := func(err error, atDoor bool) (*answer, error) {
		a := t.answer()
		a.readMessages()
		a.late, a.atDoor, a.overStdio = ctx.Err() != nil, atDoor, c.overStdio(k.Probe)
		a.turnedAway = a.turnedAway && (atDoor || !a.overStdio)
		return a, err
	}
	// Left on, the SDK answers "input required" by sending the call again.
	client := mcp.NewClient(&mcp.Implementation{Name: "keysweep", Version: "1"},
		&mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(ctx, transport, &options)
	if err != nil {
		return failed(err, true)
	}
	defer session.Close() //nolint:errcheck // the answer is in
	if k.sessionOnly {
		return &answer{}, nil
	}
	var tools []*mcp.Tool
	if list {
		if tools, err = listTools(ctx, session); err != nil {
			return failed(errUnlisted, true)
		}
	}
	if k.listOnly {
		t.answer() // for the trace
		return &answer{delivered: true, tools: tools}, nil
	}
	params := &mcp.CallToolParams{Name: k.Tool}
	if k.Body != nil {
		params.Arguments = json.RawMessage(k.Body)
	}
	var a *answer
	if result, err := session.CallTool(ctx, params); err != nil {
		a, _ = failed(err, false)
	} else {
		a = answerOf(result, t)
	}
	a.came = time.Now()
	a.noteListing(k.Tool, tools)
	return a, nil
}

func (c Checker) transport(ctx context.Context, k call, who caller, t *recorder) (transport mcp.Transport, end func(), err error) {
	if c.overStdio(k.Probe) {
		return c.startGateway(ctx, who, t)
	}
	ctx, end = context.WithCancel(ctx)
	withIdentity, err := c.newIdentityTransport(ctx, k, who, t)
	if err != nil {
		end()
		return nil, nil, err
	}
	address, client := withIdentity.origin.String(), outbound.NewClient(withIdentity)
	if c.Gateway.SSE {
		return &mcp.SSEClientTransport{Endpoint: address, HTTPClient: client}, end, nil
	}
	return &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, DisableStandaloneSSE: true, OAuthHandler: who.oauthHandler()}, end, nil
}

func listTools(ctx context.Context, session *mcp.ClientSession) (tools []*mcp.Tool, err error) {
	params := &mcp.ListToolsParams{}
	for range maxToolPages {
		page, err := session.ListTools(ctx, params)
		if err != nil {
			return nil, err
		}
		if tools, params = append(tools, page.Tools...), (&mcp.ListToolsParams{Cursor: page.NextCursor}); page.NextCursor == "" {
			break
		}
	}
	return slices.DeleteFunc(tools, func(tool *mcp.Tool) bool { return tool == nil }), nil
}

func answerOf(result *mcp.CallToolResult, t *recorder) *answer {
	a := t.answer()
	structured := a.readMessages()
	if a.delivered, a.isError, a.code, a.parts = true, result.IsError, nil, nil; result.NeedsInput() {
		a.broken = inputRequired
	} else if a.broken != inputRequired { // what ended after the result came does not undo it
		a.broken, a.turnedAway = finding{}, false
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			a.parts = append(a.parts, content.Text)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				a.parts = append(a.parts, content.Resource.Text)
			}
		case *mcp.ResourceLink:
			a.parts = append(a.parts, content.URI)
		}
	}
	if structured != nil {
		a.parts = append(a.parts, string(structured))
	}
	return a
}

func (a *answer) noteListing(name string, tools []*mcp.Tool) {
	spelling := func(name string) string { return "_" + strings.Join(classify.Words(name), "_") }
	for _, tool := range tools {
		a.offered = append(a.offered, tool.Name)
		readOnly := tool.Annotations != nil && tool.Annotations.ReadOnlyHint
		if tool.Name == name {
			a.readOnly = readOnly
		} else if !readOnly && strings.HasSuffix(spelling(tool.Name), spelling(name)) {
			a.lookalike = true
		}
	}
}
