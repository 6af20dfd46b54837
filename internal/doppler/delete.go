package doppler

import (
	"context"
	"fmt"
	"time"
)

// Delete removes a secret, as Secrets returned it, and returns nil only once the
// config's list of names is seen to lack it. It is safe to repeat.
//
// ErrChanged: the raw value is another, and stays. A secret whose raw value is
// not known is deleted whatever it holds, provided it is still restricted.
// ErrHidden: the raw value was known, but this token cannot compare it.
// ErrStillListed: the name outlived the delete, as one from a parent does.
func (c *Client) Delete(ctx context.Context, scope Scope, s Secret) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := c.delete(ctx, scope, s); err != nil {
		return fmt.Errorf("deleting %q from Doppler config %q: %w", s.Name, scope, err)
	}
	return nil
}

func (c *Client) delete(ctx context.Context, scope Scope, s Secret) error {
	present, err := c.lookUp(ctx, scope, s.Name)
	if err != nil || present == nil {
		return err
	}
	if err := c.checkUnchanged(ctx, scope, s, *present); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		sent := c.change(ctx, scope, s.Name, present, map[string]any{"value": nil, "shouldDelete": true})
		if present, err = c.readBack(ctx, scope, s.Name, sent); err != nil || present == nil {
			return err
		}
		if sent == nil {
			return fmt.Errorf("%w after the delete; if it comes from a parent config, delete it there", ErrStillListed)
		}
		if err := c.checkUnchanged(ctx, scope, s, *present); err != nil {
			return err
		}
		if isRejected(sent) {
			return fmt.Errorf("%s, and %w; if it comes from a parent config, delete it there", rejection(sent), ErrStillListed)
		}
		if !isTransient(sent) || attempt == attempts {
			return sent
		}
		if err := pause(ctx, firstPause*time.Duration(attempt)); err != nil {
			return err
		}
	}
}

// checkUnchanged fails unless present is still the secret that was planned.
func (c *Client) checkUnchanged(ctx context.Context, scope Scope, planned, present Secret) error {
	switch {
	case planned.RawKnown() && present.RawKnown():
		if same(planned.Raw, present.Raw) {
			return nil
		}
	case planned.RawKnown():
		return fmt.Errorf("%w, and it was left alone; use a service account's token, or make a new plan", ErrHidden)
	case !present.RawKnown() || present.Visibility == "restricted":
		return nil
	}
	// An earlier delete may have uncovered a parent's value.
	switch inherited, err := c.isFromParent(ctx, scope, present); {
	case err != nil:
		return err
	case inherited:
		return fmt.Errorf("%w, with the value of a parent config; delete it there", ErrStillListed)
	}
	return fmt.Errorf("%w; make a new plan", ErrChanged)
}
