package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/keysweep/keysweep/internal/issuer/advice"
)

const (
	usualWait    = 30 * time.Second
	firstPause   = 100 * time.Millisecond
	longestPause = 4 * time.Second

	noWayBack = "there is no way back: the key cannot be made to work again"
)

// ErrUnprovable says that the issuer accepted a revocation but has no way to
// show the key refused, so that trying again will not help.
var ErrUnprovable = errors.New("the issuer accepted the revocation, but has no way to confirm that this kind of key is dead")

// Terms says what Revoke would do.
type Terms struct {
	Possible bool
	// Effects are the side effects, for a plan. There are none unless Possible.
	Effects []string
	// ByHand says where or how a person revokes the key, after the reason if
	// keysweep knows the issuer and still cannot. It is always set.
	ByHand string
}

func (c Client) termsAt(s *service, key Credential) Terms {
	site := c.Sites[s.name]
	byHand := advice.HowToRevoke(key.Kind)
	if byHand == advice.General {
		byHand = advice.HowToRevoke(s.name)
	}
	effects, obstacle := s.terms(key, site)
	if _, err := s.locate(site); err != nil {
		obstacle = cmp.Or(obstacle, err.Error())
	}
	if obstacle != "" {
		return Terms{ByHand: obstacle + "; " + byHand}
	}
	return Terms{Possible: true, Effects: effects, ByHand: byHand}
}

// Revoke checks the key, asks once for it to be revoked, and polls until it is
// refused. The error is nil exactly when the state is Dead. It is safe to
// repeat: a key that is dead already is only checked.
func (c Client) Revoke(ctx context.Context, key Credential) (Answer, error) {
	q, err := c.open(key)
	if err != nil {
		return unknown(err.Error()), fmt.Errorf("nothing was revoked: %w", err)
	}
	before := q.check(ctx, q)
	_, obstacle := q.terms(key, q.site)
	switch {
	case before.State == Dead:
		return before, nil
	case obstacle != "":
		return before, fmt.Errorf("nothing was revoked: %s", obstacle)
	case before.State == Unknown && !q.hindered:
		return before, fmt.Errorf("nothing was revoked: %s", before.Why)
	}
	if c.Sending != nil {
		if err := c.Sending(before); err != nil {
			return before, fmt.Errorf("nothing was revoked: %w", err)
		}
	}
	q.seenLive = before.State == Live

	failure := q.revoke(ctx, q)
	q.accepted = failure == nil
	if q.accepted && q.unprovable {
		return unknown(ErrUnprovable.Error()), ErrUnprovable
	}
	wait := cmp.Or(c.Wait, usualWait)
	_, refused := errors.AsType[refusal](failure)
	if refused || q.unprovable {
		wait = 0 // one look is still due: the key may have died since the first
	}
	after := q.poll(ctx, wait)
	after.Owner = cmp.Or(after.Owner, before.Owner)
	switch {
	case after.State == Dead:
		return after, nil
	case refused:
		return after, fmt.Errorf("nothing was revoked: %w", failure)
	case failure != nil:
		return after, fmt.Errorf("the revocation may or may not have been made, and is safe to repeat: %w; at the last check, %s", failure, after.Why)
	}
	return after, fmt.Errorf("the revocation was accepted, but the key is not confirmed dead: at the last check, %s", after.Why)
}

// poll checks at least once, and until the key is dead or the time is up.
func (q *inquiry) poll(ctx context.Context, wait time.Duration) Answer {
	end := time.Now().Add(wait)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		answer := q.check(ctx, q)
		left := time.Until(end)
		if answer.State == Dead || left <= 0 {
			return answer
		}
		select {
		case <-ctx.Done():
			return answer
		case <-time.After(min(pause, left)):
		}
	}
}

// checkOnly is the terms of an issuer whose keys cannot revoke themselves.
func checkOnly(Credential, Site) (effects []string, obstacle string) {
	return nil, "its issuer has no call by which a key revokes itself"
}
