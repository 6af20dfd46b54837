// Package match runs hundreds of regular expressions over a text in one pass.
// Literals that each must contain say where a match could start, a DFA rejects
// nearly all of those places, and Go's regexp decides the rest.
//
// It finds what regexp's FindAll does, except that two matches may share the
// delimiter between their secrets, and that (?i) does not reliably take the
// Kelvin sign for "k" or the long s for "s".
package match

import (
	"fmt"
	"sync"
	"unicode/utf8"
)

// A Hit is the span of a secret, and the index of the pattern that matched.
type Hit struct{ Pattern, Start, End int }

// A Matcher is safe for concurrent use.
type Matcher struct {
	literals *literals
	// triggers has an element for each literal.
	triggers []trigger
	// unanchored patterns have no literal, and are run on every text.
	unanchored []*pattern
	scratch    sync.Pool
}

type trigger struct {
	literal string
	pattern *pattern // nil for one of Compile's words
}

type scratch struct {
	hits  []literalHit
	space workspace
	dfa   *dfaCache
	// resume is the first start that each pattern has yet to try. It is zero but for those in tried.
	resume []int
	tried  []int
}

// stretch is how much text has its literals found at a time, so that it is still in the cache when they are looked at.
const stretch = 16 << 10

// Compile prepares patterns. Scan also reports where words occur, which are in
// lower case and at most eight bytes long.
func Compile(patterns []Pattern, words []string) (*Matcher, error) {
	m, count := &Matcher{}, len(patterns)
	m.scratch.New = func() any { return &scratch{dfa: newDFACache(count), resume: make([]int, count)} }
	for _, word := range words {
		m.triggers = append(m.triggers, trigger{literal: word})
	}
	parsed, err := newPatterns(patterns)
	if err != nil {
		return nil, fmt.Errorf("compiling a pattern: %w", err)
	}
	for _, p := range parsed {
		if p.literals == nil {
			m.unanchored = append(m.unanchored, p)
		}
		for _, literal := range p.literals {
			m.triggers = append(m.triggers, trigger{literal, p})
		}
	}
	all := make([]string, len(m.triggers))
	for i, t := range m.triggers {
		all[i] = t.literal
	}
	m.literals = newLiterals(all)
	return m, nil
}

// Scan calls onHit for each match, and onWord for each word, in any letter case.
func (m *Matcher) Scan(text []byte, onHit func(Hit), onWord func(word string, at int)) {
	m.scanUntil(new(bool), text, onHit, onWord)
}

// Test returns a function that reports whether a text has a match. Where most have none, it is far faster than regexp.
// It compiles source on first use, and panics if that is invalid.
func Test(source string) func(text []byte) bool {
	compiled := sync.OnceValue(func() *Matcher {
		m, err := Compile([]Pattern{{Regexp: source, Group: WholeMatch}}, nil)
		if err != nil {
			panic(err)
		}
		return m
	})
	return func(text []byte) (found bool) {
		compiled().scanUntil(&found, text, func(Hit) { found = true }, nil)
		return found
	}
}

func (m *Matcher) scanUntil(done *bool, text []byte, onHit func(Hit), onWord func(word string, at int)) {
	s := m.scratch.Get().(*scratch)
	defer m.scratch.Put(s)
	defer s.forgetText()
	for from := 0; from < len(text); from += stretch {
		s.hits = m.literals.scan(s.hits[:0], text, from, min(from+stretch, len(text)), &s.space)
		for _, hit := range s.hits {
			switch t := &m.triggers[hit.id]; {
			case *done:
				return
			case t.pattern == nil:
				onWord(t.literal, hit.end-len(t.literal))
			case t.pattern.plain:
				s.runPlainly(t.pattern, text, onHit)
			default:
				s.tryAround(t.pattern, text, hit.end, onHit)
			}
		}
	}
	for _, p := range m.unanchored {
		s.runPlainly(p, text, onHit)
	}
}

func (s *scratch) resumeAt(p *pattern, start int) {
	if s.resume[p.index] == 0 {
		s.tried = append(s.tried, p.index)
	}
	s.resume[p.index] = start
}

func (s *scratch) forgetText() {
	for _, index := range s.tried {
		s.resume[index] = 0
	}
	s.tried = s.tried[:0]
	s.dfa.forgetText()
}

// runPlainly leaves the whole text to regexp, once.
func (s *scratch) runPlainly(p *pattern, text []byte, onHit func(Hit)) {
	if s.resume[p.index] == len(text) {
		return
	}
	s.resumeAt(p, len(text))
	for _, groups := range p.anywhere().FindAllSubmatchIndex(text, -1) {
		if hit, ok := p.hit(groups); ok {
			onHit(hit)
		}
	}
}

// tryAround tests each start that would put one of p's literals in its place.
func (s *scratch) tryAround(p *pattern, text []byte, literalEnd int, onHit func(Hit)) {
	start := max(literalEnd-p.mostLead, s.resume[p.index])
	for last := min(literalEnd-p.leastLead, len(text)-1); start <= last; {
		if start = s.dfa.skipDead(p, text, start, last+1); start <= last {
			start = s.tryAt(p, text, start, onHit)
		}
	}
	s.resumeAt(p, start)
}

// tryAt reports the match at start, if there is one, and returns the next start to try.
func (s *scratch) tryAt(p *pattern, text []byte, start int, onHit func(Hit)) int {
	if insideCharacter(text, start) {
		return start + 1
	}
	end := s.dfa.longest(p, text, start)
	if end < 0 {
		return start + 1
	}
	groups := p.matchAt(text, start, end)
	if groups == nil {
		return start + 1
	}
	next := groups[1]
	if hit, ok := p.hit(groups); ok {
		onHit(hit)
		// The delimiter after this secret may be the one before the next.
		next = max(hit.End, next-1)
	}
	return max(next, start+1)
}

func insideCharacter(text []byte, offset int) bool {
	for back := 1; back < utf8.UTFMax && back <= offset && !utf8.RuneStart(text[offset-back+1]); back++ {
		if _, size := utf8.DecodeRune(text[offset-back:]); size > back {
			return true
		}
	}
	return false
}
