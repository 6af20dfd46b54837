package match

import "slices"

// KeywordReach is how far from its keyword a match may start.
const KeywordReach = keywordReach

// RunsPlainly reports whether the pattern takes the slow path.
func (m *Matcher) RunsPlainly(index int) bool { return m.pattern(index).plain }

// NeedsKeyword reports whether the pattern is tried only near a keyword.
func (m *Matcher) NeedsKeyword(index int) bool { return m.pattern(index).leastLead < 0 }

func (m *Matcher) pattern(index int) *pattern {
	for _, t := range m.triggers {
		if t.pattern != nil && t.pattern.index == index {
			return t.pattern
		}
	}
	return m.unanchored[slices.IndexFunc(m.unanchored, func(p *pattern) bool { return p.index == index })]
}
