package revoke

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// This file refuses a plan that asks for more than the inventory does, or than was approved.

const codeUncalledFor = "uncalled-for"

// checkBounds comes once each job has its task, if the inventory calls for one.
func (r *run) checkBounds() error {
	problem := r.misstated()
	for _, j := range slices.Concat(r.jobs, r.revocations) {
		if what := cmp.Or(r.excess(j), r.unnamedAgent(j), r.misstatedStep(j), r.forgottenKey(j)); what != "" && problem == "" {
			problem = fmt.Sprintf("step %d: %s", j.number, what)
		}
	}
	if problem == "" {
		return nil
	}
	return r.abandon(r.deny(approval.Reason{Code: codeUncalledFor, Text: problem + "; " + planAgain}))
}

func (r *run) approved() bool { return r.fresh.settings.Approval != nil }

func (r *run) unnamedAgent(j *job) string {
	if j.task == nil || !r.approved() {
		return ""
	}
	for _, agent := range r.fresh.agentsOf(*j.task) {
		if !slices.Contains(r.plan.Agents, agent) {
			return fmt.Sprintf("it affects %s, but the plan was not approved for that", cmp.Or(agent, "the host"))
		}
	}
	return ""
}

// forgottenKey keeps the last copy of a value from being destroyed by a plan that says nothing of its revocation.
func (r *run) forgottenKey(j *job) string {
	for _, t := range r.fresh.tasks {
		if j.step.Action == DestroyUndo && t.Action == AtIssuer && !slices.ContainsFunc(r.revocations, func(other *job) bool { return other.step.place() == t.place() }) {
			return "it destroys the undo file, but the plan is missing this step: " + r.fresh.describe(t.Step)
		}
	}
	return ""
}

// excess says how a step goes beyond what is called for. An earlier attempt has checked that, and its work would hide it.
func (r *run) excess(j *job) string {
	const uncalledFor = "the inventory does not call for it"
	step := j.step
	if r.resumes() || step.Action == Manual || step.Action == Reload {
		return ""
	}
	for _, fingerprint := range step.Fingerprints {
		_, listed := r.plan.key(fingerprint)
		called := j.task != nil && slices.Contains(j.task.Fingerprints, fingerprint)
		if !listed || !called && (step.changesFile() || step.changesStore()) && r.seenAt(step, fingerprint) {
			return uncalledFor
		}
	}
	// Without approval there is nobody to mislead, and a step that someone has taken by hand is just passed over.
	if j.task == nil && r.approved() && !r.isMoot(step) {
		return uncalledFor + " now"
	}
	return ""
}

func (r *run) seenAt(step Step, fingerprint string) bool {
	for _, row := range r.fresh.seen.Report.Keys {
		for _, s := range row.Sightings {
			if row.Fingerprint == fingerprint && isFile(s) && s.PID == 0 && (Step{Path: s.Path}).place() == (Step{Path: step.Path}).place() {
				return true
			}
		}
	}
	return false
}

// isMoot reports whether what a step is about has gone by itself.
func (r *run) isMoot(step Step) bool {
	switch step.Action {
	case DopplerDelete:
		return slices.ContainsFunc(r.fresh.configs, func(c config) bool {
			_, there := c.secrets[step.Secret]
			return c.agent.Doppler.String() == step.Doppler && !there
		})
	case Restart:
		return r.restartsItsAgent(step)
	case Stop:
		return r.fresh.settings.Agent(step.Agent).Name != ""
	case Signal:
		return !r.swept(step.PID)
	case AtIssuer:
		_, here := r.fresh.seen.Values[step.Fingerprints[0]]
		_, planned := r.fresh.key(step.Fingerprints[0])
		return !here && !planned
	case DestroyUndo:
		return false
	}
	root, err := hostfs.New(cmp.Or(r.Sweep.Root, "/"))
	if err == nil {
		_, _, err = root.Stat(step.Path)
		_ = root.Close()
	}
	return hostfs.Absent(err)
}

func (r *run) restartsItsAgent(step Step) bool {
	agent := r.fresh.settings.Agent(step.Agent)
	return step.place() == restartTask(agent).place() || step.Unit != "" && step.Unit == agent.Unit
}

// agentsOf returns the agents whose keys, places or processes a task touches, with "" for a key of the host's.
func (p *planner) agentsOf(t task) (agents []string) {
	for _, key := range p.Keys {
		if slices.Contains(t.Fingerprints, key.Fingerprint) {
			agents = append(agents, key.Agent)
		}
	}
	for _, agent := range p.settings.Agents {
		owns := slices.ContainsFunc(t.copies, func(s placeToClear) bool { return p.ownerOf(s).Name == agent.Name })
		if t.Action != Manual && (owns || t.Agent == agent.Name || agent.Doppler != nil && slices.Contains(t.reached, *agent.Doppler)) {
			agents = append(agents, agent.Name)
		}
	}
	return append(agents, t.agents...)
}
