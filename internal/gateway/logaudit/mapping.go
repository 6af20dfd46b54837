package logaudit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
)

// usualInFlight is twice what the reference gateway allows a permit and a call together.
const usualInFlight = 2 * time.Minute

type patterns = declared.LinePatterns

// formats has a mapping for each of declared.LogFormats. docs/reference/gateway-audit.md names their sources.
var formats = map[string]declared.LogMapping{
	"reference": {
		Time: []string{"time"}, Agent: []string{"agent"}, Requester: []string{"requester"}, Approver: []string{"approver"},
		Tool: []string{"tool"}, Permit: []string{"permit"}, Status: []string{"status"},
		Denied:  patterns{{"decision": "denied"}},
		Allowed: patterns{{"decision": "allowed"}},
		// A call whose permit the executing part refused did not run.
		Other:  patterns{{"decision": "approved"}, {"error": "the permit *", "status": ""}},
		Ran:    patterns{{"decision": "", "tool": "*", "call": "*"}},
		Failed: patterns{{"error": "*"}, {"status": "3*|4*|5*"}},
	},
	"agentgateway": {
		Time: []string{"time"}, Agent: []string{"jwt.sub", "src.identity"},
		Server: []string{"mcp.target"}, Tool: []string{"gen_ai.tool.name"}, Status: []string{"mcp.error.code", "http.status"},
		// It answers a call that its policy forbids as if there were no such tool.
		Denied: patterns{
			{"mcp.method.name": "tools/call", "error": "mcp: Unknown tool: *|mcp: mcpGuardrails rejected*"},
			{"http.status": "401|403", "reason": "JwtAuth|Oidc|BasicAuth|APIKeyAuth|ExtAuth|Authorization"},
		},
		Ran:    patterns{{"mcp.method.name": "tools/call"}},
		Failed: patterns{{"error": "*"}, {"mcp.error.code": "*"}, {"http.status": "4*|5*"}},
	},
	"toolhive": {
		Time: []string{"logged_at", "time"}, Agent: []string{"delegation.chain.0.sub", "subjects.client_name", "subjects.user_id"}, Requester: []string{"subjects.user"},
		Server: []string{"metadata.extra.backend_name", "component"}, Tool: []string{"target.name"}, Status: []string{"metadata.extra.jsonrpc_error_code"},
		// A caller that fails to sign in is refused before its request has a type.
		Denied: patterns{{"type": "mcp_tool_call|http_request", "outcome": "denied"}},
		Ran:    patterns{{"type": "mcp_tool_call"}},
		Failed: patterns{{"outcome": "failure|error|application_error"}, {"data.response.result.isError": "true"}},
	},
}

// complete fills in what m leaves out. A mapping that names its own time and no format starts from nothing.
func complete(m declared.LogMapping) (declared.LogMapping, error) {
	if m.Format == "" && m.Time == nil {
		m.Format = declared.LogFormats[0]
	}
	base, known := formats[m.Format]
	if !known && m.Format != "" {
		return m, fmt.Errorf("the format of the logs must be one of %s", strings.Join(declared.LogFormats, ", "))
	}
	for own, usual := range map[*[]string][]string{
		&m.Time: base.Time, &m.Agent: base.Agent, &m.Requester: base.Requester, &m.Approver: base.Approver,
		&m.Server: base.Server, &m.Tool: base.Tool, &m.Permit: base.Permit, &m.Status: base.Status,
	} {
		if *own == nil {
			*own = usual
		}
	}
	for own, usual := range map[*patterns]patterns{&m.Denied: base.Denied, &m.Allowed: base.Allowed, &m.Other: base.Other, &m.Ran: base.Ran, &m.Failed: base.Failed} {
		if *own == nil {
			*own = usual
		}
	}
	m.InFlight = cmp.Or(m.InFlight, usualInFlight)
	switch {
	case m.Agent == nil || m.Tool == nil || m.Ran == nil || m.Failed == nil || m.Denied == nil:
		return m, errors.New(`the inventory's "logs" needs a "format", or else all of "time", "agent", "tool", "denied", "ran" and "failed"`)
	case (m.Permit == nil) != (m.Allowed == nil):
		return m, errors.New(`the inventory's "logs" needs both "permit" and "allowed" to join decisions to executions, or neither if one line has both`)
	}
	return m, nil
}
