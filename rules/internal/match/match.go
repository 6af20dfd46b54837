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

// MaxLength is the length of the longest match that is found.
const MaxLength = 24 << 10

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
	hits [4][]literalHit
	dfa  *dfaCache
	// resume is the first start that each pattern has yet to try.
	resume []int
}

// Compile prepares patterns. Scan also reports where words occur, which are in
// lower case and at most eight bytes long.
func Compile(patterns []Pattern, words []string) (*Matcher, error) {
	m, count := &Matcher{}, len(patterns)
	m.scratch.New = func() any { return &scratch{dfa: newDFACache(count), resume: make([]int, count)} }
	// Nothing checks a word later, so they go first and get columns of their own.
	for _, word := range words {
		m.triggers = append(m.triggers, trigger{literal: word})
	}
	for i, from := range patterns {
		p, err := newPattern(i, from)
		if err != nil {
			return nil, fmt.Errorf("compiling a pattern: %w", err)
		}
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
	s := m.scratch.Get().(*scratch)
	defer m.scratch.Put(s)
	defer s.dfa.forgetText()
	clear(s.resume)
	m.literals.scan(text, &s.hits)
	for _, quarter := range s.hits {
		for _, hit := range quarter {
			for _, id := range m.literals.outputs[hit.state] {
				switch t := &m.triggers[id]; {
				case t.pattern == nil:
					onWord(t.literal, hit.end-len(t.literal))
				case t.pattern.plain:
					s.runPlainly(t.pattern, text, onHit)
				default:
					s.tryAround(t.pattern, text, hit.end, onHit)
				}
			}
		}
	}
	for _, p := range m.unanchored {
		s.runPlainly(p, text, onHit)
	}
}

// runPlainly leaves the whole text to regexp, once.
func (s *scratch) runPlainly(p *pattern, text []byte, onHit func(Hit)) {
	if s.resume[p.index] == len(text) {
		return
	}
	s.resume[p.index] = len(text)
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
		start = s.tryAt(p, text, start, onHit)
	}
	s.resume[p.index] = start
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
