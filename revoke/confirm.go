package revoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/inventory"
)

// probe makes the probes of the agents that the plan touches. It leaves out a
// denial probe that may do harm, as a run would make that twice.
func (r *run) probe(ctx context.Context, seen *sweep) ([]inventory.Probe, error) {
	settings := declared.SettingsOf(r.Inventory)
	agents := slices.DeleteFunc(settings.Agents, func(agent declared.Agent) bool {
		return !slices.Contains(r.plan.Probed, agent.Name) && (r.fresh == nil || !slices.Contains(r.fresh.Probed, agent.Name))
	})
	checker := gateway.Checker{Gateway: settings.Gateway, Lookup: gateway.KeptOrEnvironment(seen.Report.Keys, seen.Values), Unattended: true}
	probes := checker.Check(ctx, agents)
	var failures []error
	for _, probe := range probes {
		name := probe.Name + " of " + probe.Agent
		if probe.Anonymous {
			name += ", with no identity"
		}
		if r.show("     %-8s  Probe %s: %s", probe.Result, name, probe.Cause); probe.Result == inventory.Fail {
			failures = append(failures, fmt.Errorf("the probe %s failed: %s", name, probe.Cause))
		}
	}
	return probes, errors.Join(failures...)
}

// confirm believes only a new sweep, and the probes.
func (r *run) confirm(ctx context.Context) (Status, error) {
	r.show("Sweeping again to confirm that the keys are gone.")
	seen, err := r.takeSweep(ctx, r.plan.Deep, r.plan.Steps, nil)
	if err != nil {
		return Stopped, err
	}
	r.Verdict, r.Gaps = seen.Report.Verdict, seen.Report.KeyGaps()
	r.confirmed, r.Remaining = seen, r.copiesOfPlannedKeys(seen)
	byHand, outlived := r.outlived(seen.Result)
	failures := []error{r.unseen(seen), r.unaccountedFor(ctx), outlived, r.backInDoppler(ctx), r.unitsRunning(ctx), r.recordRemovals(seen)}
	r.ProbesAfter, err = r.probe(ctx, seen)
	if err = errors.Join(append(failures, err)...); err != nil {
		return Stopped, err
	}
	r.noteSurprises(seen)
	if byHand || r.hasPlainCopies() || slices.ContainsFunc(r.jobs, func(j *job) bool {
		return j.leftByHand || j.task != nil && j.task.Action == Manual && j.task.beyondSweep
	}) {
		return Incomplete, errors.New("some steps must be done by hand")
	}
	return r.statusOfPacked()
}

// noteSurprises shows what the run may have caused or has left, and that does not fail it.
func (r *run) noteSurprises(seen *sweep) {
	for _, row := range seen.Report.Keys {
		_, planned := r.plan.key(row.Fingerprint)
		switch {
		case planned && row.OtherName && row.Status == inventory.Unexpected:
			r.show("%s", leftUnderOtherName(&row))
		case r.fresh == nil || slices.ContainsFunc(r.fresh.seen.Report.Keys, func(before inventory.Row) bool {
			return before.Status == row.Status && before.Agent == row.Agent && before.Name == row.Name && before.Fingerprint == row.Fingerprint
		}):
		case row.Status == inventory.Missing:
			r.show("The kept key %s was here before the run, but is missing now. Check that its agent has started.", row.Name)
		case !planned && (row.Status == inventory.Pending || row.Status == inventory.Reappeared):
			r.show("%s is here with a new value (%s). Find out what supplies it, then plan again.", Key{Name: row.Name, Agent: row.Agent}.label(), row.Fingerprint)
		}
	}
}

// backInDoppler lists the names once more, as a sync or a person may have put one back.
func (r *run) backInDoppler(ctx context.Context) (failures error) {
	listed := map[string]bool{}
	for _, agent := range declared.SettingsOf(r.Inventory).Agents {
		deleted := slices.DeleteFunc(slices.Clone(r.plan.Steps), func(step Step) bool {
			return step.Action != DopplerDelete || agent.Doppler == nil || step.Doppler != agent.Doppler.String() || listed[step.Doppler]
		})
		if len(deleted) == 0 {
			continue
		}
		listed[deleted[0].Doppler] = true
		client, _ := r.doppler() // begin has checked it
		secrets, err := client.Secrets(ctx, *agent.Doppler)
		failures = errors.Join(failures, err)
		for _, step := range deleted {
			if _, there := secrets[step.Secret]; there {
				failures = errors.Join(failures, fmt.Errorf("Doppler config %s has %s again; %s", step.Doppler, step.Secret, planAgain)) //nolint:staticcheck // a name
			}
		}
	}
	return failures
}

// copiesOfPlannedKeys leaves out the places where a kept key belongs.
func (r *run) copiesOfPlannedKeys(seen *sweep) []inventory.Row {
	rows := []inventory.Row{}
	for _, row := range seen.Report.Keys {
		key, planned := r.plan.key(row.Fingerprint)
		row.Sightings = slices.DeleteFunc(slices.Clone(row.Sightings), func(s inventory.Sighting) bool { return key.kept() && !s.Misplaced })
		if !planned || len(row.Sightings) == 0 || row.OtherName && !key.kept() {
			continue
		}
		row.Count = len(row.Sightings)
		rows = append(rows, row)
	}
	return rows
}

// unaccountedFor words the remaining copies that no manual step accounts for.
func (r *run) unaccountedFor(ctx context.Context) error {
	var failures []error
	for _, row := range r.Remaining {
		key, _ := r.plan.key(row.Fingerprint)
		// One old place and one respawn, lest the supervisor that holds a key hide the child that it has handed it to.
		worded := map[bool]bool{}
		for _, s := range row.Sightings {
			if respawn := r.isRespawn(s); !worded[respawn] && !r.leftByHand(s) {
				worded[respawn] = true
				failures = append(failures, fmt.Errorf("%s %s", key.label(), r.whereAndWhy(ctx, row, s)))
			}
		}
	}
	return errors.Join(failures...)
}

// leftByHand takes any packed copy, as those move by themselves when a log is rotated or git repacks.
func (r *run) leftByHand(s inventory.Sighting) bool {
	tried := slices.ContainsFunc(r.jobs, func(j *job) bool { return j.leftByHand && j.step.covers(s.Path) })
	return isFile(s) && (s.Packing != "" || tried) || slices.ContainsFunc(r.plan.Steps, func(step Step) bool {
		// The keysweep that saved the plan had another id.
		same := step.PID == s.PID || s.PID == os.Getpid() && step.Process == s.Process
		return step.Action == Manual && same && (step.covers(s.Path) || !isFile(s) && step.Path == "")
	})
}

func (r *run) isRespawn(s inventory.Sighting) bool {
	return !isFile(s) && r.fresh != nil && !r.swept(s.PID)
}

func (r *run) whereAndWhy(ctx context.Context, row inventory.Row, s inventory.Sighting) string {
	planned := slices.ContainsFunc(r.plan.Steps, func(step Step) bool { return step.covers(s.Path) })
	switch {
	case isFile(s) && planned:
		return fmt.Sprintf("is still in %q, or has been written there again", s.Path)
	case isFile(s):
		return fmt.Sprintf("has turned up in %q, which is not in the plan", s.Path)
	case !r.isRespawn(s):
		return fmt.Sprintf("is still in pid %d (%s)%s", s.PID, s.Process, r.wayOut(ctx, s))
	}
	source := cmp.Or(s.Supervisor, "what started it")
	if len(row.RevivedBy) > 0 {
		source = strings.Join(row.RevivedBy, "; ")
	} else if i := slices.IndexFunc(row.Sightings, isFile); i >= 0 {
		source = fmt.Sprintf("%q or from %s", row.Sightings[i].Path, source)
	}
	return fmt.Sprintf("is in pid %d (%s), a new process that got it from %s", s.PID, s.Process, source)
}
