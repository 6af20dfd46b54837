// Package match runs hundreds of regular expressions over a text in one pass.
// Literals that each must contain say where a match could start, a DFA rejects
// nearly all of those places, and Go's regexp decides the rest.
package match

import (
	"fmt"
	"regexp/syntax"
	"sync"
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
	// unanchored patterns have no literal, and are run plainly.
	unanchored []*pattern
	scratch    sync.Pool
}

type trigger struct {
	anchor
	pattern *pattern // nil for one of Compile's words
}

type scratch struct {
	hits [4][]literalHit
	dfa  dfaCache
	// resume is where each pattern's last secret ended, and tried is the first
	// start that each trigger has yet to try.
	resume map[*pattern]int
	tried  map[int32]int
}

// Compile prepares patterns. Scan also reports where words occur, which are in
// lower case and at most eight bytes long.
func Compile(patterns []Pattern, words []string) (*Matcher, error) {
	m := &Matcher{}
	m.scratch.New = func() any { return &scratch{resume: map[*pattern]int{}, tried: map[int32]int{}} }
	for i, from := range patterns {
		p, err := newPattern(i, from)
		if err != nil {
			return nil, fmt.Errorf("compiling a pattern: %w", err)
		}
		if p.anchors == nil {
			m.unanchored = append(m.unanchored, p)
		}
		for _, a := range p.anchors {
			m.triggers = append(m.triggers, trigger{a, p})
		}
	}
	for _, word := range words {
		m.triggers = append(m.triggers, trigger{anchor: anchor{literal: word}})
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
	clear(s.resume)
	clear(s.tried)
	m.literals.scan(text, &s.hits)
	for _, quarter := range s.hits {
		for _, hit := range quarter {
			for _, id := range m.literals.outputs[hit.state] {
				t := &m.triggers[id]
				if at := hit.end - len(t.literal); t.pattern == nil {
					onWord(t.literal, at)
				} else {
					s.try(id, t, text, at, onHit)
				}
			}
		}
	}
	for _, p := range m.unanchored {
		for _, groups := range p.anywhere().FindAllSubmatchIndex(text, -1) {
			if start, end := p.secret(groups); start < end {
				onHit(Hit{p.index, start, end})
			}
		}
	}
}

// try tests each start that would put the trigger's literal, found at at, in its place.
func (s *scratch) try(id int32, t *trigger, text []byte, at int, onHit func(Hit)) {
	p := t.pattern
	first, last := max(at-t.most, 0), min(at-t.least, len(text)-1)
	if t.least != t.most {
		first = max(first, s.tried[id])
		s.tried[id] = last + 1
	}
	for start := max(first, s.resume[p]); start <= last; start++ {
		if p.wordStart && (start > 0 && syntax.IsWordChar(rune(text[start-1]))) == syntax.IsWordChar(rune(text[start])) {
			continue
		}
		length := s.dfa.longest(p, text[start:min(start+MaxLength, len(text))])
		if length < 0 {
			continue
		}
		if hit, ok := p.matchAt(text, start, length); ok {
			onHit(hit)
			s.resume[p] = hit.End
			start = max(start, hit.End-1)
		}
	}
}
