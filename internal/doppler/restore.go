package doppler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"
)

// Restore puts back a secret's raw value, visibility, type and note, and confirms
// them by reading back. It is safe to repeat. A parent's value that shows under
// the name is overridden again, and stays in the parent.
//
// ErrChanged: the name has been given another value, which stays.
// ErrHidden: s has no raw value, or the name holds one that this token cannot compare.
func (c *Client) Restore(ctx context.Context, scope Scope, s Secret) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	restored, err := c.restoreValue(ctx, scope, s)
	// A note belongs to the whole project, so one that is there is not ours to replace.
	if err == nil && s.Note != "" && restored.Note == "" {
		err = c.restoreNote(ctx, scope, s)
	}
	if err != nil {
		return fmt.Errorf("restoring %q to Doppler config %q: %w", s.Name, scope, err)
	}
	return nil
}

func (c *Client) restoreValue(ctx context.Context, scope Scope, s Secret) (*Secret, error) {
	if !s.RawKnown() {
		return nil, fmt.Errorf("%w; roll back the delete from the config's log in Doppler", ErrHidden)
	}
	present, err := c.lookUp(ctx, scope, s.Name)
	if err != nil || holds(present, s) {
		return present, err
	}
	if err := c.checkVacant(ctx, scope, present); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		sent := c.change(ctx, scope, s.Name, present, restoredFields(s))
		if present, err = c.readBack(ctx, scope, s.Name, sent); err != nil || holds(present, s) {
			return present, err
		}
		// A user's token can write a restricted value, but sees only that the name is back.
		if present != nil && !present.RawKnown() && s.Visibility == "restricted" && !isRejected(sent) {
			return present, nil
		}
		switch err := c.checkVacant(ctx, scope, present); {
		case err != nil:
			return nil, err
		case sent == nil:
			return nil, errors.New("the write was accepted, but the value is not there; try again")
		case isRejected(sent):
			return nil, fmt.Errorf("%s; if the value refers to other secrets, restore those first", rejection(sent))
		case !isTransient(sent) || attempt == attempts:
			return nil, sent
		}
		if err := pause(ctx, firstPause*time.Duration(attempt)); err != nil {
			return nil, err
		}
	}
}

func holds(present *Secret, s Secret) bool {
	return present != nil && present.RawKnown() && same(present.Raw, s.Raw)
}

// checkVacant fails if the config has a value of its own under the name.
func (c *Client) checkVacant(ctx context.Context, scope Scope, present *Secret) error {
	if present == nil {
		return nil
	}
	if !present.RawKnown() {
		return fmt.Errorf("a secret with this name exists, but %w, and it was left alone; use a service account's token to compare it", ErrHidden)
	}
	if inherited, err := c.isFromParent(ctx, scope, *present); err != nil || inherited {
		return err
	}
	return fmt.Errorf("%w; to restore the old value, delete the new one first", ErrChanged)
}

func restoredFields(s Secret) map[string]any {
	fields := map[string]any{"value": s.Raw.Reveal()}
	if s.Visibility != "" {
		fields["visibility"] = s.Visibility
	}
	if s.Type != "" {
		fields["valueType"] = map[string]string{"type": s.Type}
	}
	return fields
}

func (c *Client) restoreNote(ctx context.Context, scope Scope, s Secret) error {
	sent := c.post(ctx, "/v3/projects/project/note", url.Values{"project": {scope.Project}}, map[string]any{"secret": s.Name, "note": s.Note})
	present, err := c.readBack(ctx, scope, s.Name, sent)
	if err == nil && (present == nil || present.Note == "") {
		err = cmp.Or(sent, errors.New("the write was accepted, but the note is not there; try again"))
	}
	if err != nil {
		return fmt.Errorf("the value was restored, but not its note: %w", err)
	}
	return nil
}
