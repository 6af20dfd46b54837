package match_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/keysweep/keysweep/rules/internal/match"
)

func TestScanFinds(t *testing.T) {
	long := strings.Repeat("x", 300)
	huge := "id-" + strings.Repeat("1", 100_000)
	tests := []struct {
		name    string
		pattern match.Pattern
		text    string
		want    []string
	}{
		{"the first group that took part", match.Pattern{Regexp: `id-(?:(\d)|([a-z]))!`}, "id-1! id-b!", []string{"1", "b"}},
		{"the chosen group", match.Pattern{Regexp: `id-(\d)(\d)?`, Group: 2}, "id-12 id-3", []string{"2"}},
		{"the whole match", match.Pattern{Regexp: `id-(\d)`, Group: match.WholeMatch}, "id-1", []string{"id-1"}},
		{"two that share a delimiter", match.Pattern{Regexp: `(?:^|\s)(id-\d)(?:\s|$)`}, "id-1\nid-2\nid-3", []string{"id-1", "id-2", "id-3"}},
		{"the leftmost, though its literal comes later", match.Pattern{Regexp: `\d.{6}late|soon`}, "1 soon late", []string{"1 soon late"}},
		{"a start far before the literal", match.Pattern{Regexp: `x+@corp`}, long + "@corp", []string{long + "@corp"}},
		{"a literal at a fixed, far offset", match.Pattern{Regexp: `x{300}(?:\d{9}@corp)`}, long + "123456789@corp", []string{long + "123456789@corp"}},
		{"no start inside a character", match.Pattern{Regexp: `[^é]?corp`}, "écorp", []string{"corp"}},
		{"no end of text that is not there", match.Pattern{Regexp: `id-([a-z.]+)(?:\.|$)`}, "id-a.bc!", []string{"a"}},
		{"a pattern without a literal", match.Pattern{Regexp: `\w{3}`}, "abcd efg", []string{"abc", "efg"}},
		{"a match near its keyword", match.Pattern{Regexp: `\b\w{4}\b`, Keywords: []string{"vendor"}}, "left VENDOR near " + long + " away", []string{"left", "near"}},
		{"a telling literal without its keyword", match.Pattern{Regexp: `vendor_id_\d`, Keywords: []string{"other"}}, "vendor_id_1", []string{"vendor_id_1"}},
		{"a match of any length", match.Pattern{Regexp: `id-\d+`}, huge + " id-2", []string{huge, "id-2"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, s := range scan(compile(t, test.pattern), []byte(test.text))[0] {
				got = append(got, test.text[s.start:s.end])
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %.400q, want %.400q", got, test.want)
			}
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	for name, pattern := range map[string]match.Pattern{
		"bad syntax":      {Regexp: `id-(`},
		"a missing group": {Regexp: `id-(\d)`, Group: 2},
	} {
		if _, err := match.Compile([]match.Pattern{pattern}, nil); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestWordsStayExactWhenPatternsUseUpTheColumns(t *testing.T) {
	var patterns []match.Pattern
	var text []byte
	for b := range byte('z') {
		patterns = append(patterns, match.Pattern{Regexp: fmt.Sprintf(`\x%02x`, b)})
		text = append(text, b)
	}
	m, err := match.Compile(patterns, []string{"~"})
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	m.Scan(append(text, '~'), func(match.Hit) {}, func(_ string, at int) { got = append(got, at) })
	if want := []int{len(text)}; !slices.Equal(got, want) {
		t.Errorf("got the word at %v, want %v", got, want)
	}
}

func TestScanSurvivesAFullStateCache(t *testing.T) {
	// The automaton has to remember the last 15 letters, which takes 2^15 states.
	const source = `id-[ab]*a[ab]{14}!`
	random := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for range 20 {
		text = append(text, "id-"...)
		for range 1000 {
			text = append(text, "ab"[random.IntN(2)])
		}
		text = append(text, '!')
	}
	got, want := scan(compile(t, match.Pattern{Regexp: source}), text)[0], plainSpans(regexp.MustCompile(source), 0, text)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOneScanLeavesNothingBehindForTheNext(t *testing.T) {
	m := compile(t, match.Pattern{Regexp: `id-[a-z-]+!`})
	run := strings.Repeat("id-", 1000)
	if got := scan(m, []byte(run+"?"))[0]; got != nil {
		t.Errorf("got %v in a run that does not match", got)
	}
	for range 2 {
		if got, want := scan(m, []byte(run+"!"))[0], []span{{0, len(run) + 1}}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestScanIsSafeForConcurrentUse(t *testing.T) {
	c := newComparison(t)
	text := c.corpus(t)
	want := scan(c.matcher, text)
	// A matcher that has not run yet, so that the goroutines race to compile its stages.
	_, fresh := compileCatalogue(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 2 {
				if !maps.EqualFunc(scan(fresh, text), want, slices.Equal) {
					t.Error("a concurrent scan differs from one that ran alone")
				}
			}
		})
	}
	group.Wait()
}
