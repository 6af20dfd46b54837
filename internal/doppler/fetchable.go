package doppler

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// mostConfigs keeps a token that sees a whole workplace within Doppler's rate limit.
const mostConfigs = 100

// Fetchable returns the names of the secrets that the token can fetch, and reads no value. A
// service token has one config, which is given as the zero Scope. Any other is tried on likely
// first, unless that is nil. With an error, it returns what it has seen so far.
func (c *Client) Fetchable(ctx context.Context, likely *Scope) (map[Scope][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	found := map[Scope][]string{}
	read := func(scope Scope) error {
		names, err := c.names(ctx, scope)
		if err == nil {
			found[scope] = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(managedNames, name) })
		}
		return err
	}
	if strings.HasPrefix(c.token.Reveal(), "dp.st.") {
		return found, read(Scope{})
	}
	if likely != nil {
		if err := read(*likely); err != nil && !isDenied(err) {
			return found, err
		}
	}
	scopes, err := c.scopes(ctx)
	for _, scope := range scopes {
		// A config may be listed to one who cannot read its secrets.
		if _, done := found[scope]; !done {
			if err := read(scope); err != nil && !isDenied(err) {
				return found, err
			}
		}
	}
	return found, err
}

func (c *Client) scopes(ctx context.Context) (scopes []Scope, err error) {
	type listed struct{ ID, Slug string }
	projects, err := allPages(ctx, c, "/v3/projects", url.Values{}, func(p listed) bool { return p == listed{} })
	if err != nil {
		return nil, fmt.Errorf("listing its projects: %w", err)
	}
	for _, project := range projects {
		name := cmp.Or(project.Slug, project.ID)
		configs, err := c.configs(ctx, url.Values{"project": {name}})
		if err != nil {
			return scopes, fmt.Errorf("listing a project's configs: %w", err)
		}
		for _, config := range configs {
			if len(scopes) == mostConfigs {
				return scopes, fmt.Errorf("the token can see more than %d configs, and the rest were not read", mostConfigs)
			}
			scopes = append(scopes, Scope{Project: name, Config: config.Name})
		}
	}
	return scopes, nil
}
