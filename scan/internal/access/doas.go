package access

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

var doasWord = anchored(`[{}]|(?:"(?:[^"\\\n]|\\.)*"|\\[^\n]|[^\s"\\#{}])+`)

func (s scope) findDoas() {
	for _, name := range []string{"/etc/doas.conf", "/usr/local/etc/doas.conf"} {
		s.readDoas(name)
	}
	// Alpine's doas reads a folder. Others do not, so no file there overrides another.
	names, err := s.list("/etc/doas.d", "*.conf")
	s.failed("/etc/doas.d", err)
	for _, name := range names {
		s.readDoas(name)
	}
}

func (s scope) readDoas(name string) {
	var grants []grant
	understood := true
	in := &scanner{rest: strings.ReplaceAll(s.readAsSystem(name).text, "\r\n", "\n"), line: 1}
	for ; in.rest != "" && len(grants) <= limits.Grants; in.nextLine() {
		at := origin{file: name, line: in.line}
		var words []string
		for word := in.take(doasWord); word != ""; word = in.take(doasWord) {
			words = append(words, strings.ReplaceAll(word, `"`, ""))
		}
		g, identity := parseDoasRule(words)
		if len(words) > 0 && identity == "" && understood {
			understood = false
			s.gap(name, gapcode.Damaged, fmt.Sprintf("line %d is not understood as a doas rule", at.line))
		}
		if group, isGroup := strings.CutPrefix(identity, ":"); isGroup {
			if id, known := s.groupID(group); !known || s.joined[id] == "" {
				continue
			}
			g.group = group
		} else if identity == "" || !slices.Contains(s.names, identity) && identity != strconv.FormatUint(uint64(s.account.UID), 10) {
			continue
		}
		g.origin = at
		grants = append(grants, g)
	}
	if len(grants) > limits.Grants {
		s.gap(name, gapcode.Limit, "too many rules to work out")
	}
	s.addGrants("doas", grants)
}

// parseDoasRule gives no identity for words that are not a rule.
func parseDoasRule(words []string) (g grant, identity string) {
	next := func() (word string) {
		if len(words) > 0 {
			word, words = words[0], words[1:]
		}
		return word
	}
	action := next()
	g = grant{runAs: runAs{users: []member{{name: "ALL"}}}, command: member{name: "ALL", negated: action == "deny"}, asRoot: true, password: true, sure: true}
	for identity = next(); slices.Contains([]string{"nopass", "nolog", "persist", "keepenv", "setenv"}, identity); identity = next() {
		if g.password = g.password && identity != "nopass"; identity == "setenv" {
			words = words[slices.Index(words, "}")+1:]
		}
	}
	keyword := next()
	if keyword == "as" {
		target := next()
		g.users, g.asRoot, keyword = []member{{name: target, quoted: true}}, target == "root" || target == "0", next()
	}
	if keyword == "cmd" {
		g.command.name, g.command.arguments = next(), strings.Join(words, " ")
	}
	if action != "permit" && action != "deny" || keyword != "" && keyword != "cmd" || g.command.name == "" {
		return g, ""
	}
	return g, identity
}
