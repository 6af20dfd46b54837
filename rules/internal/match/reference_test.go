package match_test

import (
	"regexp"
	"testing"

	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/match"
)

type span struct{ start, end int }

// plainSpans is the reference: the secrets that Go's regexp finds by itself.
func plainSpans(re *regexp.Regexp, group int, text []byte) []span {
	var spans []span
	for _, groups := range re.FindAllSubmatchIndex(text, -1) {
		if s := secretOf(groups, group); s.start < s.end {
			spans = append(spans, s)
		}
	}
	return spans
}

func secretOf(groups []int, group int) span {
	for i := 1; group == 0 && 2*i < len(groups); i++ {
		if groups[2*i] < groups[2*i+1] {
			group = i
		}
	}
	group = max(group, 0)
	return span{groups[2*group], groups[2*group+1]}
}

// scan returns the spans that m finds, by pattern.
func scan(m *match.Matcher, text []byte) map[int][]span {
	spans := map[int][]span{}
	m.Scan(text, func(hit match.Hit) {
		spans[hit.Pattern] = append(spans[hit.Pattern], span{hit.Start, hit.End})
	}, func(string, int) {})
	return spans
}

func compile(t testing.TB, patterns ...match.Pattern) *match.Matcher {
	t.Helper()
	m, err := match.Compile(patterns, nil)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func compileCatalogue(t testing.TB) ([]catalogue.Shape, *match.Matcher) {
	t.Helper()
	shapes, err := catalogue.Load()
	if err != nil {
		t.Fatal(err)
	}
	return shapes, compile(t, patternsOf(shapes)...)
}

func patternsOf(shapes []catalogue.Shape) []match.Pattern {
	patterns := make([]match.Pattern, len(shapes))
	for i, shape := range shapes {
		patterns[i] = shape.Pattern
	}
	return patterns
}
