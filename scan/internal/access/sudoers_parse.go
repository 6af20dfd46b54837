package access

import "strings"

var (
	includeKeyword  = anchored(`(?:[ \t]*@|#)include(?:dir)?[ \t]`)
	includePath     = anchored(quotedPattern + `|(?:\\[ \t]|\S)+`)
	defaultsKeyword = anchored(`Defaults(?:[:@>!]|[ \t]|\\[ \t]*\n)`)
	aliasKeyword    = anchored(`(?:User|Runas|Host|Cmnd|Cmd)_Alias\b`)
	aliasName       = anchored(`[A-Z][A-Z0-9_]*`)
	memberWord      = anchored(quotedPattern + `|(?:%:?)?#-?\d+|(?:%:)?(?:[^#>!=:,() \t\n\\"]|\\[^\t\n ]|\\ +[^ \t\n])+`)
	ipv6Address     = anchored(`(?:[[:xdigit:]]{0,4}:){2,7}[[:xdigit:].]*(?:/[[:xdigit:]:.]+)?`)
	optionName      = anchored(`[a-z_0-9]+`)
	optionOperator  = anchored(`[+-]?=`)
	optionValue     = anchored(quotedPattern + `|(?:[^#, \t\n\\"]|\\.)+`)
	commandOption   = anchored(`(?:ROLE|TYPE|APPARMOR_PROFILE|PRIVS|LIMITPRIVS|NOTBEFORE|NOTAFTER|TIMEOUT|CWD|CHROOT)[ \t]*=`)
	commandTag      = anchored(`(?:NO)?(?:PASSWD|EXEC|SETENV|LOG_INPUT|LOG_OUTPUT|MAIL|FOLLOW|INTERCEPT)[ \t]*:`)
	commandDigest   = anchored(`sha(?:224|256|384|512)[ \t]*:[ \t]*[A-Za-z0-9+/=]+(?:[ \t]*,)?`)
	commandProgram  = anchored(`/(?:\\[,:= \t#]|[^,:=\\ \t\n#])*|` + regexpPattern + `|sudoedit\b|list\b`)
	commandRegexp   = anchored(regexpPattern)
	commandArgument = anchored(`(?:[^#\\:, \t\n]|\\\S|\\ +[^ \t\n#\\:,])+`)
)

// parse adds a file's entries. It calls include at each directive, and returns
// the first line that it does not understand, or 0. Like sudo, it goes on after that.
func (p *policy) parse(text string, at origin, include func(name string, isFolder bool)) (badLine int) {
	s := &scanner{rest: strings.ReplaceAll(text, "\r\n", "\n"), line: 1}
	for ; s.rest != ""; s.nextLine() {
		at.line, s.broken = s.line, false
		before := len(p.rules)
		if keyword := s.advance(len(includeKeyword.FindString(s.rest))); keyword != "" {
			include(unquote(s.take(includePath)), strings.Contains(keyword, "dir"))
		} else if s.atEnd() {
			continue
		} else if keyword := s.take(defaultsKeyword); keyword != "" {
			p.parseDefaults(s, option{origin: at, binding: strings.Trim(keyword, "Defaults \t\n\\")})
		} else if keyword := s.take(aliasKeyword); keyword != "" {
			p.parseAliases(s, keyword[:1])
		} else {
			p.parseRules(s, at)
		}
		if s.broken || !s.atEnd() {
			if p.rules = p.rules[:before]; badLine == 0 {
				badLine = at.line
			}
		}
	}
	return badLine
}

func (p *policy) parseDefaults(s *scanner, o option) {
	if o.binding == "!" {
		o.members = s.list(s.program)
	} else if o.binding != "" {
		o.members = s.list(s.member)
	}
	for more := true; more && !s.broken; more = s.accept(",") {
		o.negated, o.name, o.value = s.negated(), s.take(optionName), ""
		if s.take(optionOperator) != "" {
			o.value = unquote(s.take(optionValue))
		}
		p.options, s.broken = append(p.options, o), o.name == ""
	}
}

func (p *policy) parseAliases(s *scanner, sort string) {
	item := map[string]func() member{"U": s.member, "R": s.member, "H": s.host, "C": s.command}[sort]
	for more := true; more && !s.broken; more = s.accept(":") {
		name := sort + s.take(aliasName)
		s.expect("=")
		members := s.list(item)
		// sudo refuses a second definition.
		if s.broken = s.broken || name == sort || name == sort+"ALL" || p.aliases[name] != nil; !s.broken {
			p.aliases[name] = members
		}
	}
}

func (p *policy) parseRules(s *scanner, at origin) {
	users := s.list(s.member)
	for more := true; more && !s.broken; more = s.accept(":") {
		r := rule{origin: at, users: users, hosts: s.list(s.host), runAs: runAs{users: []member{{name: "root"}}}}
		s.expect("=")
		for more := true; more && !s.broken; more = s.accept(",") {
			if s.accept("(") {
				r.runAs = s.runAs()
			}
			for option := s.take(commandOption); option != ""; option = s.take(commandOption) {
				r.timed = r.timed || strings.HasPrefix(option, "NOT")
				s.take(optionValue)
			}
			for tag := s.take(commandTag); tag != ""; tag = s.take(commandTag) {
				if strings.Contains(tag, "PASSWD") {
					r.tag = strings.TrimRight(tag, " \t:")
				}
			}
			r.command = s.command()
			p.rules = append(p.rules, r)
		}
	}
}

func (s *scanner) runAs() (as runAs) {
	if s.skipBlanks(); !strings.HasPrefix(s.rest, ":") && !strings.HasPrefix(s.rest, ")") {
		as.users = s.list(s.member)
	}
	if s.accept(":") {
		if s.skipBlanks(); !strings.HasPrefix(s.rest, ")") {
			as.groups = s.list(s.member)
		}
	}
	s.expect(")")
	return as
}

func (s *scanner) list(item func() member) (members []member) {
	for more := true; more && !s.broken; more = s.accept(",") {
		members = append(members, item())
	}
	return members
}

func (s *scanner) member() member {
	negated, word := s.negated(), s.take(memberWord)
	s.broken = s.broken || word == ""
	return member{name: unquote(word), negated: negated, quoted: strings.HasPrefix(word, `"`)}
}

func (s *scanner) host() member {
	negated := s.negated()
	if address := s.take(ipv6Address); address != "" {
		return member{name: address, negated: negated}
	}
	m := s.member()
	m.negated = negated
	return m
}

func (s *scanner) program() (m member) {
	for s.take(commandDigest) != "" {
		m.pinned = true
	}
	if m.negated, m.name = s.negated(), s.take(commandProgram); m.name == "" {
		m.name = s.take(aliasName)
	}
	s.broken = s.broken || m.name == ""
	return m
}

func (s *scanner) command() member {
	m := s.program()
	if s.broken || aliasName.MatchString(m.name) {
		return m
	}
	if m.arguments = s.take(commandRegexp); m.arguments == "" {
		var words []string
		for word := s.take(commandArgument); word != ""; word = s.take(commandArgument) {
			words = append(words, word)
		}
		m.arguments = strings.Join(words, " ")
	}
	return m
}
