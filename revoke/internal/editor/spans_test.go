package editor

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/property"
)

// A grammar makes files of one format. In its pieces "№" is a new number, "§" the password as quote writes it,
// and "¶" the password percent-encoded. What stands in "«»" is to become filler, and what stands in "‹›" is to go.
type grammar struct {
	name, head, tail string
	pieces           []string
	quote            func(string) string
	parse            func(string) error
}

func parseShell(text string) error {
	_, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	return err
}

func parserOf(unmarshal func([]byte, any) error) func(string) error {
	return func(text string) error { return unmarshal([]byte(text), new(any)) }
}

func doubleQuoted(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

var (
	inShellQuotes = strings.NewReplacer(`"`, `\"`, `$`, `\$`, `\`, `\\`).Replace
	shellPieces   = []string{
		"ls postgres # c\n", "A№='é; |'\n", "mysql -p\"«§»\">out№\n", "redis-cli -a \"«§»\"|cat\n", "function f№ { mysql -p\"«§»\" db\n}\n",
		"case $1 in\n(a) run --password \"«§»\";;\nesac\n", "if x; then\n  export DB_PASSWORD=\"«§»\"\nfi\n", "run \\\n  --password=\"«§»\" \\\n  x &\n",
		"D№=rsync://bot‹:¶›@host/a\n", "curl \"https://h/?v=$V&password=‹¶›\" && ls\n", "x=$(PGPASSWORD=\"«§»\" psql -l)\n", "cat <<E\nuser\nE\n",
	}
)

var grammars = []grammar{
	{"run.sh", "#!/bin/bash\n", "", shellPieces, inShellQuotes, parseShell},
	{".bashrc", "", "ls\n", append([]string{"‹export DB_PASSWORD=\"§\"\n›", "export A№=1‹ PGPASSWORD=\"§\"›\n"}, shellPieces...), inShellQuotes, parseShell},
	{".env", "", "", []string{"A№=1\n", "# c\n", "\n", "‹DB_PASSWORD=\"§\"\n›", "‹DB_PASSWORD=\"§\" ›# c\n", "U№=redis://‹:¶@›h:1/0\n", "B№=\"l1\nl2\"\n"}, inShellQuotes, parseShell},
	{"a.json", "{\n", "\"z\": 1}\n", []string{
		"\"a№\": [1, \"é\\u00e9\\\\\"],\n", "\"s№\": {\"password\": \"«§»\"},", "\"l№\": [\"--password\", \"«§»\"],\n", "\"u№\": \"https:\\/\\/u‹:¶›@h\\/\",\n",
	}, doubleQuoted, parserOf(json.Unmarshal)},
	{"a.yaml", "", "", []string{
		"a№: é # c\n", "s№:\n  password: \"«§»\"\n", "f№: {password: \"«§»\", b: [c]}\n", "u№: >-\n  see\n  postgres://u‹:¶›@h/x\n", "l№:\n- --password\n- \"«§»\"\n", "q№: 'it''s at a://u‹:¶›@h'\n",
	}, doubleQuoted, parserOf(yaml.Unmarshal)},
	{"a.toml", "", "", []string{
		"a№ = 'é' # c\n", "[s№]\npassword = \"«§»\"\n", "i№ = {password = \"\"\"\n«§»\"\"\"}\n", "u№ = 'a://u‹:¶›@h'\n",
	}, doubleQuoted, parserOf(toml.Unmarshal)},
	{"a.plist", "<plist><dict>\n", "</dict></plist>\n", []string{
		"<key>a№</key><string>&lt;é</string>\n", "<key>password</key>\n<string>«§»</string>\n", "<key>u№</key><string>a://h/?a=1&amp;b=2&amp;password=‹¶›</string>\n",
	}, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace, parserOf(xml.Unmarshal)},
	{"a.service", "[Service]\n", "", []string{
		"User=a№\n", "‹Environment=\"DB_PASSWORD=§\"\n›", "ExecStart=/x 5%% \\\n  --password \"«§»\" y\n", "Environment=U№=a://u‹:¶›@h B=1\n",
	}, func(text string) string { return strings.ReplaceAll(doubleQuoted(text), "%", "%%") }, nil},
	{"a.ini", "[a]\n", "", []string{"b№ = 1 ; c\n", "password = \"«§»\" ; c\n", "[s№]\n", "u№ = a://u‹:¶›@h\n"}, inShellQuotes, nil},
}

var (
	toFiller = regexp.MustCompile(`(?s)«.*?»`)
	toGo     = regexp.MustCompile(`(?s)‹.*?›`)
	unmarked = strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace
)

func TestAnEditChangesOnlyItsSpansAndTheFileStillParses(t *testing.T) {
	for _, g := range grammars {
		property.Run(t, g.name, func(t *rapid.T) {
			password := mint.Opaque(14) + rapid.StringMatching(`[!#&'()*+,;<=>?^|~"/é]{0,3}`).Draw(t, "signs") + "q7" + mint.Opaque(rapid.IntRange(12, 30).Draw(t, "length"))
			encoded := url.QueryEscape(password)
			if g.name == "a.service" {
				encoded = g.quote(encoded)
			}
			template := g.head
			for i, piece := range rapid.SliceOfN(rapid.SampledFrom(g.pieces), 1, 8).Draw(t, "pieces") {
				template += strings.ReplaceAll(piece, "№", strconv.Itoa(i))
			}
			template = strings.ReplaceAll(template+g.tail, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
			text := strings.NewReplacer("§", g.quote(password), "¶", encoded).Replace(unmarked(template))
			want := toFiller.ReplaceAllString(toGo.ReplaceAllString(template, ""), "▒")
			edit, err := New(ruleSet(), []Key{{Value: secret.New(password), Listed: true}}).Document(fileAt(g.name), []byte(text))
			if got := marked(edit.Data); err != nil || got != want {
				t.Fatalf("%s\nbecame\n%s\nby %v, %v; want\n%s", text, got, edit, err, want)
			}
			if g.parse != nil && g.parse(text) == nil && g.parse(string(edit.Data)) != nil {
				t.Fatalf("%s\nno longer parses: %v", edit.Data, g.parse(string(edit.Data)))
			}
		})
	}
}

func TestFillerInLayersOfBase64LeavesTheRestAsItWas(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		password := mint.Opaque(rapid.IntRange(16, 45).Draw(t, "length"))
		around := rapid.StringMatching(`[a-z?>~ ]{0,7}`)
		before, after := "some text "+around.Draw(t, "before")+"(", ")"+around.Draw(t, "after")+" and more"
		text, layers := before+password+after, rapid.IntRange(1, 2).Draw(t, "layers")
		for range layers {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		edit, err := editorOf(password).Document(fileAt("a.yaml"), []byte("a: "+text+"\n"))
		got := []byte(strings.TrimPrefix(string(edit.Data), "a: "))
		for i := 0; i < layers && err == nil; i++ {
			got, err = base64.StdEncoding.DecodeString(string(got))
		}
		if err != nil || marked(got) != before+"▒"+after {
			t.Fatalf("%q became %q, which says %q: %v", text, edit.Data, got, err)
		}
	})
}
