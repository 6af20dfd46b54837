package yamledit

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
)

var top = Path{0}

func set(path Path, field, value string) func(*File) error {
	return func(f *File) error { return f.Set(path, field, value) }
}

func add(items ...string) func(*File) error {
	return func(f *File) error { return f.Append(top, "l", items...) }
}

func del(path Path, field string) func(*File) error {
	return func(f *File) error { return f.Delete(path, field) }
}

// savedAs are ways in which people save the same file.
var savedAs = map[string]func(string) string{
	"clean":            func(text string) string { return text },
	"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM":              func(text string) string { return byteOrderMark + text },
	"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"all at once": func(text string) string {
		return byteOrderMark + strings.ReplaceAll("# é\n"+strings.TrimSuffix(text, "\n"), "\n", "\r\n")
	},
}

func TestAChangeLeavesEveryOtherByte(t *testing.T) {
	item := top.To("l", 0)
	for name, c := range map[string]struct {
		before string
		change func(*File) error
		after  string
	}{
		"a value":                {"a:   'x'  # why\nb: é\n", set(top, "a", "new"), "a:   new  # why\nb: é\n"},
		"another letter case":    {"UndoTo: x\n", set(top, "undo_to", "z"), "UndoTo: z\n"},
		"an empty value":         {"a: # why\nb: 1\n", set(top, "a", "z"), "a: z # why\nb: 1\n"},
		"an empty last value":    {"b: 1\na:\n", set(top, "a", "z"), "b: 1\na: z\n"},
		"a folded value":         {"a: >\n  one\n  two\nb: 1\n", set(top, "a", "z"), "a: z\nb: 1\n"},
		"a block list as value":  {"a:\n- x\n- y\nb: 1\n", set(top, "a", "[x]"), "a: [x]\nb: 1\n"},
		"an alias as value":      {"a: &r x\nb: *r\n", set(top, "b", "z"), "a: &r x\nb: z\n"},
		"a merged value":         {"a: &r {k: x}\nl:\n- <<: *r\n  n: 1\n", set(item, "k", "z"), "a: &r {k: x}\nl:\n- <<: *r\n  n: 1\n  k: z\n"},
		"a field before lists":   {"v: 1 # one\nl:\n  - x\n", set(top, "a", "z"), "v: 1 # one\na: z\nl:\n  - x\n"},
		"a field in braces":      {"l: [{é: é, b: \"}\"}] # c\n", set(item, "c", "z"), "l: [{é: é, b: \"}\", c: z}] # c\n"},
		"a field of JSON":        {"{\n \"a\": 1\n}\n", add("x"), "{\n \"a\": 1, l: [x]\n}\n"},
		"an item":                {"l:\n    - a: 1 # c\n      b: 2 # d\n# end\n", add("{a: 2}"), "l:\n    - a: 1 # c\n      b: 2 # d\n    - {a: 2}\n# end\n"},
		"an item of lines":       {"l:\n- x\nb: 1\n", add("a: 1\nb: 2"), "l:\n- x\n- a: 1\n  b: 2\nb: 1\n"},
		"an item after an empty": {"l:\n- a:\n", add("x"), "l:\n- a:\n- x\n"},
		"an item after a text":   {"l:\n- a: |\n    one\n", add("x"), "l:\n- a: |\n    one\n- x\n"},
		"items in brackets":      {"l: [x,\n  y, ] # c\n", add("a: 1\nb: 2", "z"), "l: [x,\n  y, {a: 1, b: 2}, z, ] # c\n"},
		"empty brackets":         {"l: []\n", add("x"), "l: [x]\n"},
		"an empty list":          {"l: # c\n  # - y\nb: 1\n", add("x"), "l: # c\n  - x\n  # - y\nb: 1\n"},
		"a new list":             {"a: 1\nb: 2\n", add("x", "z"), "a: 1\nb: 2\nl:\n  - x\n  - z\n"},
		"a list of one":          {"l: 0123 # c\n", add("x"), "l: [\"0123\", x] # c\n"},
		"a line":                 {"a: 1\nb: 2\nc: 3\n", del(top, "b"), "a: 1\nc: 3\n"},
		"the last line":          {"a: 1\nb:\n  - 2\n", del(top, "b"), "a: 1\n"},
		"a line with a comment":  {"a: 1\nb: 2  # c\n", del(top, "b"), "a: 1\n# c\n"},
		"the field of the dash":  {"l:\n- a: 1\n  b: 2\n", del(item, "a"), "l:\n- b: 2\n"},
		"fields in braces":       {"l: [{a: 1, b: 2, c: 3}]\n", del(item, "b"), "l: [{a: 1, c: 3}]\n"},
		"comments":               {"a: '# x' # 1\n  # 2\nb: c#d\n# 4\n", func(f *File) error { return f.Reword(lastLines(f, "", "", "# new")) }, "a: '# x'\nb: c#d\n# new\n"},
	} {
		for way, save := range savedAs {
			f, err := Parse(save(c.before))
			if err == nil {
				err = c.change(f)
			}
			if err != nil || f.String() != save(c.after) {
				t.Errorf("%s, %s: %q became %q (%v), want %q", name, way, save(c.before), f, err, save(c.after))
			}
		}
	}
}

// lastLines gives the texts to the file's last comments.
func lastLines(f *File, texts ...string) map[int]string {
	byLine, comments := map[int]string{}, f.Comments()
	for i, comment := range comments[len(comments)-len(texts):] {
		byLine[comment.Line] = texts[i]
	}
	return byLine
}

func TestAChangeThatWouldDoMoreIsRefusedWithItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		change func(*File) error
		cause  string
	}{
		"under an anchor":   {"a: &r {k: x}\nb: *r\n", set(top.To("a"), "k", "z"), "line 1: an anchor or alias"},
		"under an alias":    {"a: &r [{k: x}]\nb: *r\n", set(top.To("b", 0), "k", "z"), "line 2: an anchor or alias"},
		"an anchored value": {"a: &r x\nb: *r\n", set(top, "a", "z"), "line 1: an anchor or alias"},
		"an aliased list":   {"a: &r [x]\nl: *r\n", add("z"), "line 2: an anchor or alias"},
		"a merged list":     {"a: &r {l: [x]}\n<<: *r\n", add("z"), "line 2: an anchor or alias"},
		"a merged field":    {"a: &r {k: x}\n<<: *r\n", del(top, "k"), "line 2: an anchor or alias"},
		"an inner comment":  {"a: 1\nl:\n- x # why\n- z\n", del(top, "l"), "line 3: the change would lose this comment"},
		"an explicit key":   {"? a\n: 1\n", set(top, "b", "z"), "cannot change this"},
		"UTF-16":            {"\xff\xfea\x00:\x00", nil, "save it as UTF-8"},
		"lone CRs":          {"a: 1\rb: 2\r", nil, "lone CR"},
	} {
		f, err := Parse(c.text)
		if err == nil {
			err = c.change(f)
		}
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: %q gave %v, want %q", name, c.text, err, c.cause)
		}
	}
}

func TestAnyTextIsWrittenAsThatText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "no", "1e3", "<<", "*a", "a #b", "x\nl: []", "\u2028- x", "\u0085", "}", `\`})).Draw(t, "text")
		f, _ := Parse(rapid.SampledFrom([]string{"l:\n- x\n", "{l: [x]}", "a: 1"}).Draw(t, "file"))
		var read struct{ L []any }
		err := f.Append(top, "l", Fields(Scalar(text)+": "+Scalar(text)))
		if err == nil {
			err = yaml.Unmarshal([]byte(f.String()), &read)
		}
		if err != nil || read.L[len(read.L)-1].(map[string]any)[text] != text {
			t.Fatalf("%q was written as %q: %v", text, f, err)
		}
	})
}

func FuzzChanges(f *testing.F) {
	for _, seed := range []string{"l:\n- a: 1\n  b:\n", "{a: 1, l: [{a}]}", "a: &x !!str |\n z\nl: *x\r\n", "\ufeffl: ~\n---\n# c\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, change := range []func(*File) error{set(top, "a", "z"), add("z"), del(top, "a"), set(top.To("l", 0), "b", "z"), del(top.To("l", 0), "a")} {
			if file, err := Parse(text); err == nil && change(file) == nil {
				if _, err := Parse(file.String()); err != nil {
					t.Fatalf("%q became %q: %v", text, file, err)
				}
			}
		}
	})
}
