package formats

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// without removes every value that has "DROP" in it.
func without(format Format, text string) string {
	var wanted []origin.Span
	_ = Locate(format, []byte(text), func(e Entry) { // Remove has to see the fault for itself
		for _, word := range append(e.Words, Word{Value: e.Value, Site: e.Site}) {
			if strings.Contains(word.Value, "DROP") {
				wanted = append(wanted, word.At)
			}
		}
	})
	rest, _ := Remove(format, []byte(text), wanted)
	return string(rest)
}

// stays marks a text from which nothing can be removed.
const stays = "(as it was)"

var removals = map[Format][][2]string{
	Dotenv: {
		{"# c\nA=1\n\nexport T = \"DROP\"\nB=2", "# c\nA=1\n\nB=2"},
		{"A=1\nT=DROP", "A=1\n"},
		{"  T=DROP # the bot's\nB=2\n", "  # the bot's\nB=2\n"},
		{"T='DROP\nmore'\nT=DROP\nT=other\n", "T=other\n"},
		{"export A=1 T=DROP B=2\nT='DROP';\n", "export A=1 B=2\n"},
		{"run \\\n T=DROP\nB=2\n", stays},
		{"NAME=O'Hara\nif true; then\n T=DROP\nfi\n", stays},
	},
	Shell: {
		{"export A=1 T=DROP\nexport T=DROP B=2\nexport T=DROP U=DROP\n", "export A=1\nexport B=2\n"},
		{"T=DROP run x\nA=1 T=DROP run\nT=DROP >log run\n", "run x\nA=1 run\n >log run\n"},
		{"export A=1 \\\n  T=DROP \\\n  B=2 \\\n  U=DROP\nls\n", "export A=1 \\\n  B=2\nls\n"},
		{"if x; then\n  export T=DROP\nfi\nif T=DROP; then a; b; fi\n", stays},
		{"f() {\n  T=DROP\n  U=DROP\n}\ng() { T=DROP; ls; }\ncase $a in\n x) T=DROP ;;\nesac\n", stays},
		{"[ -n x ] && export T=DROP\n", "[ -n x ] && :\n"},
		{"print ${(j:,:)y}\nT=DROP\nls\n", "print ${(j:,:)y}\nls\n"},
		{"[ -f x ] && . x\nT=DROP\n", "[ -f x ] && . x\n:\n"},
		{"declare -x T=DROP\nexport \"U=DROP\"\na; T=DROP; b # c\n", "a; b # c\n"},
		{"T=DROP >made\n", ": >made\n"},
		{"run --token DROP\nenv T=DROP run\nL=(a DROP)\n", stays},
		{"foo ) bar\nT=DROP\n", stays},
	},
	Fish: {
		{"if x\n  set -gx T 'DROP'\nend\nsetenv T DROP # c\nSETUVAR --export T:DROP\n", "if x\n  set -gx T 'DROP'\nend\n# c\n"},
		{"set -q T; or set T DROP\nset L a DROP\nx &&\nset T DROP\n", stays},
	},
	History: {{"export T=DROP\nT=DROP ls\n", stays}},
	Crontab: {{"T = \"DROP\"\n@daily date +\\%F; T=DROP run\n@daily T=DROP\n", "@daily date +\\%F; run\n@daily T=DROP\n"}},
	CronDir: {{"0 9 * * * agent T=DROP run\n", "0 9 * * * agent run\n"}},
	JSON: {
		{`{"a": 1, "t": "DROP", "b": 2, "u": "DROP"}`, `{"a": 1, "b": 2}`},
		{"{\n  \"a\": 1,\n  \"t\": \"DROP\",\n  \"u\": \"DROP\"\n}", "{\n  \"a\": 1\n}"},
		{`{"env":{"t":"DROP","t":"DROP"}}`, `{"env":{}}`},
		{"{\n a: 1, // one, two\n /* , */ t: 'DROP' // c\n}", "{\n a: 1 // one, two\n /* , */ // c\n}"},
		{"{\n a: 1,\n t: 'DROP',\n}", "{\n a: 1,\n}"},
		{"{ t: 'DROP'\n, a: 1\n}", "{\n a: 1\n}"},
		{`[{"name": "A", "value": "1"}, {"name": "T", "value": "DROP"}]`, `[{"name": "A", "value": "1"}]`},
		{`{"Env": ["T=DROP", "A=1"]}`, `{"Env": ["A=1"]}`},
		{`[{"name": "T", "value": "DROP", "url": "u"}]`, stays},
		{`{"t": "DROP", "cut": "of`, stays},
	},
	YAML: {
		{"é: 1 # c\nt: DROP # d\nb: 2\n", "é: 1 # c\n# d\nb: 2\n"},
		{"env:\n  t: DROP\n  u: 'DROP''s'\nb: 2\n", "env:\n  {}\nb: 2\n"},
		{"- t: DROP\n  a: 1\n- t: DROP\n  # c\n  a: 1\n- t: DROP\n", "- a: 1\n-\n  # c\n  a: 1\n- {}\n"},
		{"a: {é: 1, t: \"DROP\", b: [x, DROP]}\n", "a: {é: 1, b: [x]}\n"},
		{"t: | # c\n  DROP\n\n  more\nu: >-\n  DROP\nv: DROP\n  folded\n\n# c\nb: 2\n", "\n# c\nb: 2\n"},
		{"t: &x !!str DROP\nu: *x\nb: &y\n  t: DROP\nc: *y\n", "b: &y\n  {}\nc: *y\n"},
		{"a: 1\nt: DROP\n---\nt: DROP\n---\nb: 2\n", "a: 1\n---\n{}\n---\nb: 2\n"},
		{"env:\n- name: T\n  value: DROP\nl:\n  - T=DROP\nb: 2\n", "env:\n  []\nl:\n  []\nb: 2\n"},
		{"env:\n  - name: T\n    value: DROP\n  # c\n  - name: A\n    value: x\n", "env:\n  # c\n  - name: A\n    value: x\n"},
		{"a:\nt: DROP\nb: &n\nu: DROP\nc:\n-\n- DROP\nd: {e, t: DROP}\nf: {g: , t: DROP, h: }\n", "a:\nb: &n\nc:\n-\nd: {e}\nf: {g: , h: }\n"},
		{"? t\n: DROP\nb: [k: DROP]\n", stays},
	},
	TOML: {
		{"a = 1\nt = 'DROP' # c\n[s]\nenv.T = \"\"\"\nDROP\n\"\"\"\nenv.A = 1\n", "a = 1\n# c\n[s]\nenv.A = 1\n"},
		{"e = { a = [[], [1]], t.u = 'DROP' }\nf = { t = 'DROP', a = 1 }\n", "e = { a = [[], [1]] }\nf = { a = 1 }\n"},
		{"e = [\n  {name = 'T', value = 'DROP'}, # c\n  {name = 'A', value = '1'},\n]\n", "e = [\n  # c\n  {name = 'A', value = '1'},\n]\n"},
		{"[[e]]\nname = 'T'\nvalue = 'DROP'\n[[e]]\nname = 'A'\nvalue = '1'\n", "[[e]]\nname = 'A'\nvalue = '1'\n"},
		{"[[e]]\nname = 'T'\nvalue = 'DROP'\n[e.more]\na = 1\n", stays},
	},
	INI: {
		{"//h/:_authToken=DROP\n[a]\n\tt = \"DROP\" ; c\n\tb = 2\nrequirepass DROP\n", "[a]\n\t; c\n\tb = 2\n"},
		{"environment=T=\"DROP\",A=\"5%%\",  \n  B=1,U=DROP\n[b]\nenvironment=T=DROP\n", "environment=A=\"5%%\",  \n  B=1\n[b]\n"},
		{"t = DROP\n  more\nu = DROP\\\nmore\nv = a \\\nw = DROP\n", stays},
	},
	Unit: {
		{"[Service]\nEnvironment=A=5%% \"T=DROP x\" B=2\nEnvironment=T=DROP \\\n  U=DROP\nSetCredential=t:DROP\n", "[Service]\nEnvironment=A=5%% B=2\n"},
		{"[Service]\nEnvironment=A=1 \\\n  T=DROP\nUser=a\n", "[Service]\nEnvironment=A=1\nUser=a\n"},
		{"[Service]\nExecStart=/x DROP\nEnvironment=T=DROP \\\n# c\n U=DROP\n", stays},
	},
	Plist: {{
		"<plist><dict>\n\t<key>T</key>\n\t<string>DROP&amp;</string>\n\t<!-- c --><key>A</key><true/><key>U</key><string>DROP</string>\n</dict></plist>",
		"<plist><dict>\n\t<!-- c --><key>A</key><true/>\n</dict></plist>",
	}},
	Netrc: {
		{"machine a\n login u\n password DROP\n# c\nmachine b login u password p\n", "# c\nmachine b login u password p\n"},
		{"machine a login u password \"DROP\" account x\n", "machine a login u account x\n"},
	},
	Pgpass: {{"# c\ndb:5432:*:bot:DROP\nb:1:*:u:p\n", "# c\nb:1:*:u:p\n"}},
	HCL:    {{"t = \"DROP\"\n", stays}},
}

func TestRemoveLeavesEveryOtherByteWithAnyLineEnd(t *testing.T) {
	for format, cases := range removals {
		for _, c := range cases {
			for _, end := range []string{"\n", "\r\n", "\r"} {
				text := strings.ReplaceAll(c[0], "\n", end)
				want := strings.NewReplacer("\n", end, stays, text).Replace(c[1])
				if got := without(format, text); got != want {
					t.Errorf("%s: %q\n got %q\nwant %q", format, text, got, want)
					break
				}
			}
		}
	}
}

func TestLocateGivesWhereEachPlainValueIsWritten(t *testing.T) {
	for _, sample := range samples {
		text := strings.ReplaceAll(sample.text, "\n", "\r\n")
		_ = Locate(sample.format, []byte(text), func(e Entry) { // another test sees to it that they parse
			for _, word := range append(e.Words, Word{Value: e.Value, Expands: e.Expands || e.Base64, Site: e.Site}) {
				written := text[word.At.Start:word.At.End]
				if !word.Expands && word.Value != Piped && !strings.ContainsAny(written, "\\&*\r") && !strings.Contains(written, word.Value) {
					t.Errorf("%s: %q is said to be at %q", sample.format, word.Value, written)
				}
			}
		})
	}
}

func TestRemoveTakesAGreatManyNeighbours(t *testing.T) {
	if got := without(JSON, "{"+strings.Repeat(`"t": "DROP", `, 20_000)+`"t": "DROP"}`); got != "{}" {
		t.Errorf("%d bytes are left", len(got))
	}
}

func FuzzRemove(f *testing.F) {
	for format, cases := range removals {
		for _, c := range cases {
			f.Add(string(format), c[0])
		}
	}
	f.Fuzz(func(t *testing.T, format, text string) {
		_ = Locate(Format(format), []byte(text), func(e Entry) { // the sites before a fault are used too
			for _, word := range append(e.Words, Word{Site: e.Site}) {
				for _, span := range []origin.Span{word.At, word.Item} {
					if span.Start < 0 || span.End < span.Start || span.End > len(text) {
						t.Fatalf("%s %q: got the span %v, want one within its %d bytes", format, text, span, len(text))
					}
				}
			}
		})
		if rest := without(Format(format), text); strings.Count(rest, "DROP") > strings.Count(text, "DROP") {
			t.Errorf("%s %q: got %q, want no more of DROP than before", format, text, rest)
		}
	})
}
