package revoke

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"filippo.io/age"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// A run is one attempt at a plan, or at undoing or finalizing it.
type run struct {
	*Machine
	*Outcome
	// id is settled before there is a journal, for the audit log.
	id, command string
	plan        *Plan
	digest      string
	journal     *journal.Run
	// spentBy is the run that has used the plan up.
	spentBy  string
	decision approval.Decision
	// allowed says that the audit log has that decision.
	allowed  bool
	unlogged error

	// fresh is the machine as it is now. Each step of the plan has an item in jobs or in revocations.
	fresh             *planner
	jobs, revocations []*job
	editor            *fileEditor
	// confirmed is the sweep after the steps.
	confirmed *sweep

	undoTo     []string
	recipients []age.Recipient
	// taken has what this attempt has set out to take away, in order.
	taken []undofile.Entry
	// restarted says that a restart command has run.
	restarted bool
}

var (
	errInterrupted = errors.New("the run was interrupted by a signal")
	errUnconfirmed = Refusal("you did not confirm")
)

// newRun takes the lock, which the caller closes.
func (m *Machine) newRun(command string, plan *Plan) (r *run, lock *os.File, err error) {
	if err := m.openState(); err != nil {
		return nil, nil, err
	}
	if plan, err = plan.signedForm(); err != nil {
		return nil, nil, err
	}
	if lock, err = state.Lock(m.Sweep.StateDir, "revoke", false); errors.Is(err, state.ErrLocked) {
		err = errors.New("another revoke, undo or finalize is running with this state folder, so this one did not start")
	}
	return &run{Machine: m, Outcome: newOutcome("", ""), id: state.NewRunID(m.Sweep.StateDir, time.Now()), command: command, plan: plan}, lock, err
}

// notBegun ends an attempt that has taken no step.
func (r *run) notBegun(ctx context.Context, cause error) (*Outcome, error) {
	if _, refused := errors.AsType[Refusal](cause); ctx.Err() != nil {
		return r.end(Interrupted, errInterrupted), nil
	} else if refused {
		return r.end(Refused, cause), nil
	}
	r.logEnd("error", cause)
	return nil, cause
}

func (r *run) end(status Status, cause error) *Outcome {
	if r.logEnd(status, cause); r.unlogged != nil && !errors.Is(cause, r.unlogged) {
		cause = errors.Join(cause, r.unlogged)
	}
	r.OnlyPackedLeft = status == Incomplete && errors.Is(cause, errPackedCopies)
	if r.Status = status; cause != nil {
		r.Cause = approval.Mask(cause.Error())
	}
	if r.journal != nil && len(r.journal.Records) > 0 {
		r.Run, r.Undoable = r.journal.ID, len(undofile.Paths(r.journal.Dir)) > 0
		r.Changed, r.NotRevoked = r.Changed || r.command != commandFinalize && r.changed(), r.notRevoked()
	}
	return r.Outcome
}

// changed counts a step whose outcome is not known.
func (r *run) changed() bool {
	return slices.ContainsFunc(r.journal.Records, func(record journal.Record) bool { return record.Event == journal.Intent })
}
