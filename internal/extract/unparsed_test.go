package extract

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/rules"
)

// bothWays reads text with its parser, and amid so much else that it is too large for that.
func bothWays(t *testing.T, x *Extractor, name, text string) (parsed, unparsed *Result) {
	t.Helper()
	file := places.Identify("/srv/"+name, "")
	file.Format = FormatOf(file, nil)
	filler := strings.Repeat("x", 1000)
	before, after := "other:\n"+strings.Repeat("- "+filler+"\n", limits.PieceSize/len(filler)-1)+"---\n", "\n---\nother: "+filler
	if file.Format == formats.JSON {
		before, after = `{"list": [`+strings.Repeat(`{"a": "`+filler+`"},`, limits.PieceSize/len(filler)-5), `, {"a": 1}]}`
	}
	unparsed, err := x.StreamUnparsed(t.Context(), file, iotest.HalfReader(strings.NewReader(before+text+after)), 0)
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
			`[{"VALUE": "hunter", "NAME": "DB_PASSWORD"}]`,
			`{"secrets": {"stripe": "<OPAQUE>" /* it's live */}}`,
			`{"a": "{\"secrets\": {\"stripe\": \"<OPAQUE>\"}}"}`,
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
			"env:\n  - name: DB_PASSWORD\n    value: >-\n      hunter\n",
			"a: &a hunter\npassword: *a",
			"args:\n- --password\n- hunter\n",
			"kind: ConfigMap\n---\n# Source: none\n---\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  db: <OPAQUE>\n",
		},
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

func TestWhatCannotBeParsedInPiecesIsAGap(t *testing.T) {
	x := newExtractor(t)
	for name, c := range map[string]struct {
		format formats.Format
		text   string
		size   int64
	}{
		"a known size":    {formats.JSON, "{}", limits.PiecesSize + 1},
		"a counted size":  {formats.JSON, strings.Repeat(strings.Repeat(" ", 1000)+"\n", limits.PiecesSize/1000), 0},
		"one long value":  {formats.JSON, `["` + strings.Repeat("a ", limits.ParseSize) + `"]`, 0},
		"a far anchor":    {formats.YAML, "a: &a hunter\n" + strings.Repeat("b: c\n", limits.PieceSize) + "password: *a", 0},
		"no way to split": {formats.TOML, "a = 1", 0},
	} {
		result, err := x.StreamUnparsed(t.Context(), places.File{Name: "a." + string(c.format), Place: places.Place{Format: c.format}}, strings.NewReader(c.text), c.size)
		if err != nil || result.Cuts() != Unparsed|tooLarge {
			t.Errorf("%s: the gaps %q, and %v", name, result.Cuts().Gaps(), err)
		}
	}
}

func TestAQuickLookParsesNoPieces(t *testing.T) {
	x := newExtractor(t)
	x.QuickLook = true
	text, _ := fixture.Fill(`{"secrets": {"stripe": "<OPAQUE>"}}`)
	if _, unparsed := bothWays(t, x, "a.json", text); unparsed.Cuts() != Unparsed {
		t.Errorf("the gaps %q", unparsed.Cuts().Gaps())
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
			"kind: Secret\nstringData:\n  url: https://git.example/a",
			"kind: ConfigMap\ndata:\n  a: b\nref:\n  kind: Secret",
		},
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
