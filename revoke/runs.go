package revoke

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// This file finds earlier runs.

func planOf(run *journal.Run) (*Plan, error) {
	file := run.Records[0].Signed
	if file == nil {
		file = run.Records[0].Plan
	}
	plan, err := parsePlan(file)
	if err != nil {
		return nil, fmt.Errorf("the plan of run %s: %w", run.ID, err)
	}
	attempt, _ := run.Latest(journal.Attempt, 0)
	for _, signature := range attempt.Signatures {
		plan.signatures = append(plan.signatures, approval.Signature(signature))
	}
	return plan, nil
}

func (m *Machine) openRun(id string) (*journal.Run, *Plan, error) {
	run, err := journal.Open(m.Sweep.StateDir, id)
	if errors.Is(err, fs.ErrNotExist) {
		if runs, _ := journal.All(m.Sweep.StateDir); len(runs) > 0 {
			return nil, nil, fmt.Errorf("there is no run %q; the latest is %s", id, runs[len(runs)-1].ID)
		}
		return nil, nil, fmt.Errorf("there is no run %q; this state folder has no runs", id)
	} else if err != nil {
		return nil, nil, err
	}
	plan, err := planOf(run)
	if err == nil && plan.Root != hostfs.Absolute(m.Sweep.Root) {
		err = fmt.Errorf("the run was made on %q; give the same --root", cmp.Or(plan.Root, "/"))
	}
	return run, plan, err
}

// isUnfinished passes over a run that was cut short before its first change: any plan can take its place.
func isUnfinished(run *journal.Run) bool {
	return run.Status() == "" && !run.Has(journal.Undo, 0) && slices.ContainsFunc(run.Records, func(r journal.Record) bool { return r.Event == journal.Intent })
}

// Unfinished returns the plan of a run that was cut short, or nil.
func (m *Machine) Unfinished() (*Plan, error) {
	if err := m.openState(); err != nil {
		return nil, err
	}
	runs, err := journal.All(m.Sweep.StateDir)
	if i := slices.IndexFunc(runs, isUnfinished); i >= 0 {
		return planOf(runs[i])
	}
	return nil, err
}

// Continuation returns the plan of the latest run, if that ended short of done and has all
// the steps of a new plan. Applying it keeps the job one run, with one undo. Else it returns the new plan.
func (m *Machine) Continuation(fresh *Plan) (*Plan, error) {
	if err := m.openState(); err != nil {
		return nil, err
	}
	runs, err := journal.All(m.Sweep.StateDir)
	if err != nil || len(runs) == 0 {
		return fresh, err
	}
	last := runs[len(runs)-1]
	if status := Status(last.Status()); status != Stopped && status != Incomplete || last.Has(journal.Undo, 0) || last.Has(journal.Finalize, 0) {
		return fresh, nil
	}
	old, err := planOf(last)
	switch {
	case err != nil || old.Root != fresh.Root || old.Approvals+fresh.Approvals > 0:
		return fresh, err
	case old.covers(fresh):
		m.show("Run %s did not finish. Resuming it.", last.ID)
		return old, nil
	}
	m.show("Run %s did not finish either. This is a separate run, so each must be undone separately.", last.ID)
	return fresh, nil
}

// covers reports whether a plan does all that another does, and nothing that the other's flags rule out.
func (p *Plan) covers(other *Plan) bool {
	if p.AtIssuer != other.AtIssuer || p.RollbackOnFailure != other.RollbackOnFailure || other.Deep && !p.Deep ||
		other.Agent != "" && other.Agent != p.Agent || other.Only != nil && !slices.Equal(other.Only, p.Only) {
		return false
	}
	return !slices.ContainsFunc(other.Steps, func(wanted Step) bool { return !p.hasStep(wanted) })
}

// hasStep reports whether one of the plan's steps does all that wanted does.
func (p *Plan) hasStep(wanted Step) bool {
	return slices.ContainsFunc(p.Steps, func(step Step) bool {
		return step.Action == wanted.Action && step.place() == wanted.place() && step.Holds == wanted.Holds &&
			!slices.ContainsFunc(wanted.Fingerprints, func(fingerprint string) bool { return !slices.Contains(step.Fingerprints, fingerprint) })
	})
}

// runOf returns the run that has begun this very plan, or nil, and the id of one that has used it up.
func (m *Machine) runOf(plan *Plan) (begun *journal.Run, spentBy string, err error) {
	runs, err := journal.All(m.Sweep.StateDir)
	if err != nil {
		return nil, "", err
	}
	// Through JSON, as that changes a path which is not UTF-8.
	saved := func(plan *Plan) []byte {
		var copied Plan
		data, _ := json.Marshal(plan)
		_ = json.Unmarshal(data, &copied)
		data, _ = json.Marshal(copied)
		return data
	}
	wanted := saved(plan)
	for _, run := range runs {
		other, err := planOf(run)
		switch {
		case err != nil:
			return nil, "", err
		case bytes.Equal(saved(other), wanted):
			if run.Has(journal.Undo, 0) || run.Has(journal.Finalize, 0) || run.Status() == string(Done) {
				spentBy = run.ID
			}
			if !run.Has(journal.Undo, 0) {
				begun = run
			}
		case run.Has(journal.Undo, 0):
		case isUnfinished(run):
			return nil, "", refuse(`run %s was interrupted; finish it by running "keysweep revoke" without a plan, or undo it`, run.ID)
		case run.Status() == "": // nobody will want its undo file
			if err := os.RemoveAll(run.Dir); err != nil {
				return nil, "", err
			}
		}
	}
	return begun, spentBy, nil
}

// oldUndoFile is the age from which an undo file is more of a risk than a help.
const oldUndoFile = 14 * 24 * time.Hour

// Reminders words the runs that are unfinished, and the undo files that are old.
// needsApproval says whether the inventory requires that to finalize a run.
func Reminders(stateDir string, needsApproval bool, now time.Time) (reminders []string) {
	runs, err := journal.All(stateDir)
	if err != nil {
		return []string{err.Error()}
	}
	for _, run := range runs {
		last := run.Records[len(run.Records)-1].Time
		if run.Status() == "" && now.Sub(last) > time.Hour && isUnfinished(run) { // else it may still be running
			reminders = append(reminders, fmt.Sprintf(`Run %s was interrupted. Run "keysweep revoke" to finish it.`, run.ID))
		}
		for _, name := range undofile.Paths(run.Dir) {
			if info, err := os.Stat(name); err == nil && now.Sub(info.ModTime()) > oldUndoFile {
				reminders = append(reminders, fmt.Sprintf("The undo file of run %s is %d days old, and still contains the removed keys. If you will not undo the run, finalize it: %s",
					run.ID, now.Sub(info.ModTime())/(24*time.Hour), approval.FinalizeCommand(run.ID, needsApproval)))
				break
			}
		}
	}
	return reminders
}
