package revoke

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/revoke/internal/journal"
)

// This file takes the steps at the keys' issuers.
//
// The journal and the audit log have each revocation before it is sent, so after a crash undo can warn
// that the key may be dead, and finalize asks again. The ledger's record of a revocation is never relied
// on: the issuer is asked again, and a refusal with no acceptance before it is dropped unless the step ends as revoked.
//
// A revoke_command may stand for a second instance of a built-in issuer, so that issuer's refusal alone
// proves nothing. For the same reason "scan --online" says unknown for such a key if it has no
// check_command and Vault, GitHub, GitLab or AWS refuses it.

// revokeAtIssuers goes on after a failure, as no key depends on another. It then makes the probes once more.
func (r *run) revokeAtIssuers(ctx context.Context) (Status, error) {
	status, failures, acted := Done, []error{}, false
	for _, j := range r.revocations {
		if ctx.Err() != nil || r.unlogged != nil {
			return Stopped, errors.Join(ctx.Err(), r.unlogged)
		}
		key, _ := r.plan.key(j.step.Fingerprints[0])
		result, detail, last := r.revokeAtIssuer(ctx, j, key)
		if result == stepFailed || result == stepLeft {
			failures = append(failures, fmt.Errorf("%s is removed, not revoked: %s", key.label(), detail))
		}
		if result == stepFailed {
			status = Stopped
		} else if result == stepLeft && status == Done {
			status = Incomplete
		}
		if err := r.remember(key, result, last); err != nil {
			status, failures = Stopped, append(failures, err)
		}
		r.report(j.number, result, r.plan.describe(j.step), detail)
		acted = acted || j.step.Irreversible && result != stepLeft
	}
	if r.Changed = r.Changed || acted; acted {
		var err error
		if r.ProbesAfter, err = r.probe(ctx, r.fresh.seen); err != nil {
			status, failures = Stopped, append(failures, fmt.Errorf("%w\nthe gateway may have needed a key that is now revoked; give the gateway a new key", err))
		}
	}
	return status, errors.Join(failures...)
}

// revokeAtIssuer asks again whatever the ledger says, as long as it has the value. It also returns the last answer, if any.
func (r *run) revokeAtIssuer(ctx context.Context, j *job, planned Key) (result, detail string, last issuer.Answer) {
	past := r.triesAt(planned.Fingerprint)
	if j.task == nil && r.fresh.seen.isSettled(planned.Fingerprint) {
		return stepRevoked, "its issuer has been seen to accept it, and later to refuse it", last
	} else if j.task == nil || r.plan.leaves(planned) {
		result, detail = past.unasked(j.step)
		return result, detail, last
	}
	client, sent := issuer.NewClient(r.fresh.settings), false
	client.Wait, client.Sending = r.issuerWait, func(before issuer.Answer) error {
		sent = true
		return r.intendToRevoke(j, planned, before)
	}
	key := r.forIssuer(planned)
	key.LiveAt = past.liveAt
	if history, err := r.store().Load(); err == nil { // without it, a vendor's refusal is only unclear
		key.AcceptedBy = history.AcceptedBy(planned.Fingerprint)
	}
	// Some issuers show a key dead only straight after its revocation, so only a live one undoes that proof.
	if past.result == stepRevoked && past.liveAt != "" {
		if answer := client.CheckKey(ctx, key); answer.State != issuer.Live {
			return stepRevoked, "an earlier attempt revoked it, and confirmed that; now " + answer.Why, answer
		}
	}
	var answer issuer.Answer
	var err error
	if j.task.Irreversible {
		answer, err = client.RevokeKey(ctx, key)
	} else if answer = client.CheckKey(ctx, key); answer.State != issuer.Dead {
		return stepManual, strings.Join(j.task.Notes, " "), answer
	}
	switch {
	case errors.Is(err, issuer.ErrUnprovable), errors.Is(err, issuer.ErrUnchecked):
		return stepUnconfirmed, err.Error(), answer
	case err != nil && past.begun && answer.State != issuer.Live:
		return stepFailed, err.Error() + "; " + mayBeDead, answer
	case err != nil:
		return stepFailed, err.Error(), answer
	case sent:
		return stepRevoked, answer.Why, answer
	}
	return stepRevoked, past.deadAlready(key, answer), answer
}

// intendToRevoke is on the disk before the request leaves, so that a crash cannot hide a dead key from undo.
func (r *run) intendToRevoke(j *job, key Key, before issuer.Answer) error {
	intent := journal.Record{Event: journal.Intent, Fingerprint: j.step.Fingerprints[0]}
	if before.State == issuer.Live {
		intent.LiveAt = before.From
	}
	if err := r.mark(key, false, before); err != nil {
		return err
	}
	if r.logStep(StepOutcome{Step: j.number, Action: AtIssuer, Result: stepBegun, Text: r.plan.describe(j.step)}); r.unlogged != nil {
		return r.unlogged
	}
	return r.journal.Add(intent)
}

// remember keeps how a key's step has ended, and the issuer's last answer.
func (r *run) remember(key Key, result string, last issuer.Answer) error {
	return errors.Join(r.journal.Add(journal.Record{Event: journal.Outcome, Fingerprint: key.Fingerprint, Result: result}), r.mark(key, result == stepRevoked, last))
}

func (r *run) mark(key Key, revoked bool, answer issuer.Answer) error {
	return r.store().Update(func(l *ledger.Ledger) {
		switch witness := r.forIssuer(key).Witness(answer.From); {
		case revoked:
			l.Refuse(key.Fingerprint, witness, time.Now().UTC())
		case answer.State == issuer.Live:
			l.Accept(key.Fingerprint, witness)
		default:
			l.Doubt(key.Fingerprint)
		}
	})
}

func (r *run) forIssuer(key Key) issuer.Key {
	return issuer.Key{Credential: r.fresh.credentials[key.Fingerprint], Agent: key.Agent, Entry: r.fresh.settings.Agent(key.Agent).Key(key.Name)}
}

// notRevoked lists the plan's keys that have not been seen refused.
func (r *run) notRevoked() []Key {
	history, err := r.store().Load()
	return slices.DeleteFunc(append([]Key{}, r.plan.Keys...), func(key Key) bool { return key.kept() || err == nil && history.IsRevoked(key.Fingerprint) })
}
