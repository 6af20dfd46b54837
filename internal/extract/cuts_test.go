package extract

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// gapsOf reads text as a file that is too large to parse.
func gapsOf(t *testing.T, x *Extractor, name, text string) []error {
	t.Helper()
	file := places.Identify("/srv/"+name, "")
	file.Format = FormatOf(file, []byte(text))
	result, err := x.StreamUnparsed(t.Context(), file, strings.NewReader(text), 0)
	if err != nil || len(result.Values) > 0 {
		t.Fatalf("%s: %d values in the text, and %v", name, len(result.Values), err)
	}
	return result.Cuts().Gaps()
}

// checkWithAndWithout wants a gap only if "§" in template is a password.
func checkWithAndWithout(t *testing.T, x *Extractor, what, name, template string) {
	t.Helper()
	if gaps := gapsOf(t, x, name, strings.ReplaceAll(template, "§", "hunter")); !slices.Equal(gaps, needsParser.Gaps()) {
		t.Errorf("%s: the gaps %q", what, gaps)
	}
	if gaps := gapsOf(t, x, name, strings.ReplaceAll(template, "§", "")); len(gaps) > 0 {
		t.Errorf("%s, without the password: the gaps %q", what, gaps)
	}
}

// filling repeats line to about size bytes.
func filling(line string, size int) string { return strings.Repeat(line, size/len(line)) }

func TestACutInAScriptHidesNoCommand(t *testing.T) {
	x := newExtractor(t)
	start, prose := filling("true "+strings.Repeat("a", 200)+"\n", limits.PieceSize-2000), filling("and so on\n", 4000)
	for what, atTheCut := range map[string]string{
		"a quotation":      "A='" + prose + "'\n",
		"a heredoc":        "cat <<E | sort; true\nit's\n" + prose + "E\n",
		"a quoted heredoc": "cat <<'E'\nit's\n" + prose + "E\n",
		"a block":          "f() {\nif a; then\n" + prose + "fi\n}\n",
		"comments":         filling("# it's so\n", 4000),
	} {
		for _, command := range []string{"args=(\n--password\n'§'\n)\n", "echo '§' |\n docker login --password-stdin\n", "run --password \\\n '§'\n"} {
			script := start + atTheCut + command + "B='" + prose + "'\n"
			checkWithAndWithout(t, x, what+", "+command, "a.sh", script)
			checkWithAndWithout(t, x, what+" with CRLF, "+command, "a.sh", strings.ReplaceAll(script, "\n", "\r\n"))
		}
	}
}

func TestWhatFollowsAPayloadOrAFaultIsParsed(t *testing.T) {
	x := newExtractor(t)
	const size, command = 3 * limits.PieceSize, "\nrun --password \\\n'§'\n"
	for what, before := range map[string]string{
		"a binary payload":       "exit\n" + string(mint.Bytes(size)) + "\x00",
		"zeros":                  "exit\n" + strings.Repeat("\x00", size) + "\n)",
		"a line of base64":       "echo '" + strings.Repeat("QUJD", size/4) + "' | base64 -d",
		"a heredoc of base64":    "base64 -d <<E\n" + filling(strings.Repeat("QUJD", 19)+"\n", size) + "E",
		"an indented heredoc":    "base64 -d <<-E\n" + filling("\t"+strings.Repeat("QUJD", 19)+"\n", size) + "\tE",
		"a fault and quotations": "fi\n" + filling("it's "+strings.Repeat("a", 200)+"\n", size),
	} {
		checkWithAndWithout(t, x, what, "a.sh", filling("true\n", 2*HeadSize)+before+command)
	}
}

func TestAWeakPasswordDeepInAPayloadIsAGap(t *testing.T) {
	x := newExtractor(t)
	for _, before := range []int{limits.PieceSize / 2, limits.PieceSize * 2} {
		for password, want := range map[string][]error{"hunter": needsParser.Gaps(), "": nil} {
			settings := filling("A=b\n", before) + "DB_PASSWORD=" + password + "\n" + filling("A=b\n", limits.PieceSize*2)
			if gaps := gapsOf(t, x, "a.sh", "echo "+base64.StdEncoding.EncodeToString([]byte(settings))+" | base64 -d"); !slices.Equal(gaps, want) {
				t.Errorf("%q after %d bytes: the gaps %q", password, before, gaps)
			}
		}
	}
}

func TestACommandThatNoPieceHoldsIsAGap(t *testing.T) {
	x := newExtractor(t)
	words := filling(strings.Repeat("a", 200)+" ", limits.TreeSize+1000)
	for name, text := range map[string]string{"block.sh": "{\n" + strings.ReplaceAll(words, " ", "\n:;") + ":\n}\n", "line.sh": "run " + words, ".bash_history": "run " + words} {
		if gaps := gapsOf(t, x, name, text); !slices.Equal(gaps, tooLarge.Gaps()) {
			t.Errorf("%s: the gaps %q", name, gaps)
		}
	}
}

func TestASettingInALogOrAtACutIsParsed(t *testing.T) {
	x := newExtractor(t)
	checkWithAndWithout(t, x, "a log", "out", "port=1\n"+filling("listening on a port\n", limits.PieceSize*3/2)+"db.password=§\n")
	settings := filling("a = "+strings.Repeat("b", 59)+"\n", limits.PieceSize-100)
	checkWithAndWithout(t, x, "a list of variables", "out", settings+"environment=A=1,\n"+filling("  B=2,\n", 200)+"  C=3,DB_PASSWORD='§',D=4\n")
}

func TestHalvesInTwoPiecesAreAGap(t *testing.T) {
	x := newExtractor(t)
	long := strings.Repeat("a", 200)
	fields, words := filling(`"a": "`+long+`",`, 2*limits.PieceSize), filling(`"`+long+`",`, 2*limits.PieceSize)
	for what, c := range map[string]struct{ name, text string }{
		"a name first":  {"a.json", `[{"name": "DB_PASSWORD",` + fields + `"value": "§"}]`},
		"a value first": {"a.json", `{"env": [{"a": 1}, {"value": "§",` + fields + `"Key": "DB_PASSWORD"}]}`},
		"YAML":          {"a.yaml", "env:\n- name: DB_PASSWORD\n" + filling("  a: "+long+"\n", 2*limits.PieceSize) + "  value: '§'\n"},
	} {
		checkWithAndWithout(t, x, what, c.name, c.text)
	}
	for program, want := range map[string][]error{"mysql": needsParser.Gaps(), "cat": nil} {
		if gaps := gapsOf(t, x, "a.json", `{"args": ["`+program+`",`+words+`"-phunter"]}`); !slices.Equal(gaps, want) {
			t.Errorf("the arguments of %s: the gaps %q", program, gaps)
		}
	}
	if gaps := gapsOf(t, x, "a.json", `{"words": ["bash", "curl",`+filling(`"password",`, 2*limits.PieceSize)+`"a"]}`); len(gaps) > 0 {
		t.Errorf("a list with no option: the gaps %q", gaps)
	}
	whole := filling(`{"name": "password", "type": "`+long+`"}, {"name": "a", "value": "b"},`, 3*limits.PieceSize)
	if gaps := gapsOf(t, x, "a.json", "["+whole+"{}]"); len(gaps) > 0 {
		t.Errorf("objects that no cut divides: the gaps %q", gaps)
	}
}
