package doppler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/keysweep/keysweep/internal/secret"
)

// change sends one change request, on condition that the name is still as
// present has it. A nil present means a new secret.
func (c *Client) change(ctx context.Context, scope Scope, name string, present *Secret, fields map[string]any) error {
	post := func() error {
		// Doppler's CLI names the config in the query, and its SDKs in the body.
		return c.post(ctx, secretsPath, queryOf(scope), map[string]any{"project": scope.Project, "config": scope.Config, "change_requests": []any{fields}})
	}
	fields["name"], fields["originalName"] = name, nil
	if present == nil {
		return post()
	}
	fields["originalName"] = name
	if !present.RawKnown() {
		return post()
	}
	fields["originalValue"] = present.Raw.Reveal()
	err := post()
	if !isRejected(err) || same(present.Raw, present.Computed) {
		return err
	}
	// Doppler does not say whether it compares the raw or the computed value of a reference.
	again, readErr := c.lookUp(ctx, scope, name)
	if readErr != nil || again == nil || !same(again.Raw, present.Raw) {
		return err
	}
	fields["originalValue"] = again.Computed.Reveal()
	if again.Hidden {
		delete(fields, "originalValue")
	}
	return post()
}

// rejection words a write that isRejected. The config has just been read, so access is not the cause.
func rejection(err error) string {
	status, _ := errors.AsType[statusError](err)
	return fmt.Sprintf("Doppler rejected the change (HTTP %d)", int(status))
}

func same(a, b secret.Value) bool { return a.Reveal() == b.Reveal() }

// isFromParent reports whether a parent is seen to hold what a config shows under a name.
func (c *Client) isFromParent(ctx context.Context, scope Scope, shown Secret) (bool, error) {
	w := newWorkplace(ctx, c)
	found := slices.ContainsFunc(w.parentsWith(w.config(scope), shown.Name), func(parent *config) bool {
		held := w.secrets(parent)[shown.Name]
		return shown.RawKnown() && held.RawKnown() && same(held.Raw, shown.Raw)
	})
	return found, w.err
}

// readBack finds out what a write did, given the error that sending it returned.
func (c *Client) readBack(ctx context.Context, scope Scope, name string, sent error) (*Secret, error) {
	if hasStatus(sent, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests) {
		return nil, sent
	}
	present, err := c.lookUp(ctx, scope, name)
	if err != nil {
		return nil, unconfirmed(err)
	}
	return present, nil
}
