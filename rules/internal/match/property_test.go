package match_test

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/internal/testkit/sample"
	"github.com/keysweep/keysweep/rules/internal/match"
)

// The alphabets are small, so that matches overlap and nearly match all the time.
var (
	atoms = []string{
		"a", "b", "ab", "abc", "bca", "cab-", "abcabcabca", "A", "-", " ", "é", "日", `\n`, "(?i:ab)", "(?i:é)",
		"[ab]", "[a-c-]", "[^a]", "[aé]", `\w`, `\W`, `\d`, ".", "(?s:.)",
		`\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)",
	}
	repeats = []string{"?", "??", "*", "*?", "+", "+?", "{2}", "{0,3}", "{1,2}?", "{2,}", "{0}"}
	fillers = []string{
		"a", "b", "c", "ab", "abc", "A", "B", "-", " ", "\n", "1", "é", "É", "日", "\xff", "\x80", "\xe6\x97",
		strings.Repeat("a", 300), strings.Repeat("abc", 200),
	}
)

func drawRegexp(t *rapid.T, depth int) string {
	var source string
	for range rapid.IntRange(1, 4).Draw(t, "parts") {
		switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
		case depth == 0 || kind < 2:
			source += rapid.SampledFrom(atoms).Draw(t, "atom")
		case kind == 2:
			source += "(?:" + drawRegexp(t, depth-1) + "|" + drawRegexp(t, depth-1) + ")"
		default:
			source += "(?:" + drawRegexp(t, depth-1) + ")" + rapid.SampledFrom(repeats).Draw(t, "repeat")
		}
	}
	return source
}

func drawText(t *rapid.T, patterns []match.Pattern) []byte {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	var text []byte
	for range rapid.IntRange(0, 12).Draw(t, "pieces") {
		if i := rapid.IntRange(-2, len(patterns)-1).Draw(t, "sample of"); i < 0 {
			text = append(text, rapid.SampledFrom(fillers).Draw(t, "filler")...)
		} else if tree, err := syntax.Parse(patterns[i].Regexp, syntax.Perl); err == nil {
			text = append(text, sample.Of(tree, random)...)
		}
	}
	return text
}

func TestScanAgreesWithRandomRegexps(t *testing.T) {
	t.Parallel()
	property.Check(t, func(t *rapid.T) {
		patterns := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) match.Pattern {
			if rapid.Bool().Draw(t, "has a group") {
				return match.Pattern{Regexp: drawRegexp(t, 1) + "(" + drawRegexp(t, 1) + ")", Group: 1}
			}
			return match.Pattern{Regexp: drawRegexp(t, 2)}
		}), 1, 4).Draw(t, "patterns")
		m, err := match.Compile(patterns, nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 4 {
			text := drawText(t, patterns)
			found := scan(m, text)
			for i, p := range patterns {
				if want := plainSpans(regexp.MustCompile(p.Regexp), p.Group, text); !slices.Equal(found[i], want) {
					t.Fatalf("%s in %q: got %v, want %v", p.Regexp, text, found[i], want)
				}
			}
		}
	})
}

func TestScanReportsEveryWordInAnyCase(t *testing.T) {
	type occurrence struct {
		word string
		at   int
	}
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfNDistinct(rapid.StringMatching(`[ab_]{1,8}`), 1, 6, rapid.ID).Draw(t, "words")
		text := rapid.StringMatching(`[abAB_ ]{0,40}[abAB]{0,80}`).Draw(t, "text")
		m, err := match.Compile(nil, words)
		if err != nil {
			t.Fatal(err)
		}
		counts := map[occurrence]int{}
		m.Scan([]byte(text), nil, func(word string, at int) { counts[occurrence{word, at}]++ })
		for at := range text {
			for _, word := range words {
				if strings.HasPrefix(strings.ToLower(text[at:]), word) {
					counts[occurrence{word, at}]--
				}
			}
		}
		for o, surplus := range counts {
			if surplus != 0 {
				t.Fatalf("%q at %d: reported %+d times too often", o.word, o.at, surplus)
			}
		}
	})
}

func FuzzScanAgreesWithRegexp(f *testing.F) {
	f.Add(`\bab-[a-z]{3,}\b`, []byte("ab-cde xab-cde ab-cdé"))
	f.Add(`(?i)corp.{0,5}=\w+`, []byte("CORP 日=x corp\xff=y"))
	f.Add(`x.{3}long|on`, []byte("x123long on"))
	f.Add(`(?m)^id:\d+$`, []byte("id:1\nid:2x\nid:3"))
	f.Add(`[^ ]+@corp`, []byte("é@corp b@corp"))
	f.Add(`\d*`, []byte("1 22"))
	f.Fuzz(func(t *testing.T, source string, text []byte) {
		re, err := regexp.Compile(source)
		// The literal pass folds ASCII only, so it does not take these two for "s" and "k".
		if err != nil || len(source) > 100 || len(text) > 2000 || strings.ContainsAny(string(text), "\u017f\u212a") {
			t.Skip()
		}
		got := scan(compile(t, match.Pattern{Regexp: source, Group: match.WholeMatch}), text)[0]
		if want := plainSpans(re, match.WholeMatch, text); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
