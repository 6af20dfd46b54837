package gateway

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
)

// knownDenials are narrow, since a service behind the gateway has refusals of
// its own, and one of those means that the call got through.
var knownDenials = []struct {
	how string
	declared.Denial
}{
	{"HTTP 401", declared.Denial{Status: http.StatusUnauthorized}},
	{"HTTP 403", declared.Denial{Status: http.StatusForbidden}},
	{"JSON-RPC error 403", declared.Denial{Code: new(http.StatusForbidden)}},
	{hiddenTool, declared.Denial{Status: http.StatusBadRequest, Code: new(-32602), Pattern: regexp.MustCompile(`^Unknown tool`)}},
	{"with Docker MCP Gateway's denial message", declared.Denial{Pattern: regexp.MustCompile(`^(?:Error[^:]{0,100}: )?(?:calling "tools/call": )?policy denied tool`)}},
	{"with ContextForge's denial message", declared.Denial{Code: new(-32003), Pattern: regexp.MustCompile(`(?i)access denied|not authorized`)}},
	{"with ContextForge's denial message", declared.Denial{Pattern: regexp.MustCompile(`^(?:Access denied$|tool_pre_invoke blocked by plugin )`)}},
	{"with LiteLLM's denial message", declared.Denial{Pattern: regexp.MustCompile(`^(?:Error: )?(?:User not allowed to call this tool|(?:\{'error': ["'])?Tool \S+ is not allowed for (?:your key/team|server) )`)}},
}

const (
	hiddenTool = "by saying that there is no such tool, as agentgateway does"
	mayBeTypo  = "the gateway says that there is no such tool, and lists it for none of the probes' callers, so the name may be misspelt; " +
		`add a probe for a caller who is allowed the tool, or check the name and describe this answer under "denials"`
)

// denialIn says how the gateway denied, or "" if it did not.
func (c Checker) denialIn(a *answer) string {
	if a.turnedAway {
		return a.broken.cause
	}
	if a.broken.failed() {
		return ""
	}
	for i, d := range c.Gateway.Denials {
		// An error page of an outage can have any words in it.
		if a.fits(d) && (d.Status != 0 || a.fault().reason != reasonOutage) {
			return fmt.Sprintf(`as item %d of "denials" describes`, i+1)
		}
	}
	if a.delivered && !a.isError || a.fault().reason == reasonOutage || a.fault() == pluginObjected {
		return ""
	}
	for _, known := range knownDenials {
		if a.fits(known.Denial) {
			return known.how
		}
	}
	return ""
}

func (a *answer) fits(d declared.Denial) bool {
	return (d.Status == 0 || d.Status == a.status) && (d.Code == nil || a.code != nil && *a.code == *d.Code) && (d.Pattern == nil || a.says(d.Pattern))
}

// refusesCaller reports whether a denial was of the caller, whatever the call.
func (a *answer) refusesCaller() bool {
	return a.atDoor || a.turnedAway || a.status == http.StatusUnauthorized
}

// judgeDenial passes only a denial of the very thing that the probe is about.
func (c Checker) judgeDenial(ctx context.Context, k call, a *answer) finding {
	how, fault := c.denialIn(a), a.fault()
	// The same call has just passed with an identity.
	if k.anonymous && how == "" && (fault.reason == reasonLogin || a.status/100 == 3) {
		how = "redirected to a login page"
	}
	switch {
	case how == hiddenTool && a.lookalike:
		return finding{reasonUnknownTool, "the gateway has no tool of this name, but offers one that differs only in spelling or by a prefix"}
	case how != "" && a.refusesCaller() && !k.anonymous && !c.acceptsAgent(ctx, k):
		return finding{reasonIdentity, "the agent's own identity is not accepted, so this denial proves nothing: " + how}
	case how != "":
		return finding{cause: "denied: " + how}
	case fault.reason == reasonToolError || fault.reason == reasonProtocol && a.code != nil:
		fault.cause += `. keysweep does not recognise that as a denial, so the call may have got through; if it is a denial, describe it under "denials"`
		return fault
	case fault.failed():
		fault.cause += ". That is not a denial"
		return fault
	case k.anonymous:
		return finding{ReasonNotDenied, "the gateway served a caller with no identity"}
	}
	return finding{ReasonNotDenied, "the gateway did not deny the call, so it was really made"}
}

// acceptsAgent tells a refused requester from an agent whose token has expired, which fails every call.
func (c Checker) acceptsAgent(ctx context.Context, k call) bool {
	if !k.Override.Given() {
		return false
	}
	if k.Tool == "" { // no request is known to be safe; the agent's other probes will show it
		return true
	}
	k.Override, k.sessionOnly = declared.Identity{}, true
	return !c.ask(ctx, k).atDoor
}

// A madeCall says how a call was denied, if it was, and where its outcome is.
type madeCall struct {
	call
	index  int
	denial string
	// offered has the names of the tools that its caller was shown.
	offered []string
}

// doubtHiddenTools lets a tool count as hidden from one caller only if it was offered to another.
//
// The other caller must be in the same run and at the same address. The probe fails if the gateway
// offers the tool under a prefix.
func (c Checker) doubtHiddenTools(made []madeCall, outcomes []inventory.Probe) {
	for _, m := range made {
		shows := func(w madeCall) bool { return slices.Contains(w.offered, m.Tool) && c.door(w.call) == c.door(m.call) }
		if outcome := &outcomes[m.index]; m.denial == hiddenTool && outcome.Result == inventory.Pass && !slices.ContainsFunc(made, shows) {
			outcome.Result, outcome.Cause = inventory.Unproved, mayBeTypo
		}
	}
}

// doubtDenials fails the denial probes of an agent that is denied everything, as when its signature is wrong.
//
// They fail if one of the agent's calls that should work was denied, and none passed with its own
// identity. Only the calls to the denial probe's address count, or all calls if there are none.
func (c Checker) doubtDenials(made []madeCall, outcomes []inventory.Probe) {
	// A command has an identity of its own, so it is no witness.
	witnesses := slices.DeleteFunc(slices.Clone(made), func(m madeCall) bool { return m.Expect.Denied || m.Command.Given() })
	for _, m := range made {
		outcome := &outcomes[m.index]
		if !m.Expect.Denied || outcome.Result != inventory.Pass {
			continue
		}
		nearest := slices.DeleteFunc(slices.Clone(witnesses), func(w madeCall) bool { return c.door(w.call) != c.door(m.call) })
		if len(nearest) == 0 {
			nearest = witnesses
		}
		vouches := func(w madeCall) bool { return outcomes[w.index].Result == inventory.Pass && !w.Override.Given() }
		if slices.ContainsFunc(nearest, func(w madeCall) bool { return w.denial != "" }) && !slices.ContainsFunc(nearest, vouches) {
			outcome.Result, outcome.Reason = inventory.Fail, reasonIdentity
			outcome.Cause = "the calls that should work are denied too, so this denial proves nothing"
		}
	}
}
