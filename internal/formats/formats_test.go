package formats

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"howett.net/plist"
)

// describe writes an entry as "line field=value" or "line field:[words]", and then its flags.
func describe(e Entry) string {
	text := fmt.Sprintf("%d %s=%s", e.Line, Field(e.Path), e.Value)
	if e.Words != nil {
		var words []string
		for _, word := range e.Words {
			words = append(words, word.Value)
		}
		text = fmt.Sprintf("%d %s:[%s]", e.Line, Field(e.Path), strings.Join(words, "|"))
	}
	if n := len(e.Path); e.Name != "" && (n == 0 || e.Path[n-1] != e.Name) {
		text += " as " + e.Name
	}
	if e.Expands {
		text += " (expands)"
	}
	if e.Secret {
		text += " (secret)"
	}
	if e.Stored {
		text += " (stored)"
	}
	return text
}

func entriesOf(format Format, text string) (all []string, err error) {
	err = Parse(format, []byte(text), func(e Entry) { all = append(all, describe(e)) })
	return all, err
}

var samples = []struct {
	format Format
	text   string
	want   []string
}{
	{Dotenv, "# c\nA=1\n\nexport B = \"x\\ty\" # c\nC='a#b $X'\nD=a#b # c\nE=\"l1\nl2\"\nF=${G}\nH= # c\nexport I=1 J=2\nK='a'\\''b'\nL: v",
		[]string{"2 A=1", "4 B=x\ty", "5 C=a#b $X", "6 D=a#b", "7 E=l1\nl2", "9 F=${G} (expands)", "11 I=1", "11 J=2", "12 K=a'b", "13 L=v"}},
	{Shell, "if x; then\n  export A='1'\"2\"\\ 3\nfi\nB=$(get k) run --t \\\n v\ndeclare -x C=$'a\\tb' D=\"$E\"\n",
		[]string{"1 :[x]", "2 A=12 3", "4 :[run|--t|v]", "4 B=$(...) (expands)", "4 :[get|k]", "6 C=a\tb", "6 D=$E (expands)"}},
	{Shell, "foo ) bar\nA=1\n", []string{"1 :[foo|)|bar]", "2 A=1"}},
	{Shell, "echo a | b; fi; done\n(a) c>d;;\nfunction f { e|g\n", []string{"1 :[echo]", "1 :[b|<||a]", "2 :[c]", "3 :[e]", "3 :[g]"}},
	{INI, "RUN echo \"a\\n\\\nA=1\" >f\n", []string{"1 :[RUN|echo|\"a\n]", "2 A=1"}},
	{Shell, "foo x) bar\nA=1\n", []string{"1 :[foo|x)|bar]", "2 A=1"}},
	{Fish, "SETUVAR --export A:x\\x2dy\nset -gx B 'c d'\n", []string{"1 A=x-y", "2 :[set|-gx|B|c d]"}},
	{History, ": 1700000000:0;A=1 ls\n- cmd: echo a\\\\\\\\b\n", []string{"1 :[ls]", "1 A=1", `2 :[echo|a\b]`}},
	{Crontab, "A = \"x y\"\n# 0 0 * * * no\n*/5 * * * * run 5\\%\n@daily B=2 go\n", []string{"1 A=x y", "3 :[run|5%]", "4 :[go]", "4 B=2"}},
	{CronDir, "0 9 * * * agent . /env\n", []string{"1 =agent as User", "1 :[.|/env]"}},
	{JSON, "{ // c\n a: {'b': \"x\\u00e9\\ud83d\\ude00\\/\", /* c */ n: 12,},\n \"l\": [\"p\",\n\"q\"], e: [{name: 'N', value: 'v'}]}",
		[]string{"2 a.b=xé😀/", "2 a.n=12", "3 l:[p|q]", "4 e[0].name=N", "4 e[0].value=v as N"}},
	{YAML, "a: &x one\nb: *x\nc: |\n  text\nd: !secret name\n---\nkind: Secret\ndata:\n  k: dg==\n",
		[]string{"1 a=one", "1 b=one", "4 c=text\n", "5 d=name (expands)", "7 kind=Secret", "9 data.k=v (stored)"}},
	{TOML, "a.b = 'x'\n[s.t]\nenv = { K = \"v\" }\nargs = [\n\"p\"]\n[[u]]\nname = \"N\"\nvalue = \"w\"\n",
		[]string{"1 a.b=x", "3 s.t.env.K=v", "4 s.t.args:[p]", "7 u[0].name=N", "8 u[0].value=w as N"}},
	{INI, "; c\n//h:8/:_t=a\n[remote \"o\"]\n\turl = k#9;x ; c\nq: \"a b\"\ntwo words = v\nrequirepass p==\nset_header A \"B c\";\n[p]\nenvironment=A=\"1,2\",\n  B=3\n",
		[]string{"2 //h:8/:_t=a as _t", "4 remote.o.url=k#9;x", "5 remote.o.q=a b", "6 remote.o.two words=v", "7 remote.o.requirepass=p==",
			"8 :[set_header|A|B c]", "10 p.environment.A=1,2", "11 p.environment.B=3"}},
	{HCL, "# a = \"no\"\nsink \"file\" {\n config = { path = \"/t\" }\n n = var.x\n}\nk = \"v\"", []string{"3 sink.config.path=/t", "6 k=v"}},
	{Unit, "[Service]\nEnvironment=\"A=1 2\" B=5%% \\\n C=3\nExecStart=/x --t 'a b'\nSetCredential=id:v\n",
		[]string{"2 Service.Environment.A=1 2", "2 Service.Environment.B=5%", "3 Service.Environment.C=3", "4 Service.ExecStart:[/x|--t|a b]", "5 Service.SetCredential.id=v (stored)"}},
	{Plist, "<?xml version=\"1.0\"?>\n<plist><dict><key>E</key>\n<dict><key>A</key>\n<string>a&amp;b</string></dict><key>P</key><array><string>x</string></array></dict></plist>",
		[]string{"4 E.A=a&b", "4 P:[x]"}},
	{Netrc, "# password no\nmachine h login password\n password\n \"a b\"\ndefault password #x\n", []string{"4 h.password=a b (secret)", "5 default.password=#x (secret)"}},
	{Loose, "```\n\tpassword: a#b\n{\"k\": \"v\", x: [, \"cut\": \"of", []string{"2 password=a#b", "3 k=v"}},
	{Pgpass, "#a:b:c:d:e\ndb:5432:app:bot:a\\:b#c\nshort:line\n", []string{"2 db.password=a:b#c (secret)"}},
}

func TestEachFormatGivesItsEntriesWithAnyLineEnd(t *testing.T) {
	for _, sample := range samples {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			got, err := entriesOf(sample.format, strings.ReplaceAll(sample.text, "\n", end))
			if err != nil || !slices.Equal(got, sample.want) {
				t.Errorf("%s with %q: error %v\n got %q\nwant %q", sample.format, end, err, got, sample.want)
			}
		}
	}
}

func TestBinaryPlist(t *testing.T) {
	data, err := plist.Marshal(map[string]any{"E": map[string]string{"A": "a\r\nb"}, "P": []string{"x", "y"}, "N": 1}, plist.BinaryFormat)
	if err != nil {
		t.Fatal(err)
	}
	got, err := entriesOf(Detect("job", data), string(data))
	if want := []string{"0 E.A=a\r\nb", "0 P:[x|y]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFileThatIsCutOffGivesItsStartAndAnErrorThatQuotesNothing(t *testing.T) {
	for format, text := range map[Format]string{JSON: `{"a": "one", "b": "private`, TOML: "a = 'one'\nb = private", YAML: "a: one\n---\nb: [private"} {
		got, err := entriesOf(format, text)
		if err == nil || strings.Contains(err.Error(), "private") || !slices.Equal(got, []string{"1 a=one"}) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestDeepNestingGivesNoMoreEntriesThanTheFileHasBytes(t *testing.T) {
	bomb := "a: &a [x, x]\n"
	for name := 'b'; name <= 'z'; name++ {
		bomb += fmt.Sprintf("%c: &%c [*%c, *%[3]c, *%[3]c]\n", name, name, name-1)
	}
	inputs := []string{bomb, "a = " + strings.Repeat("[", 400_000), "<plist>" + strings.Repeat("<array>", 70_000)}
	for _, opening := range []string{"[", "{a:", "$(", "(", "a {"} {
		inputs = append(inputs, strings.Repeat(opening, 150_000))
	}
	for format := range readers {
		for _, text := range inputs {
			if got, _ := entriesOf(format, text); len(got) > len(text) {
				t.Errorf("%s: %d entries from %d bytes", format, len(got), len(text))
			}
		}
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		name, head string
		want       Format
	}{
		{"/a/.env.production", "", Dotenv}, {"/a/PROD.ENV", "", Dotenv}, {"/a/.env.json", "{", JSON}, {"/etc/default/app", "", Dotenv},
		{"/data/runtime", "# c\r\nTOKEN=x", Dotenv}, {"/a/run", "#!/usr/bin/env bash", Shell}, {"/a/run", "#!/usr/bin/python\nA=1", ""},
		{"/etc/systemd/system/a.service.d/x.conf", "", Unit}, {"/etc/cron.d/job", "", CronDir}, {"/a/x.py", "A=1", ""},
		{"/a/x.conf", "{\n", JSON}, {"/a/x.conf", "port 1", INI}, {"/a/config", "[default]", INI}, {"/a/k", "apiVersion: v1", YAML},
		{"/a/x.json", "{\x00", ""}, {"/a/notes", "hello", ""}, {"/a/.envrc", "", Shell},
	} {
		if got := Detect(c.name, []byte(c.head)); got != c.want {
			t.Errorf("Detect(%q, %q) = %q, want %q", c.name, c.head, got, c.want)
		}
	}
}

func TestAStartUpFileIsToldFromAnInstaller(t *testing.T) {
	for name, want := range map[string]bool{
		"/a/.bashrc": true, "/a/.ZSHRC": true, "/etc/bash.bashrc": true, "/etc/rc.local": true, "/a/.aliases.zsh": true,
		"/etc/profile.d/app.sh": true, "/etc/profile.d/app": true,
		"/a/install.sh": false, "/etc/profile.d/old/app.sh": false, "/etc/profile.d/app.json": false, "/a/profile.py": false, "/a/.env": false,
	} {
		if got := IsShellStartUp(name); got != want {
			t.Errorf("IsShellStartUp(%q) = %t", name, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
		for format := range readers {
			_ = Parse(format, []byte(text), func(e Entry) {
				if e.Line < 0 || e.Line > lines+1 && format != YAML { // YAML has further line breaks
					t.Errorf("%s: line %d of %d", format, e.Line, lines)
				}
			})
		}
	})
}
