package audit

import (
	"cmp"
	"slices"
	"time"
)

// The states of an Entry.
const (
	Requested        = "requested"
	ApprovedNeverRun = "approved but never run"
	AllowedNeverRun  = "allowed but never run" // with no approval required
	Ran              = "ran"
	RanInPart        = "ran, and left steps by hand"
	RanAndFailed     = "ran and failed"
	CutShort         = "cut short" // or still running
)

// An Entry is what came of one command for one run, or of a plan that has had none.
type Entry struct {
	Time      time.Time `json:"time"`
	Run       string    `json:"run"`
	Command   string    `json:"command"`
	Plan      string    `json:"plan_sha256,omitempty"`
	Operator  string    `json:"operator"`
	Requester string    `json:"requester,omitempty"`
	Approvers []string  `json:"approvers"`
	// State is one of those above, or Refused.
	State string `json:"state"`
	// Why is for a person.
	Why []string `json:"why"`

	// ran says that a step has a result.
	ran bool
}

// Entries links decisions to executions, oldest first.
func (l *Log) Entries() []*Entry {
	type subject struct{ run, command, plan string }
	entries, bySubject := []*Entry{}, map[subject]*Entry{}
	for _, r := range l.Records {
		about := subject{r.Run, r.Command, r.Plan}
		if r.Run != "" && r.Command != "finalize" { // a run has one plan, in whatever form, and may be finalized by several
			about.plan = ""
		}
		e := bySubject[about]
		if e == nil || r.Type == Ledger {
			e = &Entry{Time: r.Time, Run: r.Run, Command: r.Command, Plan: r.Plan, Operator: r.Operator, Approvers: []string{}, Why: []string{}}
			entries, bySubject[about] = append(entries, e), e
		}
		// Once a plan is allowed, its run tells the story.
		if waiting := bySubject[subject{"", r.Command, r.Plan}]; r.Type == Decision && r.Result == Allowed {
			entries = slices.DeleteFunc(entries, func(e *Entry) bool { return e == waiting })
		}
		e.take(r)
	}
	return entries
}

func (e *Entry) take(r Record) {
	e.Requester = cmp.Or(r.Requester, e.Requester)
	for _, name := range r.Approvers {
		if !slices.Contains(e.Approvers, name) {
			e.Approvers = append(e.Approvers, name)
		}
	}
	switch {
	case r.Type == Request:
		e.State = Requested
	case r.Type == Approval:
		e.takeApproval(r)
	case r.Type == Ledger:
		e.State, e.Why = Ran, []string{r.Text}
	case r.Type == Decision:
		e.takeDecision(r)
	case r.Step > 0:
		e.State, e.Why, e.ran = CutShort, []string{}, true
	default:
		e.takeEnd(r)
	}
}

func (e *Entry) takeApproval(r Record) {
	e.State, e.Why = ApprovedNeverRun, []string{}
	for _, reason := range r.Reasons {
		e.State, e.Why = Requested, append(e.Why, reason.Text)
	}
}

// takeDecision does not let a later attempt hide what an earlier one did.
func (e *Entry) takeDecision(r Record) {
	if !e.ran {
		e.Why = []string{}
		if e.State = ApprovedNeverRun; r.Result != Allowed {
			e.State = Refused
		} else if len(r.Approvers) == 0 {
			e.State = AllowedNeverRun
		}
	}
	for _, reason := range r.Reasons {
		if e.ran {
			reason.Text = "a later attempt was refused: " + reason.Text
		}
		if !slices.Contains(e.Why, reason.Text) {
			e.Why = append(e.Why, reason.Text)
		}
	}
}

func (e *Entry) takeEnd(r Record) {
	state, ran := map[string]string{"done": Ran, "undone": Ran, "incomplete": RanInPart, "stopped": RanAndFailed, "rolled-back": RanAndFailed}[r.Result]
	if ran {
		e.State, e.Why, e.ran = state, []string{}, true
	}
	if r.Text != "" {
		e.Why = append(e.Why, r.Result+": "+r.Text)
	}
}
