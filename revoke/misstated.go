package revoke

import (
	"cmp"
	"fmt"
	"slices"
)

// This file refuses a plan that showed its approvers other than it would do. A requester can sign any text.

// misstated holds all but the steps against the machine as it is now.
//
// A plan misstates if it gives a key another name or action, lists as undecided a key that it takes,
// or leaves out an agent that it touches. It also does if it hides that a step cannot be undone, a
// revocation's side effect, or a key that goes with a file or Doppler secret; names the wrong agent
// for a restart or the wrong program for a signal; promises probes, a rollback or a number of approvals
// that do not apply; or destroys an undo file without a step for each of its keys.
func (r *run) misstated() string {
	if !r.approved() {
		return ""
	}
	plan, settings := r.plan, r.fresh.settings
	if required := settings.Approval.Required; plan.Approvals != required {
		return fmt.Sprintf("the plan says that the number of approvals needed is %d, but the inventory says %d", plan.Approvals, required)
	}
	if plan.Finalizes != "" && plan.RollbackOnFailure {
		return "the plan promises a rollback, but finalizing cannot be rolled back"
	}
	for _, name := range plan.Probed {
		if len(settings.Agent(name).Probes) == 0 {
			return fmt.Sprintf("the plan promises to run the probes of %s, which has none", name)
		}
	}
	for _, key := range plan.Keys {
		if problem := r.misstatedKey(key); problem != "" {
			return problem
		}
	}
	for _, key := range plan.Undecided {
		planned, taken := plan.key(key.Fingerprint)
		if taken && !slices.ContainsFunc(r.fresh.Undecided, func(now Key) bool { return now.Fingerprint == key.Fingerprint }) {
			return fmt.Sprintf("the plan says that %s is left alone, but also removes it", planned.label())
		}
	}
	return ""
}

func (r *run) misstatedKey(key Key) string {
	if key.Proof != "" && key.Proof != proofOf(r.fresh.settings, key) {
		return fmt.Sprintf("the plan names another probe for %s than the inventory does", key.label())
	}
	namesakes := slices.DeleteFunc(slices.Clone(r.fresh.Keys), func(now Key) bool { return now.Agent != key.Agent || now.Name != key.Name })
	if now, here := r.fresh.key(key.Fingerprint); here && key.Fingerprint != "" {
		if namesakes = slices.DeleteFunc(namesakes, func(now Key) bool { return now.Fingerprint != key.Fingerprint }); len(namesakes) == 0 {
			return fmt.Sprintf("the plan says that %s is %s, but the inventory says it is %s", key.Fingerprint, key.label(), now.label())
		}
	}
	// With no namesake the key has gone by itself, and no step will find it.
	if len(namesakes) > 0 && !slices.ContainsFunc(namesakes, func(now Key) bool { return now.Action == key.Action && now.kept() == key.kept() }) {
		return fmt.Sprintf("the plan lists %s as %s with the action %s, but by the inventory it is %s with the action %s", key.label(), key.Status, key.Action, namesakes[0].Status, namesakes[0].Action)
	}
	return ""
}

// misstatedStep checks what a step's place does not bind. On a resume, an earlier attempt has.
func (r *run) misstatedStep(j *job) string {
	if j.task == nil || !r.approved() || r.resumes() {
		return ""
	}
	step, t := j.step, j.task
	switch {
	case t.Irreversible && !step.Irreversible:
		return "it cannot be undone, and the plan does not say so"
	case step.Action == Restart && step.Agent != t.Agent && !r.restartsItsAgent(step):
		return fmt.Sprintf("it restarts %s, but the plan says %s", t.Agent, cmp.Or(step.Agent, "nobody"))
	case step.Action == Signal && step.Process != string([]rune(t.Process)): // as JSON has it
		return fmt.Sprintf("pid %d is %q, but the plan says %q", step.PID, t.Process, step.Process)
	}
	// These take all that their place has, where the others take only what the step names.
	for _, fingerprint := range t.Fingerprints {
		if key, _ := r.fresh.key(fingerprint); (step.Action == DopplerDelete || step.Action == Remove || step.Action == Discard) && !slices.Contains(step.Fingerprints, fingerprint) {
			return fmt.Sprintf("it removes %s too, and the plan does not say so", key.label())
		}
	}
	for _, note := range t.Notes {
		if step.Action == AtIssuer && t.Irreversible && !slices.Contains(step.Notes, note) {
			return fmt.Sprintf("the plan leaves out %q", note)
		}
	}
	return ""
}
