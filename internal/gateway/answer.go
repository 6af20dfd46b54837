package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/text/lazy"
)

// The reasons of a failure are part of the JSON.
const (
	reasonContent       = "unexpected-content"
	reasonWrapped       = "wrapped-error"
	reasonToolError     = "tool-error"
	reasonEmpty         = "empty"
	reasonInput         = "input-required"
	reasonLogin         = "login-page"
	reasonRedirect      = "redirect"
	reasonUnknownTool   = "unknown-tool"
	reasonDenied        = "denied"
	reasonIdentity      = "identity-refused"
	reasonTooLarge      = "too-large"
	reasonUnreachable   = "unreachable"
	reasonTLS           = "tls"
	reasonOutage        = "outage"
	reasonProtocol      = "protocol"
	reasonCommandFailed = "command-failed"
	reasonSetup         = "setup"
)

// ReasonTimeout is also that of a probe which was interrupted.
const ReasonTimeout = "timeout"

// ReasonNotDenied is the one reason that says the gateway is open, and not just down.
const ReasonNotDenied = "not-denied"

// A finding is a failure if it has a reason.
type finding struct{ reason, cause string }

func (f finding) failed() bool { return f.reason != "" }

// An answer is what came back from one call, whatever carried it.
type answer struct {
	// broken says why there is nothing to judge, and late that this is for want of time.
	broken finding
	late   bool
	// atDoor says that it ended before the call itself was sent.
	atDoor bool
	// turnedAway says that the gateway would not connect or start for this caller.
	turnedAway bool
	overStdio  bool

	// came is set where closing the session follows, which is no part of the latency.
	came   time.Time
	status int
	// code is that of a JSON-RPC error.
	code *int
	// delivered says that a result came, and isError that it is marked so.
	delivered, isError bool
	// parts are the texts of the result, or else of the error.
	parts []string

	// readOnly is the gateway's word for the tool. lookalike says that it lists one with nearly that name.
	readOnly, lookalike bool
	// offered has the names of the tools that it lists.
	offered []string
	// tools is that list in full, for a call that asks for no more.
	tools []*mcp.Tool
	// mask hides the caller's identity, which a server can repeat.
	mask *mask
}

// Format keeps what the gateway sent out of anything printed.
func (*answer) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "an answer") }

func (a *answer) says(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(a.parts, pattern.MatchString)
}

// documents returns the parts that are JSON.
func (a *answer) documents() (documents []any) {
	for _, part := range a.parts {
		if document, ok := parseJSON([]byte(part)); ok {
			documents = append(documents, document)
		}
	}
	return documents
}

// parseJSON keeps every digit of a number.
func parseJSON(data []byte) (document any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return document, json.Valid(data) && decoder.Decode(&document) == nil
}

var (
	webPage     = lazy.Regexp(`(?i)^[^<]{0,200}<(?:!doctype html|html|head|body|form)\b`)
	signIn      = lazy.Regexp(`(?is)type=["']?password|<(?:title|h1|form|button)\b[^<]{0,200}\b(?:(?:sign|log)[ _-]?(?:in|on)|sso)\b`)
	unknownTool = lazy.Regexp(`(?i)unknown tool|no such tool|\btool\b.{0,100}\bnot found`)
	// ContextForge words a plugin's objection in this way whenever it is raised, and with any HTTP status.
	pluginViolation = lazy.Regexp(`(?:^|")(?:Plugin Violation: |tool_post_invoke blocked by plugin )`)
	pluginRateLimit = lazy.Regexp(`^tool_pre_invoke blocked by plugin \S+ RATE_LIMIT`)
	// cannotAsk is what a server says when a tool wants input from a client that offers none.
	cannotAsk = lazy.Regexp(`(?i)not support.{0,20}elicitation|elicitation.{0,20}not support`)
)

var pluginObjected = finding{reasonToolError, "a gateway plugin blocked the call, possibly after the tool had already run"}

// fault words an answer that is no result. It is zero for one whose content can be judged.
func (a *answer) fault() finding {
	switch {
	case a.broken.failed():
		return a.broken
	case a.status/100 == 3:
		return finding{reasonRedirect, a.httpStatus() + ", a redirect, which keysweep does not follow; check the url, and whether a login page is in front of the gateway"}
	case a.status == http.StatusTooManyRequests || a.status/100 == 5:
		return finding{reasonOutage, a.httpStatus()}
	case a.isError && a.says(pluginRateLimit()):
		return finding{reasonOutage, "the gateway is rate-limiting requests"}
	case !a.atDoor && (a.isError || !a.delivered) && a.says(pluginViolation()):
		return pluginObjected
	case a.says(webPage()) && a.says(signIn()):
		return finding{reasonLogin, "the answer is a login page"}
	case (a.code != nil || a.isError) && a.says(unknownTool()):
		return finding{reasonUnknownTool, "the gateway has no such tool, or hides it from this caller"}
	case (a.code != nil || a.isError) && a.says(cannotAsk()):
		return inputRequired
	case a.code != nil:
		return finding{reasonProtocol, fmt.Sprintf("the gateway answered with JSON-RPC error %d%s", *a.code, a.likeness())}
	case a.isError:
		return finding{reasonToolError, "the tool answered with an error" + a.likeness()}
	case a.delivered:
		return finding{}
	case a.overStdio:
		return finding{reasonProtocol, "the gateway's command stopped early, or printed something that is not MCP, such as a log line"}
	case a.status/100 == 4:
		return finding{reasonProtocol, a.httpStatus() + `; check the url, and the "transport"`}
	case a.says(webPage()):
		return finding{reasonProtocol, "the answer is a web page, not a result; check the url"}
	}
	return finding{reasonProtocol, `the answer is incomplete or is not MCP; check the url, and the "transport"`}
}

func (a *answer) httpStatus() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", a.status, http.StatusText(a.status)))
}

var likenesses = []struct {
	words func() *regexp.Regexp
	like  string
}{
	{lazy.Regexp(`(?i)\b429\b|rate.?limit|too many requests|quota`), "a rate limit"},
	{lazy.Regexp(`(?i)\b401\b|unauthori[sz]ed|unauthenticated|authentication|(?:invalid|bad|expired|revoked|missing)[ _](?:\w+[ _])?(?:auth|key|token|credential)`), "a rejected key"},
	{lazy.Regexp(`(?i)\b403\b|forbidden|permission|denied|not allowed`), "a missing permission"},
	{lazy.Regexp(`(?i)\b50[0234]\b|timed? ?out|unavailable|unreachable|connection|ECONN`), "a service that is down"},
	{lazy.Regexp(`(?i)validat|invalid (?:arg|param|input)|required (?:prop|field|arg)`), "wrong arguments"},
}

// likeness gives the gist of an error without a word of its own.
func (a *answer) likeness() string {
	for _, l := range likenesses {
		if a.says(l.words()) {
			return "; it looks like " + l.like
		}
	}
	return ""
}
