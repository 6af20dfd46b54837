package doppler

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A workplace reads configs when they are first needed, and never twice.
// A config that the token cannot see is marked denied. Any other failure is kept
// in err and ends the reading, so results count only if err is nil afterwards.
type workplace struct {
	ctx     context.Context
	client  *Client
	configs map[string]*config
	err     error
}

type config struct {
	Scope
	denied   error
	secrets  map[string]Secret
	place    *place
	branches []*config
	// childless is known from the list of its root's branches, and saves a request.
	childless bool
	// related is false while only text that looks like a reference names it. That may be part of a value.
	related bool
}

// A place is where a config stands among the others.
type place struct {
	Name, Environment     string
	Root, Inheritable     *bool
	Inherits, InheritedBy []Scope
}

func (p *place) isWhole() bool {
	return p != nil && p.Root != nil && p.Name != "" && p.Environment != ""
}

func newWorkplace(ctx context.Context, client *Client) *workplace {
	return &workplace{ctx: ctx, client: client, configs: map[string]*config{}}
}

func (w *workplace) config(scope Scope) *config {
	c := w.candidate(scope)
	c.related = true
	return c
}

func (w *workplace) candidate(scope Scope) *config {
	// Should Doppler ignore case, another spelling must not pass for another config.
	key := strings.ToLower(scope.String())
	if w.configs[key] == nil {
		w.configs[key] = &config{Scope: scope}
	}
	return w.configs[key]
}

func (w *workplace) all(scopes []Scope) (configs []*config) {
	for _, scope := range scopes {
		configs = append(configs, w.config(scope))
	}
	return configs
}

// unread lists the related configs that the token has been denied so far.
func (w *workplace) unread() (configs []*config) {
	for _, c := range w.configs {
		if c.related && c.denied != nil {
			configs = append(configs, c)
		}
	}
	return configs
}

func (w *workplace) fail(c *config, err error) {
	if isDenied(err) {
		c.denied = err
	} else {
		w.err = err
	}
}

// secrets returns nil for a config that cannot be read.
func (w *workplace) secrets(c *config) map[string]Secret {
	if c.secrets == nil && c.denied == nil && w.err == nil {
		var err error
		if c.secrets, err = w.client.Secrets(w.ctx, c.Scope); err != nil {
			w.fail(c, err)
		}
	}
	return c.secrets
}

func (w *workplace) has(c *config, name string) bool {
	_, ok := w.secrets(c)[name]
	return ok
}

// place returns an empty one for a config that cannot be read.
func (w *workplace) place(c *config) place {
	if c.place == nil && c.denied == nil && w.err == nil {
		var answer struct{ Config *place }
		err := w.client.get(w.ctx, "/v3/configs/config", queryOf(c.Scope), &answer)
		if err == nil && !answer.Config.isWhole() {
			err = errMalformed
		}
		if err != nil {
			w.fail(c, fmt.Errorf("reading Doppler config %q: %w", c.Scope, err))
		} else {
			c.place = answer.Config
		}
	}
	if c.place == nil {
		return place{}
	}
	return *c.place
}

// root returns nil unless c is a branch. A root is named after its environment.
func (w *workplace) root(c *config) *config {
	if p := w.place(c); p.isWhole() && !*p.Root {
		return w.config(Scope{Project: c.Project, Config: p.Environment})
	}
	return nil
}

func (w *workplace) parents(c *config) []*config { return w.all(w.place(c).Inherits) }

func (w *workplace) children(c *config) []*config {
	if c.childless {
		return nil
	}
	return w.all(w.place(c).InheritedBy)
}

// parentsWith lists the parents that have a name: c's, its root's, and theirs in turn.
func (w *workplace) parentsWith(c *config, name string) (found []*config) {
	for queue := []*config{c}; len(queue) > 0; queue = queue[1:] {
		parents := w.parents(queue[0])
		if root := w.root(queue[0]); root != nil && w.has(root, name) {
			parents = append(parents, w.parents(root)...)
		}
		for _, parent := range parents {
			if parent != c && w.has(parent, name) && !slices.Contains(found, parent) {
				found, queue = append(found, parent), append(queue, parent)
			}
		}
	}
	return found
}
