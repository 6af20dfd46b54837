package access

import (
	"slices"

	"github.com/keysweep/keysweep/internal/limits"
)

// grants returns what the policy says of the account, in order. It reports false if it gave up.
func (p *policy) grants(t *tree) (grants []grant, whole bool) {
	m := &matcher{policy: p, tree: t, open: map[string]bool{}}
	for _, r := range p.rules {
		user := m.match("U", r.users, t.isAccount)
		if user&allows == 0 {
			continue
		}
		host := m.match("H", r.hosts, t.isHost)
		if host&allows == 0 {
			continue
		}
		g := grant{origin: r.origin, runAs: r.runAs, sure: user == allows && host == allows && !r.timed && !r.doubtful}
		g.asRoot = m.match("R", r.runAs.users, isRoot)&allows != 0
		for _, item := range r.users {
			if !m.exhausted() && !item.negated && t.isAccount(item.name) == allows && item.name[0] == '%' {
				g.group = item.name[1:]
			}
		}
		m.commands(r.command, func(command member) {
			if len(grants) > limits.Grants || command.name == "list" {
				return
			}
			g.command = command
			g.password = !m.exempt() && (r.tag == "PASSWD" || r.tag == "" && m.flag("authenticate", g, true))
			// SUSE lets everyone run anything with root's own password, which is no more than su gives.
			forAll := slices.Equal(r.users, []member{{name: "ALL"}})
			if !g.password || !forAll || command.negated || !m.flag("targetpw", g, false) && !m.flag("rootpw", g, false) {
				grants = append(grants, g)
			}
		})
	}
	return grants, len(grants) <= limits.Grants && !m.exhausted()
}

// flag returns a setting that makes sudo stricter when it is on. In doubt, it is off.
func (m *matcher) flag(name string, g grant, on bool) bool {
	for _, forCommands := range []bool{false, true} { // sudo applies those last
		for _, o := range m.options {
			if m.exhausted() || o.name != name || (o.binding == "!") != forCommands {
				continue
			}
			if got := m.applies(o, g); got == allows && !o.doubtful || got&allows != 0 && o.negated {
				on = !o.negated
			}
		}
	}
	return on
}

// exempt reports whether the account is in the group that is never asked for a password.
func (m *matcher) exempt() (exempt bool) {
	for _, o := range m.options {
		if !m.exhausted() && o.name == "exempt_group" && m.applies(o, grant{})&allows != 0 {
			exempt = !o.negated && m.inGroup(o.value)
		}
	}
	return exempt
}

func (m *matcher) applies(o option, g grant) answer {
	switch o.binding {
	case ":":
		return m.match("U", o.members, m.isAccount)
	case "@":
		return m.match("H", o.members, m.isHost)
	case ">":
		if !g.asRoot {
			return perhaps
		}
		return m.match("R", o.members, isRoot)
	case "!":
		got := silent
		for _, item := range o.members {
			m.commands(item, func(command member) {
				if command.covers(g.command) {
					got = answerOf(!command.negated)
				}
			})
		}
		return got
	}
	return allows
}
