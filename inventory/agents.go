package inventory

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/scan"
)

// listAgents puts the undeclared first, less those that an item of ignored takes out.
func (d *differ) listAgents(found []scan.Agent, ignored []IgnoreItem) []scan.Agent {
	listed := []scan.Agent{}
	for _, a := range found {
		a.Servers = slices.DeleteFunc(append([]scan.Server{}, a.Servers...), d.Gateway.is)
		if i := slices.IndexFunc(d.Ignore, func(i *ignore) bool { return !i.Expires.passed(d.now) && i.takesOutAgent(a) }); i >= 0 {
			ignored[i].Agents = append(ignored[i].Agents, a)
		} else {
			listed = append(listed, a)
		}
	}
	slices.SortStableFunc(listed, func(a, b scan.Agent) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.User, b.User))
	})
	return listed
}

// takesOutAgent never goes by the path of one that runs, as it chooses where to keep its files.
func (i *ignore) takesOutAgent(a scan.Agent) bool {
	outside := func(name string) bool { return !i.covers(name, 0, a.Unit) }
	switch {
	case a.Declared || i.Fingerprint != "" || i.Only == onlyGaps:
		return false
	case i.Path == "":
		return i.Unit == a.Unit
	}
	return len(a.PIDs) == 0 && len(a.Paths) > 0 && !slices.ContainsFunc(a.Paths, outside)
}

// is takes an address beside the gateway's own for the gateway, as many serve a path for each server.
func (g *gateway) is(server scan.Server) bool {
	if g == nil {
		return false
	}
	if server.URL == "" {
		words := strings.Fields(server.Command)
		return len(words) > 0 && len(g.Command) > 0 && path.Base(words[0]) == path.Base(g.Command[0]) &&
			!slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(g.Command, word) })
	}
	own, ownErr := url.Parse(display.MaskURL(g.URL, nil))
	other, err := url.Parse(server.URL)
	return ownErr == nil && err == nil && g.URL != "" && originOf(own) == originOf(other) &&
		places.Within(path.Join("/", other.Path), path.Dir(path.Join("/", own.Path)))
}

func originOf(address *url.URL) [3]string {
	usualPort := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	return [3]string{address.Scheme, strings.ToLower(address.Hostname()), cmp.Or(address.Port(), usualPort)}
}

// readersOf lists the agents' accounts that can read any place of a value.
func (d *differ) readersOf(v *value) []string {
	readers := []string{}
	for _, s := range v.Sightings {
		for _, user := range s.ReadableBy {
			// Not the account of an agent that is ignored.
			if !slices.Contains(readers, user) && (d.isDeclaredUser(user) || slices.ContainsFunc(d.agents, func(a scan.Agent) bool { return a.User == user })) {
				readers = append(readers, user)
			}
		}
	}
	slices.Sort(readers)
	return readers
}

func (d *differ) isDeclaredUser(name string) bool {
	return slices.ContainsFunc(d.Agents, func(a *agent) bool {
		user, _ := d.account(a)
		return user == name
	})
}
