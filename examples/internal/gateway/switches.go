package gateway

// A Switch is one way to break the gateway.
type Switch string

// The switches. Switches says what each does.
const (
	Off           Switch = "off"
	StaleKey      Switch = "stale-key"
	ToolError     Switch = "tool-error"
	Empty         Switch = "empty"
	InputRequired Switch = "input-required"
	Oversized     Switch = "oversized"
	LoginPage     Switch = "login-page"
	Redirect      Switch = "redirect"
	Hang          Switch = "hang"
	Outage        Switch = "outage"
	Anonymous     Switch = "anonymous"
	AllowRisky    Switch = "allow-risky"
	IgnoreRole    Switch = "ignore-role"
	AssumePerson  Switch = "assume-person"
	TrustUnsigned Switch = "trust-unsigned"
	DropCalls     Switch = "drop-calls"
	SkipDecision  Switch = "skip-decision"
	RunTwice      Switch = "run-twice"
	LoseRoles     Switch = "lose-roles"
	ForgetAgent   Switch = "forget-agent"
)

// Switches describes them all, in the order in which they are shown.
// One is on at a time. examples/internal/stage/switches_test.go has the probe that fails on each, and its reason,
// and audit_test.go beside it what "gateway audit" reports.
var Switches = []struct {
	Name   Switch
	Effect string
}{
	{Off, "works as it should"},
	{StaleKey, "uses an old key, and passes the service's refusal on as a normal answer"},
	{ToolError, "marks each result as an error"},
	{Empty, "returns results with nothing in them"},
	{InputRequired, "asks for more input"},
	{Oversized, "pads each result to over 5 MiB"},
	{LoginPage, "answers 200 with a page to sign in on"},
	{Redirect, "redirects each request"},
	{Hang, "never answers"},
	{Outage, "answers 503"},
	{Anonymous, "serves callers with no identity"},
	{AllowRisky, "allows deploy to every role"},
	{IgnoreRole, "gives each person the rights of all roles"},
	{AssumePerson, "takes a call with no requester for a person's"},
	{TrustUnsigned, "believes a requester that is unsigned or forged"},
	{DropCalls, "loses allowed calls before they run"},
	{SkipDecision, "also runs each call under a permit that was never decided on"},
	{RunTwice, "runs each call twice on one permit"},
	{LoseRoles, "has lost everyone's role, and denies their calls"},
	{ForgetAgent, "no longer knows the token of its last agent"},
}
