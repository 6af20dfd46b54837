package doppler

import (
	"fmt"
	"net/url"
)

const (
	perPage   = 100
	mostPages = 50
)

// branches lists those of a root's branches that the token can see.
func (w *workplace) branches(c *config) []*config {
	if c.branches != nil {
		return c.branches
	}
	if p := w.place(c); p.isWhole() && *p.Root && w.err == nil {
		var err error
		if c.branches, err = w.listBranches(c.Project, p.Environment); err != nil {
			w.fail(c, fmt.Errorf("listing the branches of Doppler config %q: %w", c.Scope, err))
		}
	}
	return c.branches
}

func (w *workplace) listBranches(project, environment string) ([]*config, error) {
	listed, err := w.client.configs(w.ctx, url.Values{"project": {project}, "environment": {environment}})
	if err != nil {
		return nil, err
	}
	branches := []*config{}
	for _, p := range listed {
		if !*p.Root && p.Environment == environment {
			branch := w.config(Scope{Project: project, Config: p.Name})
			branch.branches, branch.childless = []*config{}, p.Inheritable != nil && !*p.Inheritable
			branches = append(branches, branch)
		}
	}
	return branches, nil
}
