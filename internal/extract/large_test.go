package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

func newExtractor(t testing.TB) *Extractor {
	t.Helper()
	set, err := rules.New()
	if err != nil {
		t.Fatal(err)
	}
	return &Extractor{Rules: set}
}

func summaryOf(result *Result) (all []string) {
	for _, found := range result.Values {
		all = append(all, fmt.Sprintf("%s %s %d %v", found.Value.Reveal(), found.Kind, found.Count, found.Locations))
	}
	slices.Sort(all)
	return append(all, fmt.Sprint(result.Pointers, result.Cuts().Gaps()))
}

// checkStreamed compares a small text with the same as a stream, with that much space in place of each "§".
func checkStreamed(t *testing.T, x *Extractor, text string, space, wantValues int) {
	t.Helper()
	file := places.Identify("/srv/a.json", "")
	file.Format = formats.JSON
	small := x.Document(file, []byte(strings.ReplaceAll(text, "§", "")))
	large, err := x.Large(t.Context(), file, nil, strings.NewReader(strings.ReplaceAll(text, "§", strings.Repeat(" ", space))))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := summaryOf(large), summaryOf(small); !slices.Equal(got, want) || len(small.Values) != wantValues {
		t.Errorf("%.200s:\n got %q\nwant %q, which should be %d values", text, got, want, wantValues)
	}
}

func TestLargeJSONGivesWhatSmallJSONDoes(t *testing.T) {
	x := newExtractor(t)
	for name, test := range map[string]struct {
		text   string
		values int
	}{
		"a weak password":         {"{\"a\": 1,§\r\n\"db\": {\n\"password\": \"hunter\"}}", 1},
		"a parent's name":         {`{"secrets": {"a": 1,§ "stripe": "<OPAQUE>"}}`, 1},
		"a name and then a value": {`[1, {"name": "DB_PASSWORD",§ "value": "hunter"}]`, 1},
		"a value and then a name": {`[{"value": "hunter",§ "name": "DB_PASSWORD"}]`, 1},
		"a command":               {`{"args": ["mysql", "-u", "app",§ "-phunter22"], "b": ["--password",§ "hunter"]}`, 2},
		"a Kubernetes Secret":     {`{"stringData": {"db": "<OPAQUE>"},§ "kind": "Secret"}`, 1},
		"JSON in a value":         {`[§{"a": "{\"password\": \"hunter\"}"}]`, 1},
		"a pointer":               {`{"a": 1,§ "envFile": "/data/vars"}`, 0},
		"a comment":               {"{\"token\": \"<GH>\",§\n// <GH>\n\"a\": 1}", 2},
		"after a fault":           {`{"a": "<GH>",§ "b": {{b}}, "password": "hunter"}`, 2},
		"lines after a fault":     {"{\"a\": 1,§\npassword = hunter\n§\n\"secret\": \"<OPAQUE>\"", 2},
	} {
		t.Run(name, func(t *testing.T) {
			text, _ := fixture.Fill(test.text)
			checkStreamed(t, x, text, limits.JSONWindow+1, test.values)
		})
	}
}

func TestAKeyInEachPeriodIsListedOnce(t *testing.T) {
	text, _ := fixture.Fill("[" + strings.Repeat("{\"token\": \"<GH>\"},§\n", 7) + "]")
	checkStreamed(t, newExtractor(t), text, period/3, 7)
}

func TestAKnownValueInLargeJSONHasItsField(t *testing.T) {
	x, value := newExtractor(t), mint.Opaque(32)
	x.Known, _ = rules.NewKnown(nil, []rules.Value{secret.New(value)})
	checkStreamed(t, x, `{"a": 1,§ "notes": {"b": "`+value+`"}}`, 2*period+ChunkSize, 1)
}
