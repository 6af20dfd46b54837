package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/examples/internal/gateway/button"
	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/gateway/permit"
	"github.com/keysweep/keysweep/examples/internal/loopback"
)

type execution = func(ctx context.Context, permitText string, call permit.Call, now time.Time) (loopback.Answer, error)

// The front speaks MCP, and carries permits from one part to the other.
type front struct {
	decider *decide.Decider
	execute execution
	slack   *button.App
	now     func() time.Time
}

func (f front) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	arguments, err := canonical(request.Params.Arguments)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the arguments are not an object"}
	}
	call, header := permit.Call{Tool: request.Params.Name, Arguments: arguments}, request.Extra.Header
	permitText, err := f.decider.Decide(decide.Request{Token: bearer(header), Claim: header.Get(identity.Header), Call: call}, f.now())
	if err != nil {
		status, message := refusal(err)
		return nil, &jsonrpc.Error{Code: int64(status), Message: message + f.offerApproval(ctx, err, header.Get(identity.Header), call)}
	}
	answer, err := f.execute(ctx, permitText, call, f.now())
	if err != nil {
		return textResult(err.Error(), true), nil
	}
	return textResult(answer.Body, !answer.OK()), nil
}

// admit keeps unknown callers from even opening a session.
func (f front) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := f.decider.Admit(bearer(r.Header), f.now()); err != nil {
			refuse(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refusal keeps a denial apart from a failure, so that a check of the policy cannot pass on an outage.
func refusal(err error) (status int, message string) {
	if denial, ok := errors.AsType[*decide.Denial](err); ok {
		return http.StatusForbidden, "Access denied: " + denial.Reason
	}
	if errors.Is(err, decide.ErrUnknownAgent) {
		return http.StatusUnauthorized, err.Error()
	}
	return http.StatusServiceUnavailable, "the gateway cannot decide; see its log"
}

func refuse(w http.ResponseWriter, err error) {
	status, message := refusal(err)
	http.Error(w, message, status)
}

func serveTools(handler mcp.ToolHandler) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "rehearsal-gateway", Version: "1"}, nil)
	for _, t := range tools {
		hints := &mcp.ToolAnnotations{ReadOnlyHint: t.readOnly}
		server.AddTool(&mcp.Tool{Name: t.name, Description: t.description, InputSchema: t.schema(), Annotations: hints}, handler)
	}
	// With no sessions, each request must prove who is asking.
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
}

// canonical gives equal arguments one spelling, so that what is approved, permitted and sent is the same text.
func canonical(raw json.RawMessage) (string, error) {
	var arguments map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&arguments); err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if arguments == nil {
		return "{}", nil
	}
	text, err := json.Marshal(arguments)
	return string(text), err
}

func bearer(header http.Header) string {
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
}

func textResult(text string, isError bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: isError}
}
