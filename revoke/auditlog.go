package revoke

import (
	"errors"
	"fmt"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/state/audit"
)

// This file writes a run's records in the audit log.

// The commands of the records.
const (
	commandRevoke   = "revoke"
	commandUndo     = "undo"
	commandFinalize = "finalize"
)

// log keeps its first failure in unlogged.
func (r *run) log(record audit.Record) {
	if r.digest == "" {
		r.digest = r.plan.Digest()
	}
	record.Command, record.Run, record.Plan = r.command, r.id, r.digest
	if err := audit.Append(r.Sweep.StateDir, record); r.unlogged == nil {
		r.unlogged = err
	}
}

func (r *run) logDecision(result, text string) {
	r.allowed = result == audit.Allowed
	r.log(audit.Record{
		Type: audit.Decision, Result: result, Text: text, Inventory: hostfs.Absolute(declared.SettingsOf(r.Inventory).Path),
		InventoryDigest: declared.SettingsOf(r.Inventory).Digest, Requester: r.decision.Requester, Approvers: r.decision.Approvers, Reasons: r.decision.Reasons,
	})
}

// allow is on the disk before anything is done. A run that cannot be logged does not begin.
func (r *run) allow(text string) error {
	if r.logDecision(audit.Allowed, text); r.unlogged != nil {
		return fmt.Errorf("no step was taken: %w", r.unlogged)
	}
	if len(r.decision.Approvers) > 0 {
		r.show("Requested by %s, and approved by %s.", r.decision.Requester, listed(r.decision.Approvers))
	}
	return nil
}

func (r *run) logStep(outcome StepOutcome) {
	r.log(audit.Record{
		Type: audit.Execution, Step: outcome.Step, Action: string(outcome.Action), Fingerprints: r.plan.Steps[outcome.Step-1].Fingerprints,
		Result: outcome.Result, Text: outcome.Text, Detail: outcome.Detail,
	})
}

// logEnd takes the status "error" for an attempt that could not begin.
func (r *run) logEnd(status Status, cause error) {
	text := ""
	if cause != nil {
		text = approval.Mask(cause.Error())
	}
	if _, refused := errors.AsType[Refusal](cause); refused && !r.allowed && len(r.decision.Reasons) == 0 {
		r.decision.Reasons = []approval.Reason{{Code: approval.CannotBegin, Text: text}}
	}
	switch {
	case len(r.decision.Reasons) > 0:
		r.logDecision(audit.Refused, "")
	case r.allowed:
		r.log(audit.Record{Type: audit.Execution, Result: string(status), Text: text})
	}
}
