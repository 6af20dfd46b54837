package revoke

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"filippo.io/age"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// planFinalize works from the journal, as the values are only in the undo file. credentials may be nil.
func (m *Machine) planFinalize(ctx context.Context, request Request, credentials map[string]issuer.Credential) (*planner, error) {
	ended, earlier, err := m.openRun(request.Finalizes)
	if err != nil {
		return nil, err
	}
	switch status := Status(ended.Status()); {
	case ended.Has(journal.Undo, 0):
		return nil, refuse("run %s has been undone, fully or in part, so its keys may be in use", ended.ID)
	case status == "":
		return nil, refuse(`run %s was interrupted; finish it first with "keysweep revoke"`, ended.ID)
	case len(undofile.Paths(ended.Dir)) == 0:
		return nil, refuse(`run %s has no undo file to read the keys from: it saved none, or is already finalized; "keysweep scan" says where to revoke the remaining keys`, ended.ID)
	}
	p, err := m.newPlanner(request)
	if err == nil {
		err = p.look(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	p.credentials, p.keyTypes, p.declaredBy = credentials, map[string]issuer.KeyType{}, map[string][]string{}
	for _, record := range slices.Backward(ended.Records) { // the first attempt saw most of each key
		maps.Copy(p.keyTypes, record.KeyTypes)
		maps.Copy(p.declaredBy, record.Declarers)
	}
	if err := p.takeKeysOf(earlier, Status(ended.Status())); err != nil {
		return nil, err
	}
	if err := p.planIssuers(ctx); err != nil {
		return nil, err
	}
	// One that is narrowed leaves the undo file, for the other keys.
	if !slices.ContainsFunc(earlier.Keys, func(k Key) bool { return !k.kept() && !request.takes(k.Agent, k.Name) }) {
		p.tasks = append(p.tasks, task{Step: Step{Action: DestroyUndo, Irreversible: true}, agents: earlier.Agents})
	}
	return p, p.finish()
}

func (p *planner) takeKeysOf(earlier *Plan, status Status) error {
	history, err := p.store().Load()
	if err != nil {
		return err
	}
	for flag, names := range map[string][]string{"--only": p.Only, "--leave": p.Leave} {
		for _, name := range names {
			if !slices.ContainsFunc(earlier.Keys, func(k Key) bool { return k.Name == name }) {
				return fmt.Errorf("%s: the run has no key %q", flag, name)
			}
		}
	}
	// One that the ledger has as revoked is taken too: that answer may have come from the wrong address.
	for _, key := range earlier.Keys {
		if key.kept() || !p.takes(key.Agent, key.Name) {
			continue
		}
		if key.Fingerprint != "" && history.Key(key.Fingerprint) == nil && !p.leaves(key) {
			return refuse("%s is no longer recorded as a key to remove; %s", key.label(), p.wayRound(key))
		}
		p.Keys = append(p.Keys, key)
		for _, row := range p.seen.Report.Keys {
			if row.Fingerprint != key.Fingerprint || len(row.Sightings) == 0 || row.OnlyPacked() {
				continue
			}
			// A copy that has come back is no reason to wait, or an agent could keep its key alive with one.
			othersToo := slices.ContainsFunc(declarationsOf(&row), func(d inventory.Declaration) bool { return !earlier.takes(d.Agent, d.Name) })
			if row.Status == inventory.Pending && (status == Stopped || othersToo) {
				return refuse("%s has not been removed yet, so an agent may need it; finish that first", key.label())
			}
			if !p.leaves(key) {
				p.warn("%s is still on this machine, or is back. Whatever uses it will fail once it is revoked.", key.label())
			}
		}
	}
	return nil
}

// Finalize carries out a plan that has Finalizes set: it revokes the keys of that run at their
// issuers, and destroys its undo file. It first asks agree, unless that is nil. It is safe to repeat, and returns as Apply does.
func (m *Machine) Finalize(ctx context.Context, plan *Plan, identities []age.Identity, agree func() bool) (*Outcome, error) {
	if plan.Finalizes == "" {
		return nil, errors.New(`this is not a plan to finalize a run; "keysweep plan --finalize RUN" makes one`)
	}
	r, lock, err := m.newRun(commandFinalize, plan)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := r.beginFinalize(ctx, identities, agree); err != nil {
		return r.notBegun(ctx, err)
	}
	status, err := r.revokeAndSettle(ctx, r.fresh.seen)
	if ctx.Err() != nil {
		return r.end(Interrupted, errInterrupted), nil
	}
	if status == Done {
		if err = r.destroyUndo(); err != nil {
			status = Stopped
		}
	}
	return r.end(status, err), nil
}

func (r *run) beginFinalize(ctx context.Context, identities []age.Identity, agree func() bool) (err error) {
	if r.journal, _, err = r.openRun(r.plan.Finalizes); err != nil {
		return err
	}
	r.id = r.journal.ID
	if slices.ContainsFunc(r.journal.Records, func(record journal.Record) bool { return record.Finalized == r.plan.Digest() }) {
		r.spentBy = r.id
	}
	if err := r.decide(); err != nil {
		return err
	}
	credentials, err := r.readCredentials(identities)
	if err == nil {
		err = r.allow("")
	}
	if err != nil {
		return err
	}
	if agree != nil && !agree() {
		return errUnconfirmed
	}
	r.show("Sweeping again, to see the machine as it is now.")
	if r.fresh, err = r.planFinalize(ctx, r.plan.Request, credentials); err != nil {
		return err
	}
	if err := r.match(); err != nil {
		return err
	}
	// The way back is given up only while the gateway works.
	if r.ProbesBefore, err = r.probe(ctx, r.fresh.seen); err != nil {
		return refuse("%v", err)
	}
	return errors.Join(ctx.Err(), r.decide())
}

// readCredentials checks each value against its fingerprint: anyone can encrypt a file to a public key.
func (r *run) readCredentials(identities []age.Identity) (map[string]issuer.Credential, error) {
	credentials := map[string]issuer.Credential{}
	for _, record := range r.journal.Records {
		if record.Event != journal.Saved || len(undofile.Paths(r.journal.Dir)) == 0 {
			continue
		}
		part, err := undofile.Read(r.journal.Dir, record.Part, identities)
		if err != nil {
			return nil, err
		}
		for _, entry := range part.Entries {
			if entry.Key == nil {
				continue
			}
			if _, known := credentials[entry.Key.Fingerprint]; !known && r.fingerprint(credentialIn(entry.Key).Value) == entry.Key.Fingerprint {
				credentials[entry.Key.Fingerprint] = credentialIn(entry.Key)
			}
		}
	}
	return credentials, nil
}

func (r *run) destroyUndo() error {
	for _, j := range r.jobs {
		if j.task == nil {
			continue
		}
		if err := errors.Join(r.dropUndoFiles(), state.SyncDir(r.journal.Dir)); err != nil {
			r.report(j.number, stepFailed, r.plan.describe(j.step), err.Error())
			return err
		}
		r.Changed = true
		r.report(j.number, stepDone, r.plan.describe(j.step), "")
	}
	return r.journal.Add(journal.Record{Event: journal.Finalize, Finalized: r.plan.Digest()})
}
