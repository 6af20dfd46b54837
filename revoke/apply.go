package revoke

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// ApplyOptions say who can undo a run. With neither field set, that is whom the
// run's earlier attempt named, or else the inventory's undo_to.
type ApplyOptions struct {
	// UndoTo has age or SSH public keys.
	UndoTo []string
	NoUndo bool
	// Agree, if set, is asked once the plan is allowed, and before anything is done.
	Agree func() bool
}

// Apply carries a plan out, or finishes the run that began it. It returns an
// error only if it could not begin; all else is in the Outcome.
func (m *Machine) Apply(ctx context.Context, plan *Plan, options ApplyOptions) (*Outcome, error) {
	if plan.Schema != planSchema {
		return nil, errors.New("the plan is not from Plan, LoadPlan or ReadPlan")
	}
	if plan.Finalizes != "" {
		return nil, errors.New(`this is a plan to finalize a run; give it to "keysweep finalize"`)
	}
	r, lock, err := m.newRun(commandRevoke, plan)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if len(r.plan.Steps) == 0 && r.plan.RequesterKey == "" {
		if len(plan.Gaps) > 0 {
			r.Verdict, r.Gaps = inventory.Incomplete, plan.Gaps
		}
		return r.end(Done, nil), nil
	}
	err = r.begin(ctx, options)
	if r.editor != nil {
		defer r.editor.close()
	}
	if err != nil {
		return r.notBegun(ctx, err)
	} else if r.fresh == nil { // it has been carried out already
		return r.end(r.confirm(ctx)), nil
	}
	status, err := r.carryOut(ctx)
	switch {
	case ctx.Err() != nil:
	case status == Stopped && r.plan.RollbackOnFailure && r.changed():
		status, err = r.rollBack(ctx, err)
	case status == Done, status == Incomplete && errors.Is(err, errPackedCopies):
		if status, err = r.revokeAndSettle(ctx, r.confirmed); status == Done {
			status, err = r.statusOfPacked()
		}
	case len(r.revocations) > 0:
		err = errors.Join(err, errors.New("no key was revoked at its issuer"))
	}
	if ctx.Err() != nil && status != RolledBack {
		return r.end(Interrupted, errInterrupted), nil
	}
	return r.end(status, errors.Join(err, r.journal.Add(journal.Record{Event: journal.End, Result: string(status)}))), nil
}

// begin does all that comes before the first change.
func (r *run) begin(ctx context.Context, options ApplyOptions) (err error) {
	if r.journal, r.spentBy, err = r.runOf(r.plan); err != nil {
		return err
	} else if r.journal != nil && (r.spentBy == "" || r.plan.Approvals == 0) {
		r.id = r.journal.ID
	}
	if err := r.decide(); err != nil {
		if r.spentBy != "" { // this attempt is no part of that run
			r.journal = nil
		}
		return err
	}
	if r.plan.KeyID != secret.KeyID(r.Sweep.FingerprintKey) || r.plan.Root != hostfs.Absolute(r.Sweep.Root) {
		return refuse("the plan was made with another state folder or --root; use the same ones, or make a new plan")
	}
	if _, err := r.doppler(); err != nil && slices.ContainsFunc(r.plan.Steps, func(step Step) bool { return step.Doppler != "" }) {
		return err
	}
	if r.journal != nil && r.journal.Status() == string(Done) {
		r.show("Run %s has already carried out this plan, so keysweep only checks the result.", r.journal.ID)
		return nil
	}
	if err := objectToDraft(declared.SettingsOf(r.Inventory), r.plan); err != nil {
		return err
	}
	if err := r.chooseRecipients(options); err != nil {
		return err
	}
	if err := r.allow("undo recipients: " + cmp.Or(listed(r.undoTo), "none")); err != nil {
		return err
	}
	if options.Agree != nil && !options.Agree() {
		return errUnconfirmed
	}
	r.show("Sweeping again, to see the machine as it is now.")
	if r.fresh, err = r.Machine.plan(ctx, r.plan.Request, r.plan.Steps); err != nil {
		return err
	}
	if err := r.match(); err != nil {
		return err
	}
	// A probe that fails must not keep an agent from being started that an earlier attempt has stopped.
	if slices.ContainsFunc(r.jobs, (*job).takesAway) && !slices.ContainsFunc(r.jobs, func(j *job) bool { return r.isOwed(j.number) }) || r.journal == nil {
		if r.ProbesBefore, err = r.probe(ctx, r.fresh.seen); err != nil {
			return refuse("%v", err)
		}
	}
	// The question, the sweep and the probes have taken time.
	if err := errors.Join(ctx.Err(), r.decide()); err != nil {
		return err
	}
	return r.record(ctx)
}

var errNoRecipient = errors.New(`there is no public key to encrypt the undo file to; put an age or SSH public key under "undo_to" in the inventory, or give --undo-to or --no-undo`)

func (r *run) chooseRecipients(options ApplyOptions) (err error) {
	switch settings := declared.SettingsOf(r.Inventory); {
	case settings.Approval != nil && len(settings.UndoTo) > 0 && (options.NoUndo || len(options.UndoTo) > 0):
		return refuse(`the plan was approved with the inventory's "undo_to", which --undo-to and --no-undo cannot replace`)
	case options.NoUndo:
	case len(options.UndoTo) > 0:
		r.undoTo = options.UndoTo
	case r.journal != nil:
		attempt, _ := r.journal.Latest(journal.Attempt, 0)
		r.undoTo = attempt.UndoTo
	default:
		if r.undoTo = settings.UndoTo; len(r.undoTo) == 0 {
			return errNoRecipient
		}
	}
	r.recipients, err = declared.UndoRecipients(r.undoTo)
	return err
}

// record writes and syncs the undo file, the ledger and the journal.
func (r *run) record(ctx context.Context) (err error) {
	entries, err := r.prepareAll(ctx)
	if err != nil {
		return err
	}
	attempt := journal.Record{Event: journal.Attempt, UndoTo: r.undoTo, Processes: r.untraceableProcesses()}
	if r.plan.keepSignatures(&attempt, r.journal == nil); r.journal == nil {
		attempt.Plan, _ = json.Marshal(r.plan) // it has nothing that cannot be marshalled
		if r.journal, err = journal.New(r.Sweep.StateDir, r.id); err != nil {
			return err
		}
	}
	err = errors.Join(r.fresh.seen.Record(), r.store().Update(func(l *ledger.Ledger) {
		l.Observe(ledger.Observation{Root: r.plan.Root, Started: time.Now().UTC(), ToRemove: slices.DeleteFunc(r.fresh.inDoppler, func(k ledger.Key) bool {
			return l.Key(k.Fingerprint) != nil
		})})
	}))
	if err == nil {
		err = r.journal.Add(attempt)
	}
	keys, saved := r.keysToSave()
	if err == nil {
		saved.Part, err = r.writeUndo(append(entries, keys...)...)
	}
	if err == nil && saved.Part != 0 && len(keys) > 0 {
		err = r.journal.Add(saved)
	}
	if err != nil {
		return fmt.Errorf("no step was taken: %w", err)
	}
	for _, j := range r.jobs {
		if j.entry != nil {
			j.part = saved.Part
		}
	}
	r.show("Run %s.", r.journal.ID)
	return nil
}

// writeUndo returns zero if there is to be no undo file.
func (r *run) writeUndo(entries ...undofile.Entry) (part int, err error) {
	if len(r.recipients) == 0 || len(entries) == 0 {
		return 0, nil
	}
	return undofile.Write(r.journal.Dir, r.recipients, entries)
}
