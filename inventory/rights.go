package inventory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
)

// This file compares what a kept key can do with what its entry says.

const readOnly = "read-only"

type cluster struct {
	position
	URL, CAFile string
	Namespaces  []string
}

func (c *cluster) settings() *declared.Cluster {
	if c == nil {
		return nil
	}
	return &declared.Cluster{URL: c.URL, CAFile: c.beside(c.CAFile), Namespaces: c.Namespaces}
}

func (e *entry) validateRights(found *problems) {
	switch words := snakeCase(e.Access); {
	case e.Action != keep && (e.Access != "" || e.Cluster != nil || len(e.AlsoFetches) > 0):
		found.add(e.of("action"), `key %s is not kept, so "access", "cluster" and "also_fetches" do not apply; remove them`, shown(e.Name))
	case e.Access == "" && e.Cluster == nil:
	case words != "read_only" && words != "readonly":
		found.add(e.of("access"), `a key with a "cluster" needs "access: %s", the only level of access that keysweep can check`, readOnly)
	case e.Cluster == nil:
		found.add(e.of("access"), `"access" is checked against a cluster; add "cluster: {url: ..., namespaces: [...]}"`)
	default:
		e.Cluster.validate(found)
	}
	for _, pattern := range e.AlsoFetches {
		if _, err := path.Match(pattern, ""); err != nil {
			found.add(e.of("also_fetches"), `a name has an unclosed "["; use "*" as the only wildcard`)
		}
	}
}

func (c *cluster) validate(found *problems) {
	if address, err := outbound.ParseURL(c.URL); err != nil {
		found.add(c.of("url"), "the cluster's url %v", err)
	} else if address.User != nil {
		found.add(c.of("url"), "the cluster's url contains a user name or password; remove them")
	}
	if len(c.Namespaces) == 0 {
		found.add(c.position, `rights are checked one namespace at a time; list all of the cluster's namespaces under "namespaces:"`)
	}
}

var (
	personalKinds = []string{"doppler-cli-token", "doppler-api-token"}
	fetchingKinds = append([]string{"doppler-service-token", "doppler-service-account-token", "doppler-token"}, personalKinds...)
)

// noteRights is for a value that its entries admit.
func (d *differ) noteRights(row *Row, v *value) {
	rights := Rights{Verdict: RightsUnverified, Personal: slices.ContainsFunc(personalKinds, v.hasKind), Names: []string{}, Excess: []string{}}
	switch {
	case slices.ContainsFunc(v.entries, func(e *entry) bool { return e.Cluster != nil }):
		rights.Of = declared.RightsInCluster
	case slices.ContainsFunc(fetchingKinds, v.hasKind):
		rights.Of = declared.RightsInDoppler
	default:
		return
	}
	row.Rights = &rights
	asked, ok := d.rights[v.Fingerprint]
	if !ok {
		return
	}
	rights.Verdict, rights.Identity, rights.Why = asked.Verdict, asked.Identity, asked.Why
	rights.Names, rights.Excess = append(rights.Names, asked.Names...), append(rights.Excess, asked.Excess...)
	var undeclared []string
	for _, name := range rights.Names {
		if objection, listed := d.objectionToFetching(name, v.entries); objection != "" {
			rights.Excess = append(rights.Excess, objection)
		} else if !listed {
			undeclared = append(undeclared, "fetches "+name+", which is not declared")
		}
	}
	if rights.Excess = append(rights.Excess, undeclared...); len(rights.Excess) > 0 {
		if rights.Verdict = RightsExcessive; row.Status == Expected {
			row.Status = Excessive
		}
	}
}

// objectionToFetching lets no pattern admit a name that is to be removed, or was.
func (d *differ) objectionToFetching(name string, tokens []*entry) (objection string, listed bool) {
	for _, token := range tokens {
		siblings := d.Keys
		if token.agent != nil {
			siblings = token.agent.Keys
		}
		sibling := &entry{}
		if i := slices.IndexFunc(siblings, func(e *entry) bool { return e.Name == name }); i >= 0 {
			sibling = siblings[i]
		}
		removed := slices.IndexFunc(d.history.Names, func(n *ledger.Name) bool {
			return n.Name == name && n.Root == d.coverage.Root && (n.Agent == "" || n.Agent == token.declaration().Agent)
		})
		switch {
		case sibling.Action == keep && (removed < 0 || len(sibling.Fingerprint) > 0):
			listed = true
		case removed >= 0:
			return fmt.Sprintf("fetches %s, which was removed on %s and is back in Doppler", name, d.history.Names[removed].Removed.UTC().Format(display.DateAndTime)), false
		case sibling.Action != "":
			return fmt.Sprintf("fetches %s, which is to be removed and is still in Doppler", name), false
		}
		listed = listed || slices.ContainsFunc(token.AlsoFetches, func(pattern string) bool {
			matched, _ := path.Match(strings.ToUpper(pattern), strings.ToUpper(name)) // Load has checked the pattern
			return matched
		})
	}
	return "", listed
}
