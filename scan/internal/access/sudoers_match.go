package access

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
)

// An answer is the set of what sudo might make of a list. It has several
// members where that depends on what no file here shows, such as a netgroup.
type answer uint8

const (
	silent answer = 1 << iota
	allows
	denies
	perhaps = silent | allows
)

func answerOf(matches bool) answer {
	if matches {
		return allows
	}
	return silent
}

// A matcher answers for one account on one machine.
type matcher struct {
	*policy
	*tree
	// open has the aliases that are being expanded, as one that names itself matches nothing.
	open  map[string]bool
	steps int
}

func (m *matcher) exhausted() bool {
	m.steps++
	return m.steps > limits.SudoersSteps
}

// expand calls visit with an alias's members, and reports whether item is an alias.
func (m *matcher) expand(sort string, item member, visit func([]member)) bool {
	key := sort + item.name
	members := m.aliases[key]
	if members == nil || item.quoted {
		return false
	}
	if !m.open[key] {
		m.open[key] = true
		visit(members)
		delete(m.open, key)
	}
	return true
}

// match gives the answer of the last member that has one.
func (m *matcher) match(sort string, list []member, is func(name string) answer) (possible answer) {
	for _, item := range slices.Backward(list) {
		if m.exhausted() {
			break
		}
		got := silent
		if item.name == "ALL" && !item.quoted {
			got = allows
		} else if !m.expand(sort, item, func(members []member) { got = m.match(sort, members, is) }) {
			got = is(item.name)
		}
		if item.negated {
			got = got&silent | got&allows<<1 | got&denies>>1
		}
		if possible |= got &^ silent; got&silent == 0 {
			return possible
		}
	}
	return possible | silent
}

// commands lists what item stands for, without aliases.
func (m *matcher) commands(item member, visit func(member)) {
	if m.exhausted() {
		return
	}
	isAlias := m.expand("C", item, func(members []member) {
		for _, inner := range members {
			inner.negated = inner.negated != item.negated
			m.commands(inner, visit)
		}
	})
	if !isAlias && (item.name == "ALL" || !aliasName.MatchString(item.name)) {
		visit(item)
	}
}

// isAccount ignores letter case, as sudo does by default.
func (t *tree) isAccount(name string) answer {
	if strings.HasPrefix(name, "+") || strings.HasPrefix(name, "%:") {
		return perhaps
	}
	if group, ok := strings.CutPrefix(name, "%"); ok {
		return answerOf(t.inGroup(group))
	}
	if id, ok := strings.CutPrefix(name, "#"); ok {
		uid, err := strconv.ParseUint(id, 10, 32)
		return answerOf(err == nil && uint32(uid) == t.account.UID)
	}
	return answerOf(slices.ContainsFunc(t.names, func(own string) bool { return own != "" && strings.EqualFold(own, name) }))
}

func (t *tree) inGroup(group string) bool {
	if number, ok := strings.CutPrefix(group, "#"); ok {
		id, known := t.groupID(number)
		return known && t.joined[id] != ""
	}
	if t.ownGroups == nil {
		t.ownGroups = map[string]bool{}
		for name, id := range t.groupIDs() {
			if t.joined[id] != "" {
				t.ownGroups[strings.ToLower(name)] = true
			}
		}
	}
	return t.ownGroups[strings.ToLower(group)]
}

func (t *tree) isHost(name string) answer {
	address, _, _ := strings.Cut(name, "/")
	if _, err := netip.ParseAddr(address); err == nil || t.hostName == "" || strings.HasPrefix(name, "+") {
		return perhaps
	}
	name, host := strings.ToLower(name), strings.ToLower(t.hostName)
	shortName, _, nameHasDomain := strings.Cut(name, ".")
	shortHost, _, hostHasDomain := strings.Cut(host, ".")
	if nameHasDomain && hostHasDomain {
		return globAnswer(name, host)
	}
	got := globAnswer(shortName, shortHost)
	if nameHasDomain { // sudo may learn the domain from DNS
		got |= silent
	}
	return got
}

func globAnswer(pattern, name string) answer {
	matches, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	if err != nil || strings.Contains(pattern, "[:") {
		return perhaps
	}
	return answerOf(matches)
}

func isRoot(name string) answer {
	return answerOf(slices.Contains([]string{"root", "#0", "%root", "%#0"}, name))
}
