package revoke

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/safewrite"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

const (
	commandTimeout = 5 * time.Minute
	termGrace      = 5 * time.Second
	// editTries is how often a file that keeps changing is read again.
	editTries = 5
)

// carryOut takes the steps, and then checks the machine.
func (r *run) carryOut(ctx context.Context) (Status, error) {
	supervised := r.programs(ctx)
	for i, j := range r.jobs {
		if ctx.Err() != nil {
			return Interrupted, r.startStopped(ctx, r.jobs[i:])
		}
		if err := r.takeAndRecord(ctx, j); err != nil {
			return Stopped, errors.Join(err, r.startStopped(ctx, r.jobs[i+1:]))
		}
	}
	down := r.settle(ctx, supervised)
	status, err := r.confirm(ctx)
	if down != nil {
		return Stopped, errors.Join(down, err)
	}
	return status, err
}

func (r *run) takeAndRecord(ctx context.Context, j *job) error {
	result, detail, err := r.take(ctx, j)
	if err != nil {
		result, detail = stepFailed, err.Error()
	}
	if r.report(j.number, result, r.plan.describe(j.step), detail); result != stepManual && (j.task != nil || r.journal.Has(journal.Intent, j.number)) {
		err = errors.Join(err, r.journal.Add(journal.Record{Event: journal.Outcome, Step: j.number, Result: result}))
	}
	if err = errors.Join(err, r.unlogged); err != nil {
		return fmt.Errorf("step %d: %w", j.number, err)
	}
	return nil
}

func (r *run) report(number int, result, text, detail string) {
	detail = display.WithoutRandomRuns(detail)
	r.Steps = append(r.Steps, StepOutcome{number, r.plan.Steps[number-1].Action, result, text, detail})
	r.logStep(r.Steps[len(r.Steps)-1])
	if r.show("%3d. %-8s  %s", number, result, text); detail != "" {
		r.show("               %s", detail)
	}
}

func (r *run) take(ctx context.Context, j *job) (result, detail string, err error) {
	switch {
	case j.task == nil && j.step.changesFile() && r.journal.Has(journal.Intent, j.number):
		// Opening it clears the old copy that a crash may have left beside it.
		file, err := r.editor.root.Open(j.step.Path)
		if _, conflict := errors.AsType[*safewrite.ConflictError](err); conflict {
			return "", "", err
		} else if err == nil {
			_ = file.Close()
		}
		return stepUnneeded, "it was already done", nil
	case j.task == nil && j.step.Action == Stop:
		return stepUnneeded, "the agent is not running, or its databases no longer have the key", nil
	case j.task == nil && slices.ContainsFunc(j.step.Fingerprints, r.fresh.seen.isSettled):
		return stepUnneeded, "the key is revoked, so its packed copies can stay", nil
	case j.task == nil:
		return stepUnneeded, "the sweep no longer sees the key there", nil
	case j.task.Action == Manual && r.hasEnded(ctx, j.task.Step):
		return stepUnneeded, "the process has already ended", nil
	case j.task.Action == Manual:
		return stepManual, strings.Join(j.task.Notes, " "), nil
	case j.task.changesFile():
		return r.changeFile(ctx, j)
	case j.task.Action == Signal && r.restarted && r.hasNewChild(ctx, j.task.PID):
		return stepUnneeded, "the process has started a child since the sweep, so it may be the supervisor, and was left running", nil
	}
	if err := r.intend(j); err != nil {
		return "", "", err
	}
	switch j.task.Action {
	case DopplerDelete:
		client, _ := r.doppler() // it has read this secret
		err = client.Delete(ctx, j.task.scope, j.task.secret)
	case Stop:
		err = stopAgent(ctx, *j.task)
	case Scrub, Discard:
		return r.changeStore(ctx, j)
	case Signal:
		var killed bool
		if killed, err = procs.End(j.task.PID, j.task.StartTicks, termGrace); errors.Is(err, procs.ErrNoProcess) {
			return stepUnneeded, "the process has already ended", nil
		} else if killed {
			detail = "the process did not exit on SIGTERM, so it was sent SIGKILL"
		}
	default:
		r.restarted = r.restarted || j.task.Action == Restart && j.task.Unit == ""
		err = runCommand(ctx, j.task.Command, j.task.dir)
	}
	return stepDone, detail, err
}

// intend is on the disk before a change is made, so that a crash cannot hide one from undo.
func (r *run) intend(j *job) error {
	err := r.journal.Add(journal.Record{Event: journal.Intent, Step: j.number, Part: j.part})
	if err == nil && j.entry != nil {
		r.taken = append(r.taken, *j.entry)
	}
	return err
}

// changeFile gives way to each edit of someone else's, and works the change out again.
func (r *run) changeFile(ctx context.Context, j *job) (result, detail string, err error) {
	t := *j.task
	for try := 1; ; try++ {
		if err := r.intend(j); err != nil {
			return "", "", err
		}
		err := r.editor.commit(j.entry.File)
		busy := errors.Is(err, safewrite.ErrBusy)
		if !busy && !errors.Is(err, safewrite.ErrChanged) && !errors.Is(err, fs.ErrNotExist) {
			return stepDone, detail, err
		}
		if j.entry.File.Patches == nil { // some of those may have been applied
			r.taken = r.taken[:len(r.taken)-1]
			if err := r.journal.Add(journal.Record{Event: journal.Outcome, Step: j.number, Result: stepUnchanged}); err != nil {
				return "", "", err
			}
		}
		if try == editTries {
			return "", "", fmt.Errorf("%w, %d times in a row; stop the program that writes it, and run this again", err, editTries)
		}
		time.Sleep(time.Duration(try*try) * 20 * time.Millisecond)
		if busy && try == editTries-2 && !j.entry.File.Cache && len(t.Servers) == 0 {
			t.Action, detail = Blank, "a program keeps it open for writing, so the value was replaced in place"
		}
		c, err := r.editor.prepare(ctx, t, r.editor.root.Open)
		if errors.Is(err, errNotThere) || errors.Is(err, fs.ErrNotExist) {
			return stepUnneeded, "the key is no longer there", nil
		} else if err != nil {
			return "", "", err
		}
		j.entry = &undofile.Entry{Step: j.number, File: &c.File}
		if j.part, err = r.writeUndo(*j.entry); err != nil {
			return "", "", err
		}
	}
}

// runCommand outlasts Ctrl-C, and gives the command no pipe that our death would break: half a restart is worse than none.
func runCommand(ctx context.Context, words []string, dir string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commandTimeout)
	defer cancel()
	cmd, err := outbound.Command(ctx, declared.Command{Words: words, Dir: dir}, nil)
	if err != nil {
		return err
	}
	if err := cmd.Run(); ctx.Err() != nil {
		return fmt.Errorf("the command did not end within %s", commandTimeout)
	} else if err != nil {
		return fmt.Errorf("the command ended with %w; run it by hand to see why", err)
	}
	return nil
}
