package access

import (
	"regexp"
	"strconv"
	"strings"
)

// A scanner reads the words of a sudoers file. What a character means there
// depends on the place, so the parser says what it expects next.
type scanner struct {
	rest string
	line int
	// broken says that the present entry is not understood.
	broken bool
}

func anchored(pattern string) *regexp.Regexp { return regexp.MustCompile(`\A(?:` + pattern + `)`) }

const (
	quotedPattern = `"(?:[^"\\\n]|\\[ \t]*\n|\\.)*"`
	regexpPattern = `\^(?:[^#\n$]|\\[#$])*\$`
)

var (
	continuation = regexp.MustCompile(`\\[ \t]*\n[ \t]*`)
	escaped      = regexp.MustCompile(`\\(?:x[[:xdigit:]]{2}|.)`)
)

func (s *scanner) advance(n int) string {
	taken := s.rest[:n]
	s.rest, s.line = s.rest[n:], s.line+strings.Count(taken, "\n")
	return taken
}

// skipBlanks also passes over line ends that a backslash hides.
func (s *scanner) skipBlanks() {
	for {
		s.rest = strings.TrimLeft(s.rest, " \t")
		after, backslash := strings.CutPrefix(s.rest, `\`)
		after, hidden := strings.CutPrefix(strings.TrimLeft(after, " \t"), "\n")
		if !backslash || !hidden {
			return
		}
		s.rest, s.line = after, s.line+1
	}
}

// take returns what an anchored pattern matches next, or "".
func (s *scanner) take(pattern *regexp.Regexp) string {
	s.skipBlanks()
	return s.advance(len(pattern.FindString(s.rest)))
}

func (s *scanner) accept(mark string) (found bool) {
	s.skipBlanks()
	s.rest, found = strings.CutPrefix(s.rest, mark)
	return found
}

func (s *scanner) expect(mark string) {
	s.broken = !s.accept(mark) || s.broken
}

// negated reads any number of "!".
func (s *scanner) negated() (odd bool) {
	for s.accept("!") {
		odd = !odd
	}
	return odd
}

// atEnd reports whether the entry is over. A "#" before a number is an id, not a comment.
func (s *scanner) atEnd() bool {
	s.skipBlanks()
	if comment, ok := strings.CutPrefix(s.rest, "#"); ok {
		comment = strings.TrimPrefix(comment, "-")
		return comment == "" || comment[0] < '0' || comment[0] > '9'
	}
	return s.rest == "" || s.rest[0] == '\n'
}

func (s *scanner) nextLine() {
	_, s.rest, _ = strings.Cut(s.rest, "\n")
	s.line++
}

// unquote gives a word as sudo compares it.
func unquote(word string) string {
	if len(word) > 1 && word[0] == '"' {
		word = continuation.ReplaceAllString(word[1:len(word)-1], "")
	}
	return escaped.ReplaceAllStringFunc(word, func(escape string) string {
		if code, err := strconv.ParseUint(escape[2:], 16, 8); err == nil {
			return string([]byte{byte(code)})
		}
		return escape[1:]
	})
}
