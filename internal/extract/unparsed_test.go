package extract

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/keysweep/keysweep/internal/fixture"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/rules"
)

// bothWays reads text with its parser, and as if it were too large for that.
func bothWays(t *testing.T, x *Extractor, name, text string) (parsed, unparsed *Haul) {
	t.Helper()
	file := places.Identify("/srv/"+name, "")
	file.Format = FormatOf(file, nil)
	unparsed, err := x.StreamUnparsed(t.Context(), file, iotest.OneByteReader(strings.NewReader(text)))
	if err != nil {
		t.Fatal(err)
	}
	return x.Document(file, []byte(text)), unparsed
}

func newExtractor(t testing.TB) *Extractor {
	t.Helper()
	set, err := rules.New()
	if err != nil {
		t.Fatal(err)
	}
	return &Extractor{Rules: set}
}

func TestWhatOnlyAParserFindsIsAGapWithoutOne(t *testing.T) {
	x := newExtractor(t)
	for name, templates := range map[string][]string{
		"a.json": {
			`{"secrets":{"stripe":"<OPAQUE>"}}`,
			"{\n  \"tokens\":\n  {\n    // it's for the build\n    \"a\": {\"b\": \"}\\\"\"},\n    \"ci\":\n \"<OPAQUE>\"\n  }\n}",
			`{credentials: [{id: 1}, {'db': '<OPAQUE>'}]}`,
			`{"api": {"url": "https://a.example/b", "key": "<OPAQUE>"}}`,
			`{"password": {"value": "hunter"}}`,
			`{"password": ["hunter"]}`,
			`[{"name": "DB_PASSWORD", "type": "text", "value": "hunter"}]`,
			`{"a": {"args": ["--password", "hunter"]}}`,
			`{"a": {"command": "mysql -u app -phunter22 shop"}}`,
			`{"mcpServers": {"a": {"url": "https://a.example/<OPAQUE>/sse"}}}`,
			`{"stringData": {"db": "<OPAQUE>"}, "kind": "Secret"}`,
		},
		"a.yaml": {
			"a: it's {\nsecrets: &all # ours\n\n# a note\n  other:\n    b: c\n  stripe: <OPAQUE> # live\n",
			"a:\n- b: 1\n  tokens:\n  - id: 1\n    ci: '<OPAQUE>'\n",
			"secrets: {a: b, stripe: <OPAQUE>}",
			"secrets: {\n  a: b,\n  stripe: <OPAQUE>\n  }",
			"\"secrets\":\n  stripe: >-\n    <OPAQUE>\n",
			"secrets:\n  stripe:\n    <OPAQUE>\n",
			"password:\n- hunter\nb: 1",
			"env:\n  - name: DB_PASSWORD\n    value: hunter\n",
			"args:\n- --password\n- hunter\n",
			"kind: ConfigMap\n---\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  db: <OPAQUE>\n",
		},
		"a.toml": {
			"[a]\nb = [\n  1,\n]\n\n[b.secrets] # ours\nstripe = \"<OPAQUE>\"",
			"[[tokens]]\nci = '<OPAQUE>'",
			"a.b = 1.5\nsecrets.stripe = \"<OPAQUE>\"",
			"secrets = { a.b = 1, stripe = \"<OPAQUE>\" }",
		},
		"a.hcl": {"secrets {\n  stripe = \"<OPAQUE>\"\n}"},
	} {
		for _, template := range templates {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				text, _ := fixture.Fill(strings.ReplaceAll(template, "\n", lineEnd))
				parsed, unparsed := bothWays(t, x, name, text)
				if len(parsed.Values) != 1 || !slices.Equal(unparsed.Cuts().Gaps(), needsParser.Gaps()) {
					t.Errorf("%q: %d values with a parser, and without one %d and the gaps %q", template, len(parsed.Values), len(unparsed.Values), unparsed.Cuts().Gaps())
				}
			}
		}
	}
}

func TestSkimmingTooManyValuesIsAGap(t *testing.T) {
	x, file := newExtractor(t), places.File{Name: "a.json", Place: places.Place{Format: formats.JSON}}
	for values, want := range map[int]Cuts{limits.SkimmedValues: Unparsed, limits.SkimmedValues + 1: Unparsed | needsParser} {
		haul, err := x.StreamUnparsed(t.Context(), file, strings.NewReader(`{"tokens": [`+strings.Repeat("1,", values)))
		if err != nil || haul.Cuts() != want {
			t.Errorf("%d values: the gaps %q, and %v", values, haul.Cuts().Gaps(), err)
		}
	}
}

func TestWhatAParserWouldAddNothingToIsNoGap(t *testing.T) {
	x := newExtractor(t)
	for name, templates := range map[string][]string{
		"a.json": {
			`{"secrets": {"github": "<GH>", "region": "<OPAQUE>"}, "build": "<OPAQUE>"}`,
			`{"tokens": ["the", "cat"], "rows": [{"key": "<OPAQUE>", "value": "<OPAQUE>"}]}`,
			`{"text": "\"secrets\": {", "build": "<OPAQUE>"}`,
		},
		"a.yaml": {
			"secrets:\n  a: b\nbuild: <OPAQUE>",
			"- secrets:\n    a: b\n  build: <OPAQUE>",
			"secrets: [a]\nbuild: <OPAQUE>",
			"secrets:\n---\n  build: <OPAQUE>",
			"secrets:\n  description: |\n    For example\n    build: <OPAQUE>",
			"kind: Secret\nmetadata:\n  name: a\n---\nkind: ConfigMap\ndata:\n  a: b",
			"kind: ConfigMap\ndata:\n  a: b\nref:\n  kind: Secret",
		},
		"a.toml": {"[secrets]\na = 1\n[b]\nbuild = \"<OPAQUE>\"", "secrets.a = 1\nbuild = \"<OPAQUE>\""},
	} {
		for _, template := range templates {
			text, _ := fixture.Fill(template)
			parsed, unparsed := bothWays(t, x, name, text)
			if gaps := unparsed.Cuts().Gaps(); len(gaps) > 0 || len(unparsed.Values) != len(parsed.Values) {
				t.Errorf("%q: %d values with a parser, and without one %d and the gaps %q", template, len(parsed.Values), len(unparsed.Values), gaps)
			}
		}
	}
}
