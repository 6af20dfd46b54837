package revoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"filippo.io/age"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/safewrite"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// Undo puts a run back, and restarts the agents that it restarted. It asks
// agree, unless that is nil, with a line for each thing that it will do. Like Apply, it returns an
// error only if it could not begin, and it is safe to repeat.
func (m *Machine) Undo(ctx context.Context, id string, identities []age.Identity, agree func(lines []string) bool) (*Outcome, error) {
	r, lock, err := m.newRun(commandUndo, &Plan{})
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if r.journal, r.plan, err = m.openRun(id); err != nil {
		return nil, err
	}
	r.id = id
	if status := Status(r.journal.Status()); status == Undone || status == RolledBack {
		r.show("Run %s has already been undone.", id)
		return r.end(Undone, r.dropUndoFiles()), nil
	}
	if err := r.readUndoFiles(identities); err != nil {
		return nil, err
	}
	var lines []string
	for _, entry := range slices.Backward(r.taken) {
		lines = append(lines, describeRestore(r.plan.Steps[entry.Step-1]))
	}
	for _, j := range r.restarts() {
		lines = append(lines, describeRestore(j.step))
	}
	for _, key := range r.plan.Keys {
		if !key.kept() && !slices.Contains(r.notRevoked(), key) {
			r.show("%s has been revoked at its issuer, and putting it back will not make it work.", key.label())
		} else if r.triesAt(key.Fingerprint).begun {
			r.show("%s may no longer work: keysweep began to revoke it at its issuer, but could not confirm the result. Once it is back, check that it works.", key.label())
		}
	}
	// Recovery waits neither for an approval nor for the audit log.
	r.logDecision(audit.Allowed, "the run's own decision covers its undo")
	if agree != nil && !agree(slices.Compact(lines)) {
		return r.end(Refused, errUnconfirmed), nil
	}
	status, err := r.putBack(ctx, Undone)
	if status != Interrupted {
		err = errors.Join(err, r.journal.Add(journal.Record{Event: journal.End, Result: string(status)}))
	}
	if status == Undone && err == nil {
		err = r.dropUndoFiles()
	}
	return r.end(status, err), nil
}

func (r *run) dropUndoFiles() (err error) {
	for _, name := range undofile.Paths(r.journal.Dir) {
		err = errors.Join(err, os.Remove(name))
	}
	return err
}

// readUndoFiles fills in taken with what the journal says may have gone.
func (r *run) readUndoFiles(identities []age.Identity) (err error) {
	if len(undofile.Paths(r.journal.Dir)) == 0 {
		return errors.New("the run has no undo file: it saved none, or has been finalized")
	}
	parts := map[int]*undofile.Part{}
	for i, record := range r.journal.Records {
		gaveWay := i+1 < len(r.journal.Records) && r.journal.Records[i+1].Result == stepUnchanged
		if record.Event != journal.Intent || record.Part == 0 || gaveWay || record.Step < 1 || record.Step > len(r.plan.Steps) {
			continue
		}
		if parts[record.Part] == nil {
			if parts[record.Part], err = undofile.Read(r.journal.Dir, record.Part, identities); err != nil {
				return err
			}
		}
		for _, entry := range parts[record.Part].Entries {
			if entry.Step != record.Step {
				continue
			}
			if r.taken = append(r.taken, entry); entry.Secret == nil {
				continue
			}
			if _, err := r.doppler(); err != nil {
				return err
			} else if entry.Secret.APIHost != declared.SettingsOf(r.Inventory).DopplerHost {
				return errors.New(`the inventory's "api_host" is not the Doppler API that the run deleted from`)
			}
		}
	}
	return nil
}

// restarts returns those that the run began, as the inventory has them now.
func (r *run) restarts() (jobs []*job) {
	for i, step := range r.plan.Steps {
		t := restartTask(declared.SettingsOf(r.Inventory).Agent(step.Agent))
		switch {
		case !r.journal.Has(journal.Intent, i+1) && !r.isOwed(i+1):
			continue
		case step.Action == Reload && r.hasSystemd():
			t = reloadTask()
		case step.Action == Restart && step.Unit != "" && r.hasSystemd():
			// The unit may have failed for want of its key, and too often for systemd to try again.
			t = unitTask(Restart, "restart", step.Agent, step.Unit)
		case step.Action != Restart || len(t.Command) == 0:
			continue
		}
		step.Command = t.Command
		jobs = append(jobs, &job{number: i + 1, step: step, task: &t})
	}
	return jobs
}

// rollBack has only what is in memory, as this machine cannot read the undo file.
func (r *run) rollBack(ctx context.Context, cause error) (Status, error) {
	for _, record := range r.journal.Records {
		inMemory := slices.ContainsFunc(r.taken, func(entry undofile.Entry) bool { return entry.Step == record.Step })
		attempt, _ := r.journal.Latest(journal.Attempt, 0)
		if step := r.plan.Steps[max(record.Step-1, 0)]; record.Event == journal.Intent && record.Time.Before(attempt.Time) && !inMemory && (step.changesFile() || step.Action == DopplerDelete) {
			return Stopped, fmt.Errorf("%w\nit was not rolled back, since an earlier attempt made some of its changes", cause)
		}
	}
	r.show("Rolling back, as the plan asks.")
	status, err := r.putBack(context.WithoutCancel(ctx), RolledBack)
	if status == RolledBack {
		return status, errors.Join(cause, r.dropUndoFiles())
	}
	return Stopped, errors.Join(cause, fmt.Errorf("the rollback was incomplete: %w", err))
}

// putBack restores all that it can, whatever fails.
func (r *run) putBack(ctx context.Context, whole Status) (Status, error) {
	root, err := safewrite.OpenRoot(cmp.Or(r.Sweep.Root, "/"))
	if err != nil {
		return Stopped, err
	}
	defer root.Close() //nolint:errcheck // each change is synced
	// The ledger goes first, so that no alert is raised as the keys come back.
	if err := errors.Join(r.journal.Add(journal.Record{Event: journal.Undo}), r.reinstate()); err != nil {
		return Stopped, err
	}
	left := 0
	finish := func(number int, step Step, result string, err error) {
		detail := ""
		if err != nil {
			left, detail = left+1, err.Error()
		}
		r.report(number, result, describeRestore(step), detail)
	}
	for _, entry := range slices.Backward(r.taken) {
		if ctx.Err() != nil {
			return Interrupted, errInterrupted
		}
		result, err := r.restore(ctx, root, entry)
		finish(entry.Step, r.plan.Steps[entry.Step-1], result, err)
	}
	for _, j := range r.restarts() {
		if j.task.Unit != "" {
			_ = runCommand(ctx, []string{"systemctl", "reset-failed", "--", j.task.Unit}, "/") // the restart says if it is still down
		}
		err := runCommand(ctx, j.task.Command, j.task.dir)
		finish(j.number, j.step, map[bool]string{true: stepDone, false: stepFailed}[err == nil], err)
	}
	for i, step := range r.plan.Steps {
		saved := slices.ContainsFunc(r.journal.Records, func(record journal.Record) bool { return record.Step == i+1 && record.Part != 0 })
		saved = saved || slices.ContainsFunc(r.taken, func(entry undofile.Entry) bool { return entry.Step == i+1 })
		switch begun := r.journal.Has(journal.Intent, i+1); {
		case begun && (step.Action == DopplerDelete || step.changesFile()) && !saved:
			finish(i+1, step, stepLeft, errors.New("no undo file has a record of this step"))
		case r.endedForGood(i+1, step):
			r.show("The run ended pid %d (%s). You must start it again yourself.", step.PID, step.Process)
		case begun && step.changesStore():
			r.show("%s stays as the run left it, since step %d cannot be undone.", step.Path, i+1)
		case begun && step.Action == Stop && step.Irreversible:
			r.show("The run stopped %s. You must start it again yourself.", step.Agent)
		}
	}
	if left > 0 {
		return Incomplete, fmt.Errorf("%d of the run's steps could not be undone", left)
	}
	return whole, nil
}

// endedForGood reports whether a step ended a process of an agent that undo cannot restart.
func (r *run) endedForGood(number int, step Step) bool {
	outcome, _ := r.journal.Latest(journal.Outcome, number)
	return step.Action == Signal && r.journal.Has(journal.Intent, number) && outcome.Result != stepUnneeded &&
		!slices.ContainsFunc(r.restarts(), func(j *job) bool { return j.step.Agent == step.Agent })
}

// reinstate leaves on record a key that had been removed before this run.
func (r *run) reinstate() error {
	return r.store().Update(func(l *ledger.Ledger) {
		for _, key := range r.plan.Keys {
			if key.Status == inventory.Pending {
				l.Reinstate(key.Fingerprint, ledger.Declaration{Agent: key.Agent, Name: key.Name}, r.plan.Root)
			}
		}
	})
}
