package doppler

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var reference = regexp.MustCompile(`\$\{\s*(?:(?:([\w-]+)\.)?([\w-]+)\.)?([\w-]+)\s*\}`)

// A slot is one name in one config.
type slot struct {
	config *config
	name   string
}

// A trace is all that some secrets may draw on, through references, roots and parents.
type trace struct {
	*workplace
	// sources says in words how each is drawn on.
	sources map[slot]string
	// overridden are the roots' secrets that a branch has its own value for.
	// Whether that value outlives a delete in the root is not known.
	overridden map[slot]string
	// doubt is the first reason why there may be more sources.
	doubt string
}

func (w *workplace) trace(c *config, names ...string) *trace {
	t := &trace{workplace: w, sources: map[slot]string{}, overridden: map[slot]string{}}
	for _, name := range names {
		t.follow(slot{c, name}, path{name + " in " + c.String()})
	}
	return t
}

// how says in words how the traced secrets depend on a slot, or returns "".
func (t *trace) how(at slot) string { return cmp.Or(t.sources[at], t.overridden[at]) }

func (t *trace) follow(at slot, p path) {
	s, present := t.secrets(at.config)[at.name]
	if t.sources[at] != "" || !present && at.config.denied == nil {
		return
	}
	t.sources[at] = p.String()
	if root := t.root(at.config); root != nil {
		t.followDown(s, "root", root, p)
		if t.has(root, at.name) {
			t.overridden[slot{root, at.name}] = p.then("overrides the one in its root %s, and may go with it", root).String()
		}
	}
	for _, parent := range t.parents(at.config) {
		t.followDown(s, "parent", parent, p)
	}
	t.followReferences(s, at.config, p)
	switch {
	case at.config.denied != nil:
		t.suspect(p.then("is in a config that this token cannot read"))
	case !s.RawKnown():
		t.suspect(p.then("is restricted, so only a service account's token can see what it refers to"))
	}
}

// followDown follows a secret to a root or parent that it may have flowed down from.
func (t *trace) followDown(s Secret, relation string, from *config, p path) {
	source, present := t.secrets(from)[s.Name]
	switch {
	case present && s.mayBeCopyOf(source):
		t.follow(slot{from, s.Name}, p.then("comes from its %s %s", relation, from))
	case !present && from.denied != nil:
		t.suspect(p.then("may come from its %s %s, a config that this token cannot read", relation, from))
	}
}

func (t *trace) followReferences(s Secret, in *config, p path) {
	if same(s.Raw, s.Computed) {
		return
	}
	for _, parts := range reference.FindAllStringSubmatch(s.Raw.Reveal(), -1) {
		target := t.candidate(Scope{Project: cmp.Or(parts[1], in.Project), Config: cmp.Or(parts[2], in.Config)})
		// A reference that dangles stays in the value, and nothing hangs on it.
		if t.secrets(target) == nil && strings.Contains(s.Computed.Reveal(), parts[0]) {
			continue
		}
		target.related = true
		name := strings.ToUpper(parts[3])
		t.follow(slot{target, name}, p.then("refers to %s in %s", name, target))
	}
}

func (t *trace) suspect(why path) { t.doubt = cmp.Or(t.doubt, why.String()) }

// A path is a secret, and then the steps from it to one of its sources.
type path []string

func (p path) then(step string, args ...any) path {
	return append(slices.Clip(p), fmt.Sprintf(step, args...))
}

func (p path) String() string {
	return strings.TrimSpace(p[0] + " " + strings.Join(p[1:], ", which "))
}
