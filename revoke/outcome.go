package revoke

import (
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const outcomeSchema = "keysweep.run/1"

// A Status says how a run or an undo ended.
type Status string

// The statuses.
const (
	Done        Status = "done"
	Refused     Status = "refused"     // before any change
	Incomplete  Status = "incomplete"  // what is left is a person's to do
	Stopped     Status = "stopped"     // a step or the check after them failed
	Interrupted Status = "interrupted" // applying the plan again finishes it
	RolledBack  Status = "rolled-back"
	Undone      Status = "undone"
)

// An Outcome is what Apply, Undo or Finalize did. No list in it is nil.
type Outcome struct {
	Schema string `json:"schema"`
	// Run is empty if none was begun.
	Run    string `json:"run"`
	Status Status `json:"status"`
	// Changed says that the run has changed something, this time or an earlier one.
	Changed bool `json:"changed"`
	// Undoable says that it has an undo file.
	Undoable bool `json:"undoable"`
	// Cause says why it is not done. Its wording may change.
	Cause        string            `json:"cause,omitempty"`
	Steps        []StepOutcome     `json:"steps"`
	ProbesBefore []inventory.Probe `json:"probes_before"`
	ProbesAfter  []inventory.Probe `json:"probes_after"`
	// NotRevoked has the planned keys that no issuer has been seen to refuse.
	NotRevoked []Key `json:"not_revoked"`
	// Remaining has the planned keys that the last sweep still saw, and Verdict that sweep's for the whole machine.
	Remaining []inventory.Row   `json:"remaining"`
	Verdict   inventory.Verdict `json:"verdict,omitempty"`
	// OnlyPackedLeft says that the run is incomplete only because of copies in archives, git's objects or the journal.
	OnlyPackedLeft bool `json:"only_packed_left,omitempty"`
	// Gaps are what that sweep could not read.
	Gaps []scan.Gap `json:"gaps"`
}

// Outcome returns the refusal as the outcome of a run that has not begun.
func (r Refusal) Outcome() *Outcome { return newOutcome(Refused, string(r)) }

func newOutcome(status Status, cause string) *Outcome {
	return &Outcome{
		Schema: outcomeSchema, Status: status, Cause: cause,
		Steps: []StepOutcome{}, ProbesBefore: []inventory.Probe{}, ProbesAfter: []inventory.Probe{}, Remaining: []inventory.Row{}, NotRevoked: []Key{}, Gaps: []scan.Gap{},
	}
}

// A StepOutcome is how one step of the plan went.
type StepOutcome struct {
	// Step counts from 1.
	Step   int    `json:"step"`
	Action Action `json:"action"`
	// Result is done, unneeded, manual or failed; from an undo, also restored or left; at an issuer, also revoked, unconfirmed or left.
	Result string `json:"result"`
	// Text and Detail are for a person.
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
}

// The results of a step.
const (
	stepDone     = "done"
	stepUnneeded = "unneeded"
	stepManual   = "manual"
	stepFailed   = "failed"
	stepRestored = "restored"
	stepLeft     = "left"
	stepRevoked  = "revoked"
	// stepUnconfirmed says that a revocation was accepted, and that nothing can show the key refused.
	stepUnconfirmed = "unconfirmed"
	// stepBegun is in the audit log only, just before a revocation is sent.
	stepBegun = "begun"
	// stepUnchanged is in the journal only, for a try that gave way to someone else's edit.
	stepUnchanged = "unchanged"
)
