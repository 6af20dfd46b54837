package gateway

import (
	"testing"
	"time"

	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/upstream"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestReadsAreAllowedAndRiskyToolsDeniedByDefault(t *testing.T) {
	r := newRig(t)
	r.call(r.as("victor"), "query_metrics", up, `^\{"series"`)
	r.call(r.as("victor"), "list_tickets", nil, ran)
	r.call(r.as("victor"), "close_ticket", ticket, approvable)
	r.call(r.as("victor"), "deploy", release, approvable)
	r.call(r.as("gus"), "list_tickets", nil, approvable)
	r.call(r.as("stranger"), "list_tickets", nil, "Access denied: stranger has no role")
	r.wantCalls(upstream.ListTickets, 1)
	r.wantCalls(upstream.CloseTicket, 0)
	r.wantCalls(upstream.Deploy, 0)
}

func TestBothRoleAndAgentMustAllowAndAChangeCountsAtOnce(t *testing.T) {
	r := newRig(t)
	r.call(r.as("alice"), "close_ticket", ticket, ran)
	r.editPolicy("allow: [deploy, close_ticket]", "allow: [deploy], deny: [list_tickets]")
	r.call(r.as("alice"), "close_ticket", ticket, "Access denied: bot may not")
	r.call(r.as("alice"), "list_tickets", nil, "Access denied: bot may not")
	r.editPolicy("alice: engineer", "alice: viewer")
	r.call(r.as("alice"), "close_ticket", ticket, approvable)
	r.editPolicy("victor: viewer", "victor: engineer")
	r.call(r.as("victor"), "close_ticket", ticket, ran)
	r.wantCalls(upstream.CloseTicket, 2)
}

func TestABrokenPolicyAllowsNothing(t *testing.T) {
	r := newRig(t)
	for _, edit := range [][2]string{
		{"roles:", "roles: ["},
		{"deny:", "denny:"},
		{"gus: guest", "gus: gust"},
		{`wrapper_key: "`, `wrapper_key: "00`},
		{decide.HashToken(r.client.Token), decide.HashToken("")},
		{r.policy, ""},
	} {
		r.editPolicy(edit[0], edit[1])
		r.call(r.as("alice"), "list_tickets", nil, "Service Unavailable")
	}
	r.wantCalls(upstream.ListTickets, 0)
}

func TestWithNoRequesterOnlyReadsRun(t *testing.T) {
	r := newRig(t)
	r.call("", "list_tickets", nil, ran)
	r.call("", "close_ticket", ticket, "Access denied: with no human requester")
	r.wantCalls(upstream.CloseTicket, 0)
}

func TestOnlyAFreshClaimFromTheAgentsWrapperNamesARequester(t *testing.T) {
	r, now := newRig(t), time.Now()
	alice := identity.Claim{Person: "alice", Agent: "bot"}
	for claim, want := range map[string]string{
		"alice":                      "has no valid signature",
		r.sign(newKey(), alice, now): "has no valid signature",
		r.sign(r.wrapper, alice, now.Add(-identity.Lifetime)):                   "has expired",
		r.sign(r.wrapper, identity.Claim{Person: "alice", Agent: "other"}, now): "was signed for something else",
	} {
		r.call(claim, "close_ticket", ticket, "Access denied: the requester's identity "+want)
		r.call(claim, "list_tickets", nil, "Access denied")
	}
	r.wantCalls(upstream.CloseTicket, 0)
}

func TestAnUnknownAgentGetsNoSession(t *testing.T) {
	r := newRig(t)
	for _, r.client.Token = range []string{"", decide.HashToken(r.client.Token), mint.Opaque(32)} {
		r.call(r.as("alice"), "list_tickets", nil, "Unauthorized")
	}
	r.wantCalls(upstream.ListTickets, 0)
}

func TestOnlyReadsCarryTheReadOnlyHint(t *testing.T) {
	r := newRig(t)
	session, err := r.client.Connect(t.Context(), "")
	r.Must(err)
	defer func() { _ = session.Close() }()
	listed, err := session.ListTools(t.Context(), nil)
	r.Must(err)
	want := map[string]bool{"query_metrics": true, "list_tickets": true, "close_ticket": false, "deploy": false}
	for _, tool := range listed.Tools {
		if tool.Annotations.ReadOnlyHint != want[tool.Name] {
			t.Errorf("%s has the wrong hint", tool.Name)
		}
	}
	if len(listed.Tools) != len(want) {
		t.Errorf("%d tools are listed", len(listed.Tools))
	}
}
