package match_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/sample"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/match"
)

const samplesPerShape = 3

// A comparison holds the whole catalogue, both in one matcher and as plain regexps.
type comparison struct {
	shapes  []catalogue.Shape
	matcher *match.Matcher
	plain   []*regexp.Regexp
}

func newComparison(t testing.TB) *comparison {
	c := &comparison{}
	c.shapes, c.matcher = compileCatalogue(t)
	for _, shape := range c.shapes {
		c.plain = append(c.plain, regexp.MustCompile(shape.Regexp))
	}
	return c
}

// sampler returns a seeded source of texts that shape i matches.
func (c *comparison) sampler(t testing.TB, i int) (next func() string, random *rand.Rand) {
	tree, err := syntax.Parse(c.shapes[i].Regexp, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	random = rand.New(rand.NewPCG(1, uint64(i)))
	return func() string {
		for range 1000 {
			if text := sample.Of(tree, random); c.plain[i].MatchString(text) {
				return text
			}
		}
		t.Fatalf("%s: no sample matches", c.shapes[i].Kind)
		return ""
	}, random
}

// check compares what the matcher found for shape i with the plain regexp. It
// may lack a match far from the keyword that its shape needs, and may have one
// more that starts with the delimiter which ended the one before.
func (c *comparison) check(t *testing.T, i int, context string, text []byte, got []span) {
	t.Helper()
	var want []span
	needsKeyword := c.matcher.NeedsKeyword(i)
	for _, groups := range c.plain[i].FindAllSubmatchIndex(text, -1) {
		s := secretOf(groups, c.shapes[i].Group)
		if !needsKeyword || nearKeyword(text, groups[0], c.shapes[i].Keywords) || slices.Contains(got, s) {
			want = append(want, s)
		}
		if delimiter := groups[1] - 1; s.end == delimiter {
			if rest := c.plain[i].FindSubmatchIndex(text[delimiter:]); rest != nil && rest[0] == 0 {
				next := secretOf(rest, c.shapes[i].Group)
				if next = (span{delimiter + next.start, delimiter + next.end}); next.start == groups[1] && slices.Contains(got, next) {
					want = append(want, next)
				}
			}
		}
	}
	want = slices.Compact(want)
	if !slices.Equal(got, want) {
		t.Errorf("%s, %s: got %v, want %v in %.600q", c.shapes[i].Kind, context, got, want, text)
	}
}

func nearKeyword(text []byte, at int, keywords []string) bool {
	around := bytes.ToLower(text[max(at-match.KeywordReach, 0):min(at+match.KeywordReach, len(text))])
	return slices.ContainsFunc(keywords, func(keyword string) bool { return bytes.Contains(around, []byte(keyword)) })
}

type setting struct{ name, text string }

// settings puts two samples in varied surroundings. cue is a keyword and a space, or empty.
func settings(cue, one, other string, random *rand.Rand) []setting {
	noise := func() string {
		bytes := make([]byte, 1+random.IntN(40))
		for i := range bytes {
			bytes[i] = byte(random.Uint32())
		}
		return string(bytes)
	}
	cut := random.IntN(len(one))
	all := []setting{
		{"alone", cue + one},
		{"at the start", one + " " + cue + "and more"},
		{"at the end", "some lines\nof text " + cue + one},
		{"in quotes", cue + `x='` + one + `' y="` + other + `"`},
		{"in JSON", `{"` + cue + `":["` + one + `","` + other + `"]}`},
		{"in binary", noise() + cue + "\x00" + one + "\xff" + noise()},
		{"glued to binary", cue + noise() + one + noise()},
		{"among other scripts", cue + "é" + one + "日本" + other + "\xe6\x97"},
		{"twice", cue + one + "\r\n" + cue + other},
		{"glued together", cue + one + other},
		{"glued to words", cue + "x" + one + "x"},
		{"cut short", cue + one[:max(len(one)-2, 0)]},
		{"without its start", cue + one[1:]},
		{"with a wrong byte", cue + one[:cut] + "!" + one[cut+1:]},
		{"with a wide character", cue + one[:cut] + "é" + one[cut+1:]},
		{"after a false start", cue + one[:cut] + " " + other},
		{"in upper case", strings.ToUpper(cue + one)},
	}
	for border := 1; border < 4; border++ {
		// Literals are mostly at the front, so that is what straddles the border.
		quarter := len(cue+one) + 16
		before := strings.Repeat(" ", border*quarter-random.IntN(16))
		all = append(all, setting{fmt.Sprint("at border ", border), fmt.Sprintf("%-*s", 4*quarter+random.IntN(4), before+cue+one)})
	}
	return all
}

func (c *comparison) cue(i int, random *rand.Rand) string {
	if !c.matcher.NeedsKeyword(i) {
		return ""
	}
	keywords := c.shapes[i].Keywords
	return keywords[random.IntN(len(keywords))] + " "
}

func TestScanAgreesWithEachCatalogueRegexpRunPlainly(t *testing.T) {
	t.Parallel()
	c := newComparison(t)
	for i, shape := range c.shapes {
		next, random := c.sampler(t, i)
		hits := 0
		for range samplesPerShape {
			for _, s := range settings(c.cue(i, random), next(), next(), random) {
				text := []byte(s.text)
				found := scan(c.matcher, text)
				hits += len(found[i])
				c.check(t, i, s.name, text, found[i])
				for other, spans := range found {
					if other != i {
						c.check(t, other, s.name, text, spans)
					}
				}
			}
		}
		if hits < samplesPerShape {
			t.Errorf("%s: only %d hits, so the comparison shows little", shape.Kind, hits)
		}
	}
}

// corpus has a sample of every shape.
func (c *comparison) corpus(t testing.TB) []byte {
	var text []byte
	for i := range c.shapes {
		next, random := c.sampler(t, i)
		text = fmt.Appendf(text, "%s%s\r\n", c.cue(i, random), next())
	}
	return text
}

func TestScanAgreesWithEveryRegexpOnSamplesOfAllTheOthers(t *testing.T) {
	t.Parallel()
	c := newComparison(t)
	text := c.corpus(t)
	found := scan(c.matcher, text)
	for i := range c.shapes {
		c.check(t, i, "among all shapes", text, found[i])
	}
}

func TestNoCataloguePatternTakesTheSlowPath(t *testing.T) {
	shapes, m := compileCatalogue(t)
	for i, shape := range shapes {
		if m.RunsPlainly(i) {
			t.Errorf("%s has no literal at a known offset: %s", shape.Kind, shape.Regexp)
		}
	}
}
