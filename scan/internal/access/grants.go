package access

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A grant is a command that sudo or doas allows the account, or with command.negated, denies it.
type grant struct {
	origin
	runAs
	command          member
	asRoot, password bool
	// sure is false if it may not apply. Then it counts as access, and overrides nothing.
	sure bool
	// group is the one through which it applies, if any.
	group string
}

// overrides reports whether g, coming later, decides every request that earlier matches.
func (g grant) overrides(earlier grant) bool {
	all := []member{{name: "ALL"}}
	includes := func(list, other []member) bool { return slices.Equal(list, all) || slices.Equal(list, other) }
	return g.sure && g.command.covers(earlier.command) &&
		includes(g.users, earlier.users) && (earlier.groups == nil || includes(g.groups, earlier.groups))
}

// covers reports whether the command m matches all that other does. In doubt it does not.
func (m member) covers(other member) bool {
	if m.pinned || m.arguments != "" && m.arguments != other.arguments {
		return false
	}
	if m.name == "ALL" || m.name == other.name {
		return true
	}
	if !path.IsAbs(other.name) || other.isPattern() {
		return false
	}
	return m.name == path.Dir(other.name)+"/" || globAnswer(m.name, other.name) == allows
}

// isPattern reports whether a command stands for several programs.
func (m member) isPattern() bool {
	return strings.HasSuffix(m.name, "/") || strings.ContainsAny(m.name, "*?[^")
}

// addGrants reports the grants that no later one overrides: a row for those of a line that have the same terms.
func (s scope) addGrants(tool string, grants []grant) {
	type terms struct {
		origin
		text string
	}
	var order []terms
	programs := map[terms][]string{}
	for i, g := range grants {
		if g.command.negated || slices.ContainsFunc(grants[i+1:], func(later grant) bool { return later.overrides(g) }) {
			continue
		}
		key := terms{g.origin, g.terms()}
		if programs[key] == nil {
			order = append(order, key)
		}
		name := g.command.name
		if !g.command.isPattern() {
			name = path.Base(name)
		}
		if !slices.Contains(programs[key], name) {
			programs[key] = append(programs[key], name)
		}
	}
	for _, key := range order {
		detail := tool + " runs " + describePrograms(programs[key]) + key.text
		s.addAccess(Access{declared.AccessSudo, key.file, key.line, s.process.PID, detail, strings.Join(programs[key], " ")})
	}
}

func (g grant) terms() string {
	text := " as another user or group"
	if g.asRoot {
		text = " as root"
	}
	if g.password {
		text += " with a password"
	} else {
		text += " without a password"
	}
	if g.group != "" {
		text += ", for group " + g.group
	}
	if !g.sure {
		text += ", if the rule applies, which the files do not settle"
	}
	return text
}

func describePrograms(names []string) string {
	const shown = 4
	switch {
	case slices.Contains(names, "ALL"):
		return "any command"
	case len(names) > shown:
		return strings.Join(names[:shown], ", ") + " and " + display.Count(len(names)-shown, "other program")
	}
	return strings.Join(names, ", ")
}
