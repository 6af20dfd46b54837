package catalogue

import (
	"math/rand/v2"
	"regexp/syntax"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/sample"
)

func TestAPrefixIsDistinctiveByItsLengthAndSeparator(t *testing.T) {
	for value, want := range map[string]string{
		`NRAK-[a-z0-9]{27}`: `NRAK-`, `sk_[0-9a-f]{48}`: `sk_`, `(?:pa|al)-[\w-]{43}`: `(?:pa|al)-`, `sl\.[a-z]{135}`: `sl\.`, `AQVN[a-z]{35}`: `AQVN`,
		`[a-f0-9]{32}`: "", `b_[a-z]{44}`: "", `KEY[a-z]{55}`: "", `(?:squ_|sqp_)?[a-z]{40}`: "", `abcd{22}`: "", `abcd_[a-z]{9}|[a-z]{40}`: "",
	} {
		if got, _ := prefixOf(value); got != want {
			t.Errorf("%s: got the prefix %q, want %q", value, got, want)
		}
	}
}

// A Sample is a made-up token of one of the formats, with that format's near miss.
type Sample struct{ Kind, Token, NearMiss, Source string }

// Samples is for the tests that need package rules, which imports this one.
func Samples(t *testing.T, random *rand.Rand) (samples []Sample) {
	for _, f := range formats {
		tree, err := syntax.Parse(f.prefix+f.body, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		samples = append(samples, Sample{f.kind, sample.Of(tree, random), f.nearMiss, f.source})
	}
	return samples
}
