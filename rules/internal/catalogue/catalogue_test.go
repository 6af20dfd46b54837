package catalogue

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/betterleaks/betterleaks/config"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/sample"
	"github.com/keysweep/keysweep/rules/internal/match"
)

func allRules(t *testing.T) []upstreamRule {
	t.Helper()
	rules, err := upstreamRules()
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestRulesAreReadAsUpstreamReadsThem(t *testing.T) {
	theirs, err := config.Default()
	if err != nil {
		t.Fatal(err)
	}
	ours := allRules(t)
	if len(ours) != len(theirs.OrderedRules) {
		t.Fatalf("got %d rules, want %d", len(ours), len(theirs.OrderedRules))
	}
	for i, id := range theirs.OrderedRules {
		rule := theirs.Rules[id]
		want := upstreamRule{ID: id, SecretGroup: rule.SecretGroup, Keywords: rule.Keywords, SkipReport: rule.SkipReport}
		if rule.Regex != nil {
			want.Regex = rule.Regex.String()
		}
		if rule.Path != nil {
			want.Path = rule.Path.String()
		}
		if got, want := fmt.Sprintf("%+v", ours[i]), fmt.Sprintf("%+v", want); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func load(t *testing.T) []Shape {
	t.Helper()
	shapes, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return shapes
}

// groupSpans leaves out the end of the whole match, which takes in the delimiter that we change.
func groupSpans(re *regexp.Regexp, text string) [][]int {
	matches := re.FindAllStringSubmatchIndex(text, -1)
	for i := 0; re.NumSubexp() > 0 && i < len(matches); i++ {
		matches[i] = matches[i][2:]
	}
	return matches
}

func TestAdaptedRegexpFindsWhatUpstreamFinds(t *testing.T) {
	surroundings := [][2]string{{"", ""}, {"a = ", "\nb"}, {`"`, `"`}, {`{\"k\":\"`, `\"}`}, {"`", "`;"}, {"\x00", " \xff"}, {"", `\n`}}
	for i, rule := range allRules(t) {
		if !wanted(rule) {
			continue
		}
		tree, err := syntax.Parse(rule.Regex, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		theirs, ours := regexp.MustCompile(withPadding(rule.Regex)), regexp.MustCompile(adapt(rule).Regexp)
		random := rand.New(rand.NewPCG(1, uint64(i)))
		compared := 0
		for try := 0; try < 1000 && compared < 3*len(surroundings); try++ {
			around := surroundings[try%len(surroundings)]
			text := around[0] + sample.Of(tree, random) + around[1]
			got := groupSpans(ours, text)
			for _, want := range groupSpans(theirs, text) {
				compared++
				if !slices.ContainsFunc(got, func(groups []int) bool { return slices.Equal(groups, want) }) {
					t.Errorf("%s in %q: got %v, want %v", rule.ID, text, got, want)
				}
			}
		}
		if compared == 0 {
			t.Errorf("%s: no sample matches", rule.ID)
		}
	}
}

func TestEveryLeftOutNameExistsUpstream(t *testing.T) {
	rules := allRules(t)
	for _, kind := range leftOut {
		if !slices.ContainsFunc(rules, func(rule upstreamRule) bool { return kindOf(rule) == kind }) {
			t.Errorf("upstream has no rule %s", kind)
		}
	}
}

// A new version of upstream that words these differently would silently go unadapted.
func TestUpstreamStillUsesTheFragmentsThatWeLookFor(t *testing.T) {
	rules := allRules(t)
	for _, fragment := range []string{upstreamEnd, assignment, anyGap, afterName, boundedPadding} {
		if !slices.ContainsFunc(rules, func(rule upstreamRule) bool {
			return wanted(rule) && strings.Contains(rule.Regex, fragment)
		}) {
			t.Errorf("no rule has %s", fragment)
		}
	}
}

func TestFirstShapeToMatchNamesTheKind(t *testing.T) {
	shapes := load(t)
	var patterns []match.Pattern
	for _, shape := range shapes {
		patterns = append(patterns, shape.Pattern)
	}
	m, err := match.Compile(patterns, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ kind, before, value, after string }{
		{"github-pat", "", mint.GitHub(), ""},
		{"slack-bot-token", "", mint.SlackBot(), "\n"},
		{"anthropic-api-key", "\x00\x01x", mint.Anthropic("api03"), "\x00"},
		{"anthropic-oauth-token", `"`, mint.Anthropic("oat01"), `"`},
		{"doppler-cli-token", "token: ", mint.Doppler("ct"), "\n"},
		{"doppler-service-token", "", mint.Doppler("st.prd"), ""},
		{"npm-access-token", "https://example.test/?t=", "npm_" + mint.Opaque(36), "&x=1"},
		{"aws-secret-access-key", "aws_secret_access_key = ", mint.Opaque(40), "\n"},
		{"github-pat", "gitter_token=", mint.GitHub(), "\n"},
		{"deepseek-api-key", "DEEPSEEK_API_KEY=", "sk-" + mint.Hex(32), "\n"},
		{"secret", "use ", "sk-" + mint.Hex(32), "\n"},
		{"couchbase-capella-api-key", "capella api key: ", mint.Opaque(86) + "==", "\n"},
		{"jwt", "<b>", mint.JWT(), "</b>"},
		{PrivateKey, "", strings.TrimSpace(mint.PEM("RSA PRIVATE KEY")), "\n"},
	} {
		text, first := test.before+test.value+test.after, len(shapes)
		m.Scan([]byte(text), func(hit match.Hit) {
			if text[hit.Start:hit.End] == test.value {
				first = min(first, hit.Pattern)
			}
		}, nil)
		if first == len(shapes) {
			t.Errorf("%s: no shape matches just the value", test.kind)
		} else if got := shapes[first].Kind; got != test.kind {
			t.Errorf("got %s, want %s", got, test.kind)
		}
	}
}
