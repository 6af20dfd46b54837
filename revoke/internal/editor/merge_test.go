package editor

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const conflicts = "(a conflict)"

// In these, "§" is the value and "█" what has taken its place.
var merges = []struct{ name, before, current, want string }{
	{".env", "A=1\nT=§\nB=2\n", "A=1\nB=2\n", "A=1\nT=§\nB=2\n"},
	{".env", "A=1\nT=§\nB=2\n", "Z=0\nA=9\nB=2\nC=3\n", "Z=0\nA=9\nT=§\nB=2\nC=3\n"},
	{".env", "A=1\r\nT=§", "A=1\r\nC=3\r\n", "A=1\r\nT=§\r\nC=3\r\n"},
	{".env", "A=1\nT=§\nB=2\n", "A=8\nB=9\n", conflicts},
	{".env", "T=§\n", "C=3\n", "T=§\nC=3\n"},
	{".env", "export T=§\nA=1\n", "A=1\nT='§'\n", "A=1\nT='§'\n"},
	{".env", "T=§\nA=1\nU=§\n", "A=1\nU=§\nC=3\n", conflicts},
	{".env", "A=1\nT=§\nB=2\n", "A=1\nB=2\nT=new\n", conflicts},
	{".env", "A=1\nT=§\nB=2\n", "T=\nA=1\nB=2\n", conflicts},
	{".env", "C='run §'\n", "C='run other'\n", conflicts},
	{".env", "A=1 # was §\n", "A=2 # was █\n", conflicts},
	{".bashrc", "export A=1 T=§ B=2\n", "export A=1 B=3\n", conflicts},
	{".bashrc", "if x; then\n  T=§\nfi\n", "ls\nif x; then\n  T=█\nfi\n", "ls\nif x; then\n  T=§\nfi\n"},
	{"config.fish", "set -gx T §\n", "set -gx A 1\n", "set -gx T §\nset -gx A 1\n"},
	{"config.fish", "set -gx T §\nls\n", "ls\nset -x T new\n", conflicts},
	{"a.json", "{\n  \"a\": 1,\n  \"t\": \"§\"\n}\n", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 1,\n  \"t\": \"§\",\n  \"b\": 2\n}\n"},
	{"a.json", "{\n  \"e\": {\n    \"t\": \"§\"\n  },\n  \"l\": [\"-t\", \"§\"]\n}", `{"n":1,"l":["-t","█"],"e":{}}`, `{"n":1,"l":["-t","§"],"e":{"t": "§"}}`},
	{"a.json", `{"u": [{"name": "a", "t": "§"}]}`, `{"u":[{"name":"b"},{"name":"a","n":1}]}`, `{"u":[{"name":"b"},{"name":"a","t": "§","n":1}]}`},
	{"a.json", "{ // c\n\"t\": \"§\"}", "{\n\"a\": 1\n}", "{\n\"t\": \"§\",\n\"a\": 1\n}"},
	{"a.json", `{"a": 1, "t": "§"}`, `{"t":"§","a":2}`, `{"t":"§","a":2}`},
	{"a.json", "{\n\"t\": \"§\",\n\"a\": 1\n}", "{\n\"a\": 1,\n\"t\": {}\n}", conflicts},
	{"a.json", `{"e": {"t": "§"}, "a": 1}`, `{"a": 1}`, conflicts},
	{"a.json", `{"a": 1, "t": "§"}`, `{"a": 1`, conflicts},
	{"a.yaml", "env:\n- name: T\n  value: §\n- name: A\n  value: b\n", "env:\n- name: A\n  value: b\n- name: T\n  value: new\n", conflicts},
	{"a.yaml", "env:\n  - T=§\n  - A=1\n", "env:\n  - A=1\n  - T=new\n", conflicts},
	{"a.yaml", "u:\n- name: a\n- name: b\n  t: §\n", "u:\n- name: a\n", conflicts},
	{"a.yaml", "u:\n- name: a\n  t: §\n", "u:\n- name: a\n- name: b\n  t: new\n", "u:\n- name: a\n  t: §\n- name: b\n  t: new\n"},
	{
		"a.json", "{\"b\": [\n  {\"a\": \"§\",\n  \"b\": \"\"},{\"z\": true}]}",
		"{\n \"added\": 1,\n \"b\": [\n  {\n   \"b\": \"\"\n  },\n  {\n   \"z\": true\n  }\n ]\n}",
		"{\n \"added\": 1,\n \"b\": [\n  {\n   \"a\": \"§\",\n   \"b\": \"\"\n  },\n  {\n   \"z\": true\n  }\n ]\n}",
	},
	{"a.yaml", "u:\n- url: a\n  on: 1\n  t: §\n", "u:\n- url: a\n  on: 1\n- url: b\n", "u:\n- url: a\n  on: 1\n  t: §\n- url: b\n"},
	{"a.yaml", "u:\n- url: a\n  on: 1\n  t: §\n", "u:\n- url: a\n  on: 1\n  n: 2\n- url: b\n", conflicts},
	{"a.yaml", "- on: 1\n  t: §\n- on: 1\n", "- on: 1\n", conflicts},
	{".env", "U=a://u:§@h/x\nA=1\n", "U=a://u@h/x\nA=2\n", "U=a://u:§@h/x\nA=2\n"},
	{".env", "U=a://u:§@h/x\n", "U=a://u@other/x\n", conflicts},
	{"run.sh", "git clone https://u:§@h/x\n", "git clone https://u@other/x\n", conflicts},
	{"main.py", "get('https://u:§@h/x')\n", "get('https://u@other/x')\n", conflicts},
	{"main.py", "get('https://h/x', '§')\n", "get('https://other/x', '█')\n", conflicts},
	{"main.py", "a = 1\nget('§')\n", "a = 2\nget('█')\n", "a = 2\nget('§')\n"},
	{"a.cron", "@daily T=§ job\n", "@daily other\n", conflicts},
	{"a.yaml", "u:\n- url: a\n  on: 1\n  t: §\n- url: b\n  on: 1\n", "u:\n- url: b\n  on: 1\n", conflicts},
	{"a.yaml", "name: a\ndata:\n  n: 1\n  t: §\n", "name: b\ndata:\n  n: 1\n---\nname: a\ndata: {n: 1}\n", conflicts},
	{"a.yaml", "- url: a\n  wait: 5\n  t: §\n", "- url: a\n  wait: 30\n- url: b\n  wait: 5\n", conflicts},
	{"a.yaml", "- url: a\n  wait: 5\n  t: §\n", "- url: c\n  wait: 5\n", conflicts},
	{"a.yaml", "- user: a\n  zone: x\n  t: §\n", "- user: b\n  zone: x\n", conflicts},
	{"a.yaml", "- zone: x\n  wait: 5\n  t: §\n", "- zone: x\n  wait: 6\n- zone: x\n  wait: 7\n", conflicts},
	{"a.yaml", "- provider: a\n  wait: 5\n  t: §\n", "- provider: b\n  wait: 5\n", conflicts},
	{"a.yaml", "- url: a\n  t: §\n", "- endpoint: b\n", conflicts},
	{"a.yaml", "- at: 10.0.0.1\n  zone: x\n  t: §\n", "- at: 10.0.0.2\n  zone: x\n", conflicts},
	{"a.yaml", "- host: h\n  user: a\n  t: §\n", "- host: h\n  user: b\n", conflicts},
	{"a.yaml", "- provider: a\n  t: §\n  model: b\n", "- provider: a\n  model: c\n", conflicts},
	{"a.yaml", "- user: a\n  t: §\n  n: 1\n  m: 1\n- user: b\n  n: 1\n  m: 1\n", "- user: a\n  n: 2\n  m: 2\n- user: b\n  n: 1\n  m: 1\n  k: 1\n", conflicts},
	{"a.toml", "[[u]]\nt = '§'\nurl = 'a'\n", "[[u]]\nurl = 'b'\n", conflicts},
	{"a.toml", "[a]\nx = 1\n[b]\nt = '§'\n", "[a]\nx = 1\n", conflicts},
	{".bash_history", "ls\nrun §\npwd\n", "run █\npwd\nrun §\n", "run §\npwd\nrun §\n"},
	{".bash_history", "ls\nrun §\npwd\n", "pwd\n", conflicts},
	{"a.log", "got §\n", "got █\nmore\n", "got §\nmore\n"},
	{".vault-token", "§\n", "new\n", conflicts},
	{".vault-token", "§\n", "§", conflicts},
}

// leftBy returns what an edit has put in the place of a value.
func leftBy(edit Edit, value string) string {
	return cmp.Or(string(anyFiller.Find(edit.Data)), strings.Repeat("x", len(value)))
}

func TestMerge(t *testing.T) {
	token := mint.GitHub()
	for _, c := range merges {
		file, before := toolsFile(c.name), []byte(strings.ReplaceAll(c.before, "§", token))
		edit, err := editorOf(token).Document(file, before)
		if err != nil {
			t.Fatal(err)
		}
		written := strings.NewReplacer("§", token, "█", leftBy(edit, token)).Replace
		got, err := Merge(file, before, edit.Data, []byte(written(c.current)))
		if c.want == conflicts {
			if !errors.Is(err, ErrConflict) || got != nil {
				t.Errorf("%q, then %q: got %q, %v", c.before, c.current, got, err)
			}
			continue
		}
		again, errAgain := Merge(file, before, edit.Data, got)
		if err != nil || errAgain != nil || string(got) != written(c.want) || string(again) != string(got) {
			t.Errorf("%q, then %q: got %q, %v; and again %q, %v", c.before, c.current, got, err, again, errAgain)
		}
	}
}

func TestMergeKeepsTheEncodingThatTheFileHasNow(t *testing.T) {
	got, err := Merge(fileAt(".env"), []byte("\ufeffT=one\nA=1\n"), []byte("\ufeffA=1\n"), []byte(wide(t, unicode.LittleEndian, "A=é\n")))
	if err != nil || string(got) != wide(t, unicode.LittleEndian, "T=one\nA=é\n") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMergeRestoresThousandsOfBlanksInALogThatHasGrown(t *testing.T) {
	token := mint.GitHub()
	var before strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&before, "%d start\n%[1]d got %s\n", i, token)
	}
	after := strings.ReplaceAll(before.String(), token, strings.Repeat("x", len(token)))
	grown := func(text string) string {
		return strings.Replace(text, "2500 start", "2500 begin", 1) + strings.Repeat("more\n", 5000)
	}
	if got, err := Merge(fileAt("a.log"), []byte(before.String()), []byte(after), []byte(grown(after))); err != nil || string(got) != grown(before.String()) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}
