package doppler

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/keysweep/keysweep/internal/secret"
)

const secretsPath = "/v3/configs/config/secrets"

// managedNames are added by Doppler to every config.
var managedNames = []string{"DOPPLER_PROJECT", "DOPPLER_CONFIG", "DOPPLER_ENVIRONMENT"}

// A Secret is one name of a config.
type Secret struct {
	Name string
	// Raw is as it was written, references included. Computed is what a process is given.
	Raw, Computed secret.Value
	// Hidden says that it is restricted, and this token gets no computed value.
	// Raw is then empty too, unless it only refers to a restricted secret.
	Hidden           bool
	Visibility, Note string
	// Type is what Doppler checks the value against, such as "json". It may be empty.
	Type string
}

// RawKnown reports whether Raw is the real text, so that the secret can be compared and restored.
func (s Secret) RawKnown() bool { return !s.Hidden || s.Raw.Reveal() != "" }

// mayBeCopyOf is all that can be known: no field says which config a value came from.
func (s Secret) mayBeCopyOf(source Secret) bool {
	return s.Hidden || source.Hidden || s.Raw.Reveal() == source.Raw.Reveal() || s.Computed.Reveal() == source.Computed.Reveal()
}

type wireSecret struct {
	Raw, Computed       *string
	RawVisibility, Note string
	RawValueType        struct{ Type string }
}

func (w wireSecret) named(name string) Secret {
	s := Secret{Name: name, Hidden: w.Raw == nil || w.Computed == nil, Visibility: w.RawVisibility, Note: w.Note, Type: w.RawValueType.Type}
	if w.Raw != nil {
		s.Raw = secret.New(*w.Raw)
	}
	if !s.Hidden {
		s.Computed = secret.New(*w.Computed)
	}
	return s
}

// Secrets returns a config's secrets by name, with those that it has from its
// root and its parents, and without Doppler's managed names.
func (c *Client) Secrets(ctx context.Context, scope Scope) (map[string]Secret, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var answer struct{ Secrets map[string]wireSecret }
	err := c.get(ctx, secretsPath, listQuery(scope), &answer)
	if err == nil && answer.Secrets == nil {
		err = errMalformed
	}
	if err != nil {
		return nil, fmt.Errorf("reading the secrets of Doppler config %q: %w", scope, err)
	}
	secrets := map[string]Secret{}
	for name, wire := range answer.Secrets {
		if !slices.Contains(managedNames, name) {
			secrets[name] = wire.named(name)
		}
	}
	return secrets, nil
}

// isListed is the only test of absence: a missing secret and a restricted one both have null values.
func (c *Client) isListed(ctx context.Context, scope Scope, name string) (bool, error) {
	names, err := c.names(ctx, scope)
	return slices.Contains(names, name), err
}

func (c *Client) names(ctx context.Context, scope Scope) ([]string, error) {
	var answer struct{ Names []string }
	err := c.get(ctx, secretsPath+"/names", listQuery(scope), &answer)
	if err == nil && answer.Names == nil {
		err = errMalformed
	}
	return answer.Names, err
}

// lookUp returns nil for a name that the config does not list.
func (c *Client) lookUp(ctx context.Context, scope Scope, name string) (*Secret, error) {
	query := queryOf(scope)
	query.Set("name", name)
	var answer struct{ Value *wireSecret }
	if err := c.get(ctx, "/v3/configs/config/secret", query, &answer); err != nil {
		return nil, err
	}
	if answer.Value == nil {
		return nil, errMalformed
	}
	if answer.Value.Raw == nil {
		if listed, err := c.isListed(ctx, scope, name); err != nil || !listed {
			return nil, err
		}
	}
	return new(answer.Value.named(name)), nil
}

func listQuery(scope Scope) url.Values {
	query := queryOf(scope)
	query.Set("include_dynamic_secrets", "false") // true would issue new credentials
	query.Set("include_managed_secrets", "false")
	return query
}
