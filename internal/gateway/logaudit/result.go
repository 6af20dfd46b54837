// Package logaudit reads a gateway's decision and execution logs, and reports
// what is wrong in their last stretch. Start with Audit, which returns a Result.
package logaudit

import (
	"time"

	"github.com/keysweep/keysweep/inventory"
)

// Schema names the version of a Result's JSON form.
const Schema = "keysweep.gateway-audit/1"

// A Result is what the logs say. No list in it is nil. Its names come from the logs:
// they are masked, and must still be escaped. It has no argument, reason or error text.
type Result struct {
	Schema  string            `json:"schema"`
	Host    string            `json:"host"`
	Verdict inventory.Verdict `json:"verdict"`
	Started time.Time         `json:"started"`
	Seconds float64           `json:"seconds"`
	// The window is after From and up to To, the time of the newest line. The baseline
	// is from BaselineFrom, the time of the oldest, to From. All are zero if no line was read.
	BaselineFrom time.Time `json:"baseline_from,omitzero"`
	From         time.Time `json:"from,omitzero"`
	To           time.Time `json:"to,omitzero"`

	Findings []Finding `json:"findings"`
	// Calls is the table of who asked which agent for what in the window.
	Calls    []Calls  `json:"calls"`
	Gaps     []Gap    `json:"gaps"`
	Coverage Coverage `json:"coverage"`
	// Notes are for a person. Their wording may change.
	Notes []string `json:"notes"`
}

// A Kind is a kind of fault.
type Kind string

// The kinds.
const (
	NoDecision   Kind = "no-decision"   // calls ran that nothing had allowed
	RanTwice     Kind = "ran-twice"     // one permit was used more than once
	UnknownAgent Kind = "unknown-agent" // a caller is in none of the fleet's inventories
	FailingTool  Kind = "failing-tool"  // a tool keeps failing
	NeverRan     Kind = "never-ran"     // calls were allowed and did not run
	DenialRise   Kind = "denial-rise"   // an agent is denied far more than in its baseline
	SilentAgent  Kind = "silent-agent"  // an agent with keys that move has made no call
)

// Kinds has them all, worst first.
var Kinds = []Kind{NoDecision, RanTwice, UnknownAgent, FailingTool, NeverRan, DenialRise, SilentAgent}

// A Finding is one fault of one agent, one tool, or both.
type Finding struct {
	Kind  Kind   `json:"kind"`
	Agent string `json:"agent,omitempty"`
	Tool  string `json:"tool,omitempty"`
	// Count is how many calls show it. Since and Last are the times of the first and last of those.
	Count int       `json:"count"`
	Since time.Time `json:"since,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Status is that of a failing tool's last failure, if the log has it as a number.
	Status int `json:"status,omitempty"`
	// Usual is the agent's denials in a window of its baseline, for a DenialRise.
	Usual float64 `json:"usual,omitempty"`
	// Detail is for a person, and names neither agent nor tool. Its wording may change.
	Detail string `json:"detail"`
}

// Calls are those that one person asked of one agent with one tool and one approver.
// Requester is empty if no person asked, and Agent if the gateway did not know the caller.
type Calls struct {
	Requester string `json:"requester"`
	Agent     string `json:"agent"`
	Tool      string `json:"tool"`
	Approver  string `json:"approver"`
	Allowed   int    `json:"allowed"`
	Denied    int    `json:"denied"`
	// Failed counts those of the allowed calls that ran and failed.
	Failed int       `json:"failed"`
	Last   time.Time `json:"last"`
}

// A Gap is something that could not be read or judged.
type Gap struct {
	Code string `json:"code"`
	// Path is the log, if it is about one. Lines counts its unreadable lines, and Line is the first.
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Lines int    `json:"lines,omitempty"`
	// Reason is for a person. Its wording may change.
	Reason string `json:"reason"`
}

// Coverage says how much was read.
type Coverage struct {
	Files int `json:"files"`
	Lines int `json:"lines"`
	// Bytes are counted after unpacking.
	Bytes int64 `json:"bytes"`
	// Unjudged counts the calls so near an end of the logs that their other line may lie beyond it.
	Unjudged int `json:"unjudged"`
}
