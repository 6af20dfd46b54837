package editor

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/property"
)

// lineFormats has, for each file, pieces as they are and as they are to become. "§" is the value, and "№" a new number.
var lineFormats = map[string][][2]string{
	".env": {
		{"A№=1\n"}, {"# c\n"}, {"\n"}, {"B№=\"l1\nl2\"\n"}, {"T№=§\n", ""}, {" export T№ = '§'\n", ""}, {"T№=\"§\" # c\n", "# c\n"},
		{"export A№=1 T№=§\n", "export A№=1\n"},
	},
	"a.ini": {
		{"[s№]\n"}, {"a№ = 1\n"}, {"; c\n"}, {"\n"}, {"l№ =\n  one\n  two\n"}, {"t№=§\n", ""}, {"t№: \"§\" ; c\n", "; c\n"}, {"//h№/:_authToken=§\n", ""},
		{"environment=A=1,T=\"§\",\n  B=2\n", "environment=A=1,B=2\n"},
	},
	"a.service": {
		{"[Service]\n"}, {"# c\n"}, {"ExecStart=/x \\\n  y\n"}, {"Environment=A№=1\n"}, {"Environment=\"T№=§\"\n", ""}, {"SetCredential=t№:§\n", ""},
		{"Environment=T№=§ \\\n  A№=5%% U№=§\n", "Environment=A№=5%%\n"},
	},
	"a.cron":      {{"A№=1\n"}, {"# c\n"}, {"* * * * * run\n"}, {"T№ = §\n", ""}, {"@daily T№=§ run \\%d\n", "@daily run \\%d\n"}},
	"config.fish": {{"set A№ 1\n"}, {"# c\n"}, {"if x\n  ls\nend\nset -gx T№ '§'\n", "if x\n  ls\nend\n"}, {"SETUVAR T№:§\n", ""}},
	".netrc":      {{"machine a№ login u\n"}, {"# c\n"}, {"machine t№ login u password §\n", ""}, {"machine t№\n\tpassword \"§\"\n\tlogin u\n", ""}},
	".pgpass":     {{"a№:1:d:u:*\n"}, {"# c\n"}, {"t№:1:d\\:e:u:§\n", ""}},
}

func TestLineFormatsKeepEveryOtherByteAndMergeBack(t *testing.T) {
	token := mint.GitHub()
	s := editorOf(token)
	for name, pieces := range lineFormats {
		property.Run(t, name, func(t *rapid.T) {
			end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
			text := rapid.SampledFrom([]string{"", utf8Mark}).Draw(t, "mark")
			want := text
			for i, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces") {
				if !strings.Contains(piece[0], "§") {
					piece[1] = piece[0]
				}
				written := strings.NewReplacer("§", token, "№", fmt.Sprint(i), "\n", end).Replace
				text, want = text+written(piece[0]), want+written(piece[1])
			}
			edit, err := s.Document(toolsFile(name), []byte(text))
			if err != nil || string(edit.Data) != want {
				t.Fatalf("%q\nbecame %q, %v", text, edit.Data, err)
			}
			later := "# later" + end
			if merged, err := Merge(toolsFile(name), []byte(text), edit.Data, []byte(want+later)); err != nil || string(merged) != text+later {
				t.Fatalf("%q\ncame back as %q, %v", text, merged, err)
			}
		})
	}
}

// drawScript returns statements of builtins, with the token in some of their assignments.
func drawScript(t *rapid.T, token string, depth int) string {
	var statements []string
	for range rapid.IntRange(1, 3).Draw(t, "statements") {
		var words []string
		for range rapid.IntRange(1, 3).Draw(t, "assignments") {
			words = append(words, rapid.SampledFrom([]string{"T=" + token, "U='" + token + "'", "A=${A}1", `B="$B b"`}).Draw(t, "assignment"))
		}
		assignments := strings.Join(words, rapid.SampledFrom([]string{" ", " \\\n  "}).Draw(t, "space"))
		forms := []string{"%s", "export %s", "declare -x %s", "%s echo run", "true && %s || echo no", "if %s; then echo yes; fi"}
		statement := fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), assignments)
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			forms = []string{"if true; then %s\nfi", "if false; then :; else\n%s\nfi", "f() {\n%s\n}; f", "for i in 1 2; do %s; done", "( %s )", "case a in a) %s;; esac"}
			statement = fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "construct"), drawScript(t, token, depth-1))
		}
		statements = append(statements, statement)
	}
	return strings.Join(statements, rapid.SampledFrom([]string{"\n", "; ", " # c\n"}).Draw(t, "separator"))
}

// outcome runs a script in the library's interpreter, with an empty environment.
func outcome(t *rapid.T, script string) map[string]string {
	var out strings.Builder
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%s\n%v", script, err)
	}
	runner, err := interp.New(interp.Env(expand.ListEnviron()), interp.StdIO(nil, &out, &out))
	if err != nil {
		t.Fatal(err)
	}
	status := runner.Run(context.Background(), file)
	return map[string]string{"status": fmt.Sprint(status), "output": out.String(), "A": runner.Vars["A"].String(), "B": runner.Vars["B"].String()}
}

func TestAScriptDoesTheSameWithoutItsKey(t *testing.T) {
	token := mint.GitHub()
	s := editorOf(token)
	property.Check(t, func(t *rapid.T) {
		script := drawScript(t, token, 2)
		edit, err := s.Document(fileAt(".bashrc"), []byte(script))
		got := string(edit.Data)
		if err != nil || strings.Contains(got, token) || strings.Count(got, "# c") != strings.Count(script, "# c") ||
			!maps.Equal(outcome(t, got), outcome(t, script)) {
			t.Fatalf("%s\nbecame\n%s\n%v", script, got, err)
		}
	})
}
