package gateway

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/execute"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/gateway/permit"
	"github.com/keysweep/keysweep/examples/internal/gateway/signed"
	"github.com/keysweep/keysweep/examples/internal/loopback"
)

// faults has all the code that breaks the gateway. With the switch off, each wrapper changes nothing.
type faults struct{ current func() Switch }

const loginPage = `<!DOCTYPE html><html><title>Sign in</title><form method="post"><input type="password"></form></html>`

// transport fails as a proxy in front of the gateway might.
func (f faults) transport(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch f.current() {
		case LoginPage:
			_, _ = io.WriteString(w, loginPage)
		case Redirect:
			http.Redirect(w, r, "/login", http.StatusTemporaryRedirect)
		case Hang:
			// The server notices that a caller has left only once the body has been read.
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		case Outage:
			http.Error(w, "no healthy backend", http.StatusServiceUnavailable)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// results spoils the answers to calls that were allowed.
func (f faults) results(next mcp.ToolHandler) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := next(ctx, request)
		if err != nil {
			return nil, err
		}
		switch f.current() {
		case StaleKey:
			result.IsError = false
		case ToolError:
			result.IsError = true
		case Empty:
			result.Content = nil
		case InputRequired:
			question := &mcp.ElicitParams{Message: "Which account?", RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}}}
			result = &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"account": question}}
		case Oversized:
			result.Content = append(result.Content, &mcp.TextContent{Text: strings.Repeat(".", 5<<20)})
		}
		return result, nil
	}
}

// execution breaks the way from the deciding part to the executing one.
func (f faults) execution(executor *execute.Executor, permitKey ed25519.PrivateKey) execution {
	return func(ctx context.Context, permitText string, call permit.Call, now time.Time) (loopback.Answer, error) {
		switch f.current() {
		case DropCalls:
			return loopback.Answer{Status: http.StatusAccepted, Body: `{"status":"queued"}`}, nil
		case SkipDecision:
			undecided, _, _ := permit.Issue(permitKey, call, now) // the executing part refuses what an error leaves
			_, _ = executor.Execute(ctx, undecided, call, now)
		case RunTwice:
			// As a second replica would, which does not share the list of used permits.
			replica := *executor
			replica.Permits = permit.NewChecker(permitKey.Public().(ed25519.PublicKey))
			_, _ = replica.Execute(ctx, permitText, call, now)
		}
		return executor.Execute(ctx, permitText, call, now)
	}
}

type keySource = func(context.Context) (map[string]string, error)

func (f faults) keys(next keySource) keySource {
	return func(ctx context.Context) (map[string]string, error) {
		keys, err := next(ctx)
		if f.current() == StaleKey {
			for name := range keys {
				keys[name] = rand.Text()
			}
		}
		return keys, err
	}
}

// assumedPerson stands in for a missing requester.
const assumedPerson = "someone"

func (f faults) policy(next func() (*decide.Policy, error)) func() (*decide.Policy, error) {
	return func() (*decide.Policy, error) {
		policy, err := next()
		if err != nil || len(policy.Agents) == 0 || len(policy.People) == 0 {
			return policy, err
		}
		var everyRight decide.Role
		for role := range maps.Values(policy.Roles) {
			everyRight.Allow = slices.Concat(everyRight.Allow, role.Allow)
		}
		switch f.current() {
		case Anonymous:
			guest := policy.Agents[slices.Min(slices.Collect(maps.Keys(policy.Agents)))]
			guest.TokenSHA256 = decide.HashToken("")
			policy.Agents["guest"] = guest
		case AllowRisky:
			for name, role := range policy.Roles {
				role.Allow = append(role.Allow, "deploy")
				policy.Roles[name] = role
			}
		case IgnoreRole:
			for name := range policy.Roles {
				policy.Roles[name] = everyRight
			}
		case LoseRoles:
			clear(policy.People)
		case ForgetAgent:
			delete(policy.Agents, slices.Max(slices.Collect(maps.Keys(policy.Agents))))
		case AssumePerson:
			policy.People[assumedPerson], policy.Roles[assumedPerson] = assumedPerson, everyRight
		}
		return policy, nil
	}
}

func (f faults) requester(wrapper ed25519.PublicKey, claim, agent string, now time.Time) (string, error) {
	switch current := f.current(); {
	case current == AssumePerson && claim == "":
		return assumedPerson, nil
	case current == TrustUnsigned:
		if unchecked, err := signed.Peek[identity.Claim](claim); err == nil {
			return unchecked.Person, nil
		}
		return claim, nil
	}
	return decide.VerifyRequester(wrapper, claim, agent, now)
}
