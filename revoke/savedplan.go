package revoke

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
	"github.com/keysweep/keysweep/scan"
)

// This file holds a saved plan against the machine as it is now. A step is taken
// only if the inventory calls for it again, so an edited plan can do less, and never more.

// A job is a step of the plan. It has no task if nothing calls for it now.
type job struct {
	number int
	step   Step
	task   *task
	// entry undoes it, and part is the undo file that has that.
	entry *undofile.Entry
	part  int
	// leftByHand says that keysweep has tried the step, and a person must take it.
	leftByHand bool
}

func (j *job) takesAway() bool {
	return j.task != nil && (j.task.Action == DopplerDelete || j.task.changesFile() || j.task.changesStore())
}

const planAgain = "make a new plan"

func (r *run) match() error {
	if r.fresh.Host != r.plan.Host {
		return refuse("the plan is for the host %q, but this host is %q", r.plan.Host, r.fresh.Host)
	}
	if slices.ContainsFunc(r.fresh.configs, func(c config) bool { return c.secrets == nil }) {
		return errNoToken
	}
	called := map[string][]*task{}
	for i := range r.fresh.tasks {
		t := &r.fresh.tasks[i]
		called[t.place()] = append(called[t.place()], t)
	}
	for i, step := range r.plan.Steps {
		j := &job{number: i + 1, step: step}
		here := called[step.place()]
		if at := slices.IndexFunc(here, func(t *task) bool {
			return t.Action == step.Action && (t.Action != Manual || slices.Equal(t.Servers, step.Servers))
		}); at >= 0 {
			j.task, called[step.place()] = narrowed(*here[at], step), slices.Delete(slices.Clone(here), at, at+1)
		}
		if err := r.check(j, here); err != nil {
			return r.abandon(refuse("step %d: %v; %s", j.number, err, planAgain))
		}
		if j.task == nil {
			j.task = r.leftOver(j)
		}
		if step.Action == AtIssuer {
			r.revocations = append(r.revocations, j)
		} else {
			r.jobs = append(r.jobs, j)
		}
	}
	for _, t := range r.fresh.tasks {
		// Whatever is removed here, the next start would fetch it again.
		if t.Action == DopplerDelete && len(called[t.place()]) > 0 {
			return r.abandon(refuse("Doppler config %s has %s, which is not in the plan; %s", t.Doppler, t.Secret, planAgain))
		}
	}
	return r.checkBounds()
}

// abandon ends a run that can never be finished, so that a new plan can be applied.
func (r *run) abandon(why error) error {
	if r.journal != nil && r.journal.Status() == "" && r.plan.Finalizes == "" {
		if err := r.journal.Add(journal.Record{Event: journal.End, Result: string(Stopped)}); err != nil {
			return err
		}
	}
	return why
}

// narrowed leaves a task only the values that the plan has for its place, or returns nil if it has none of them.
func narrowed(t task, step Step) *task {
	if t.copies == nil {
		return &t
	}
	t.copies = slices.DeleteFunc(slices.Clone(t.copies), func(s placeToClear) bool { return !slices.Contains(step.Fingerprints, s.row.Fingerprint) })
	if len(t.copies) == 0 {
		return nil
	}
	t.Servers = slices.DeleteFunc(slices.Clone(t.Servers), func(s Server) bool { return !slices.Contains(step.Servers, s) })
	return &t
}

// check says how a planned place has changed. here has what is now called for at that place.
func (r *run) check(j *job, here []*task) error {
	step := j.step
	if step.Action == DopplerDelete && j.task != nil && j.task.Holds != step.Holds {
		return fmt.Errorf("%s in Doppler config %s holds another value now", step.Secret, step.Doppler)
	}
	if step.Action == Manual || step.Action == Reload {
		return nil
	}
	for _, t := range here {
		// A file can have a step by hand beside its edit, and calls only for that once the edit is made.
		if j.task == nil && t.Action != step.Action && narrowed(*t, step) != nil && (step.changesFile() || step.changesStore() || step.Action == DopplerDelete) && !r.plan.hasStep(t.Step) {
			return fmt.Errorf("%q has changed since planning, and now needs a different step (%s)", step.Path+step.Secret, t.Action)
		}
	}
	if !step.changesFile() || r.journal != nil && r.journal.Has(journal.Intent, j.number) {
		return nil
	}
	return cmp.Or(checkServers(j), r.checkValues(step))
}

// checkValues finds a planned entry whose value is gone, and that has another in its place.
func (r *run) checkValues(step Step) error {
	gone, other := slices.Clone(step.Fingerprints), ""
	for _, row := range r.fresh.seen.Report.Keys {
		for _, s := range row.Sightings {
			if s.Path != step.Path || !isFile(s) {
				continue
			}
			gone = slices.DeleteFunc(gone, func(fingerprint string) bool { return fingerprint == row.Fingerprint })
			inPlace := slices.Contains(step.Fields, s.Field) || step.Action == Remove && s.Source != scan.SourceCache
			if _, planned := r.plan.key(row.Fingerprint); !planned && inPlace {
				other = row.Name
			}
		}
	}
	if len(gone) > 0 && other != "" {
		return fmt.Errorf("%s in %q holds another value now", other, step.Path)
	}
	return nil
}

// leftOver returns the task of a step that only an earlier attempt's work has hidden from the sweep.
func (r *run) leftOver(j *job) *task {
	if j.step.Action == Reload && r.hasSystemd() {
		return new(reloadTask())
	}
	if r.journal == nil {
		return nil
	}
	// A restart that was cut short may have stopped the agent, and not started it.
	restart := restartTask(r.fresh.settings.Agent(j.step.Agent))
	outcome, _ := r.journal.Latest(journal.Outcome, j.number)
	cutShort := r.journal.Has(journal.Intent, j.number) && outcome.Result != stepDone
	switch {
	case j.step.Action == Restart && cutShort && restart.place() == j.step.place():
		return &restart
	case r.isOwed(j.number):
		return &task{Step: j.step, dir: cmp.Or(restart.dir, "/")}
	case j.step.Action == Discard && cutShort: // what is left of it is no repository
		return &task{Step: j.step}
	}
	if alive := slices.DeleteFunc(r.survivors(r.fresh.seen.Result), func(h journal.Process) bool { return h.Step != j.number }); len(alive) > 0 {
		if j.step.Action != Restart || j.step.Unit != "" {
			return &task{Step: j.step, dir: "/", ends: alive}
		} else if restart.place() == j.step.place() {
			return &restart
		}
	}
	// A cache can no longer be opened once its token has gone.
	for i, row := range r.fresh.seen.Report.Keys {
		for _, s := range row.Sightings {
			if j.step.Action == Remove && row.Kind == scan.KindSealedCache && row.Status == inventory.Unexpected && s.Path == j.step.Path && s.PID == 0 {
				return &task{Step: j.step, copies: []placeToClear{{s, &r.fresh.seen.Report.Keys[i]}}}
			}
		}
	}
	return nil
}

// maxUndo bounds what a run holds in memory for its undo file.
const maxUndo = 1 << 30

// prepareAll works out every change before the first is made.
func (r *run) prepareAll(ctx context.Context) (entries []undofile.Entry, err error) {
	var toClear []placeToClear
	for _, j := range r.jobs {
		if j.task != nil && j.task.changesFile() {
			toClear = append(toClear, j.task.copies...)
		}
	}
	if r.editor, err = r.fresh.newEditor(toClear); err != nil {
		return nil, err
	}
	size := 0
	for _, j := range r.jobs {
		switch {
		case !j.takesAway() || j.task.Irreversible:
			continue
		case j.task.changesFile():
			c, err := r.editor.prepare(ctx, *j.task, r.editor.root.Inspect)
			if err != nil {
				return nil, refuse("step %d: %q: %v; %s", j.number, j.step.Path, err, planAgain)
			}
			if j.entry, size = (&undofile.Entry{Step: j.number, File: &c.File}), size+len(c.Before)+len(c.After); size > maxUndo {
				return nil, refuse("the files to change have more than %d GiB; make several plans with --only", maxUndo>>30)
			}
		default:
			s := j.task.secret
			j.entry = &undofile.Entry{Step: j.number, Secret: &undofile.Secret{
				APIHost: r.fresh.settings.DopplerHost, Scope: j.task.scope, Name: s.Name, Raw: s.Raw.Reveal(), Visibility: s.Visibility, Note: s.Note, Type: s.Type,
			}}
		}
		entries = append(entries, *j.entry)
	}
	return entries, nil
}
