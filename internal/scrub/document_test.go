package scrub

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"howett.net/plist"

	"github.com/keysweep/keysweep/internal/fixture"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/mint"
	"github.com/keysweep/keysweep/internal/secret"
)

var documents = []struct{ name, template, want string }{
	// An entry goes if it is the credential.
	{".env", "\ufeffT=<GH>\r\nA=1\r\nplain=<OPAQUE>", "\ufeffA=1\r\n"},
	{".env", "H='Bearer <OPAQUE>'\nB=\"Basic <PASSWORD|login|base64>\"\nE_TOKEN=<OPAQUE|base64>\nU=postgres://u:<PASSWORD|percent>@db/x\nK=\"<PEM>\"\nA=1\n", "A=1\n"},
	{".docker/config.json", `{"auths": {"r.io": {"auth": "<PASSWORD|login|base64>"}}}`, `{"auths": {"r.io": {}}}`},
	{"key.json", `{"private_key": "<PEM|escape>\n", "a": 1}`, `{"a": 1}`},
	{"s.yaml", "kind: Secret\ndata:\n  a: dg==\n  t: <OPAQUE|base64>\nstringData:\n  k: |\n    <PEM|indent>\n", "kind: Secret\ndata:\n  a: dg==\nstringData:\n  {}\n"},
	{"compose.yml", "environment:\n  - A=1\n  - T=<GH>\nenv:\n  - name: T\n    value: <GH>\napi_keys: [a, <OPAQUE>]\n", "environment:\n  - A=1\nenv:\n  []\napi_keys: [a]\n"},
	{".zshrc", "fi\n a) export A_TOKEN=\"<OPAQUE>\";;\n b) B_TOKEN='<OPAQUE>'&\n c) C_TOKEN=<OPAQUE>&&run\n", "fi\n a) export A_TOKEN=\"█\";;\n b) B_TOKEN='█'&\n c) C_TOKEN=█&&run\n"},
	{".zshrc", "fi\nif redis-cli -a <OPAQUE>|cat; then # up\n a|b) mysql -p<OPAQUE>>out;;\nelif T_TOKEN=<OPAQUE>&run; then\nf() { redis-cli -a <OPAQUE><in &&\n",
		"fi\nif redis-cli -a █|cat; then # up\n a|b) mysql -p█>out;;\nelif T_TOKEN=█&run; then\nf() { redis-cli -a █<in &&\n"},
	{".zshrc", "fi\nif x; then mysql -p<OPAQUE>>a\n[yY]*) mysql -p<OPAQUE>>b;;\ncase $1 in a | b)mysql -p<OPAQUE>>c;;\nfi; for i in 1; do mysql -p<OPAQUE>>d\nmysql -p<OPAQUE>>e; done <f # it's\n",
		"fi\nif x; then mysql -p█>a\n[yY]*) mysql -p█>b;;\ncase $1 in a | b)mysql -p█>c;;\nfi; for i in 1; do mysql -p█>d\nmysql -p█>e; done <f # it's\n"},
	{".zshrc", "done | mysql -p<OPAQUE>>a\n( mysql -p<OPAQUE>>b\nmysql -p<OPAQUE>>c )\n", "done | mysql -p█>a\n( mysql -p█>b\nmysql -p█>c )\n"},
	{"config.fish", "export A_TOKEN=<OPAQUE> &&\n run\nif export B_TOKEN=<OPAQUE> # c\nend\n", "export A_TOKEN=█ &&\n run\nif export B_TOKEN=█ # c\nend\n"},
	{"run.sh", "echo \"A_TOKEN=<OPAQUE>\nB=2\" >.env\nprintf 'A_TOKEN=<OPAQUE>\\nB=2\\n' | tee .env\necho 'DB_PASSWORD=\"<OPAQUE>\"' >>.env\ncat <<< 'Password=<OPAQUE>;User=sa'\n",
		"echo \"A_TOKEN=█\nB=2\" >.env\nprintf 'A_TOKEN=█\\nB=2\\n' | tee .env\necho 'DB_PASSWORD=\"█\"' >>.env\ncat <<< 'Password=█;User=sa'\n"},
	{"run.sh", "gh auth login --with-token <<< <OPAQUE>\n", "gh auth login --with-token <<< █\n"},
	{".env", "A=1\nDB=postgres://a.internal:5432,app:<OPAQUE>@b.internal/db\n", "A=1\n"},
	{".bashrc", "export \"T=<GH>\"\nif x; then T=<GH>; fi\n", "if x; then :; fi\n"},
	{"config.fish", "set -gx A 1\nset -gx T <GH>\n", "set -gx A 1\n"},
	{".git/config", "[remote \"o\"]\n\turl = https://<GH>@github.com/a/b\n\tfetch = x\n", "[remote \"o\"]\n\tfetch = x\n"},
	{".netrc", "machine a login u password <OPAQUE>\nmachine b login u\n", "machine b login u\n"},
	// Elsewhere it is blanked.
	{".env", "T=<GH> # was <GH>\nC=\"run --token <GH>\"\nD=${K:-<GH>}\n", "# was █\nC=\"run --token █\"\nD=${K:-█}\n"},
	{".env", "API_KEY=<OPAQUE> PORT=8080\nDB_PASSWORD=<OPAQUE> psql \\\n  -h db\n", "API_KEY=█ PORT=8080\nDB_PASSWORD=█ psql \\\n  -h db\n"},
	{".mcp.json", `{"args": ["-e", "T=<GH>", "--token", "<GH>"], "<GH>": {"a": "b"}}`, `{"args": ["-e", "T=█", "--token", "█"], "█": {"a": "b"}}`},
	{"a.json", `{"auth": ["user", "<OPAQUE>"], "inner": "{\"t\": \"<AWS|escape>\"}"}`, `{"auth": ["user", "█"], "inner": "{\"t\": \"█\"}"}`},
	{"a.json", `{"t": "<GH>", "cut": "of`, `{"t": "█", "cut": "of`},
	{"a.yaml", "cmd: run <GH>\n? k\n: <GH>\n", "cmd: run █\n? k\n: █\n"},
	{"a.service", "[Service]\nExecStart=/x --token <GH>\n", "[Service]\nExecStart=/x --token █\n"},
	{".bash_history", "export T=<GH>\nls\n", "export T=█\nls\n"},
	{"main.py", "t = '<GH>'\n", "t = '█'\n"},
	{".env", "URL=https://u:<OPAQUE>@h/?token=<GH|decoy>\n", "URL=https://u:█@h/?token=ghp_…\n"},
	// Without the entry, the shell that reads this would stop at "fi".
	{".env", "if true; then\n  T=<GH>\nfi\n", "if true; then\n  T=█\nfi\n"},
}

func TestEntriesGoAndPartsAreBlanked(t *testing.T) {
	for _, c := range documents {
		text, keys := filled(c.template)
		s := scrubberOf(keys...)
		edit, err := s.Document(fileAt(c.name), []byte(text))
		if err != nil || !fits(edit.Data, c.want) || edit.Bare || (len(edit.Blanked) > 0) != strings.Contains(c.want, "█") {
			t.Errorf("%s %q:\ngot %q, %v, %v", c.name, c.template, edit.Data, edit, err)
			continue
		}
		if again, err := s.Document(fileAt(c.name), edit.Data); err != nil || !bytes.Equal(again.Data, edit.Data) || again.Removed != nil || again.Blanked != nil {
			t.Errorf("%s %q: a second run gives %v, %v", c.name, c.template, again, err)
		}
	}
}

func TestAGuessableValueIsTouchedOnlyWhereItIsASecret(t *testing.T) {
	for _, c := range []struct{ name, value, text, want string }{
		{"db.yaml", "postgres", "# postgres\nuser: postgres\npassword: postgres\n", "# postgres\nuser: postgres\n"},
		{"run.sh", "postgres", "psql postgres://postgres:postgres@postgres/postgres\n", "psql postgres://postgres:█@postgres/postgres\n"},
		{"run.sh", "postgres", "mysql -upostgres -ppostgres postgres\nsh -c 'ls; PGPASSWORD=postgres psql postgres'\n", "mysql -upostgres -p█ postgres\nsh -c 'ls; PGPASSWORD=█ psql postgres'\n"},
		{"a.json", "postgres", `{"c": "{\"user\": \"postgres\", \"password\": \"postgres\", \"db\": \"postgres\"}"}`, `{"c": "{\"user\": \"postgres\", \"password\": \"█\", \"db\": \"postgres\"}"}`},
		{".bash_history", "postgres", "ls postgres\n: 1700000000:0;PGPASSWORD=postgres psql postgres\n", "ls postgres\n: 1700000000:0;PGPASSWORD=█ psql postgres\n"},
		{"run.sh", "postgres", "ssh h 'PGPASSWORD=postgres psql postgres'\nprintf 'DB_PASSWORD=postgres\\nDB_USER=postgres'\n", "ssh h 'PGPASSWORD=█ psql postgres'\nprintf 'DB_PASSWORD=█\\nDB_USER=postgres'\n"},
		{"run.sh", "supersecretvalue", "echo -ne 'A_TOKEN=\\r\\nJWT_SECRET=supersecretvalue\\r\\nB=1'\n", "echo -ne 'A_TOKEN=\\r\\nJWT_SECRET=█\\r\\nB=1'\n"},
		{"run.sh", `k9z!q\nw4t`, `echo 'DB_PASSWORD="k9z!q\nw4t"' | tee .env`, `echo 'DB_PASSWORD="█"' | tee .env`},
		{"run.sh", "qwhd kzpe mvna", "ssh h env 'SMTP_PASSWORD=qwhd kzpe mvna'\n", "ssh h env 'SMTP_PASSWORD=█'\n"},
		{".env", "Ab>c&k9z!q", ";DB_PASSWORD=Ab>c&k9z!q\n", ";DB_PASSWORD=█\n"},
		{"run.sh", "a'b$1", `mysql --password='a'\''b$1' x` + "\n", "mysql --password='█' x\n"},
		{"run.sh", "k9z!", "mysql --password='k9z!' x\n", "mysql --password='xxx_' x\n"},
		{"a.plist", "a&b<9", "<plist><array><string>--password</string><string>a&amp;b&lt;9</string></array></plist>", "<plist><array><string>--password</string><string>█</string></array></plist>"},
		{"notes.txt", "postgres", "postgres\nis the password\n", "postgres\nis the password\n"},
	} {
		edit, err := scrubberOf(c.value).Document(fileAt(c.name), []byte(c.text))
		if err != nil || !fits(edit.Data, c.want) {
			t.Errorf("%q: got %q, %v", c.text, edit.Data, err)
		}
	}
}

func TestAValueThatOnlyItsDeclaredNameTellsNeedsSought(t *testing.T) {
	s := scrubberOf("blue-42")
	s.Sought = func(name string, _ secret.Value) bool { return name == "DOOR" }
	edit, err := s.Document(fileAt(".env"), []byte("DOOR=blue-42\nTHEME=blue-42\n"))
	if err != nil || string(edit.Data) != "THEME=blue-42\n" {
		t.Errorf("got %q, %v", edit.Data, err)
	}
}

func TestAFileWithinASecretKeepsItsOtherLines(t *testing.T) {
	inner, keys := filled("A=1\nT=<GH>\nB=2\n")
	edit, err := scrubberOf(keys...).Document(fileAt("s.yaml"), []byte("kind: Secret\ndata:\n  env: "+base64.StdEncoding.EncodeToString([]byte(inner))+"\n"))
	decoded, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(edit.Data), "kind: Secret\ndata:\n  env: "))
	if err != nil || !fits(decoded, "A=1\nT=█\nB=2\n") {
		t.Errorf("got %q, %v", decoded, err)
	}
}

func TestAnEditSaysWhereAndShowsNoValue(t *testing.T) {
	token, kept := mint.GitHub(), mint.GitHub()
	text := fmt.Sprintf("env:\n  T: %s\n  K: %s\nargs: [a, %[1]s]\n%[2]s:\n  t: %[1]s\n# %[1]s\n", token, kept)
	s := scrubberOf(token)
	edit, err := s.Document(fileAt("a.yaml"), []byte(text))
	if err != nil || edit.Others != 1 || !slices.Equal(edit.Removed, []Place{{2, "env.T"}, {6, ""}}) || !slices.Equal(edit.Blanked, []Place{{4, "args[1]"}, {7, ""}}) {
		t.Errorf("got %v with %d others, %v", edit, edit.Others, err)
	}
	patch := Patch{Old: []byte(token)}
	encoded, _ := json.Marshal(patch)
	if shown := fmt.Sprintf("%s %+v %#v %s %s %+v", edit, edit, patch, []Patch{patch}, encoded, s); fixture.Leaked(shown, token) || fixture.Leaked(shown, kept) || len(encoded) > 40 {
		t.Errorf("shown: %s", shown)
	}
}

func TestBareFiles(t *testing.T) {
	for _, c := range []struct {
		name, template string
		bare           bool
	}{
		{".vault-token", "<OPAQUE>", true}, {"key.pem", "<PEM>\n\n<PEM>\n", true}, {"t.b64", "<GH|base64>\n", true},
		{".git-credentials", "https://u:<GH>@a\nhttps://u:<OPAQUE>@b\n", true},
		{".git-credentials", "https://u:<GH>@a\nhttps://u:<GH|decoy>@b\n", false},
		{"key.pem", "<PEM>\n" + mint.PEM("CERTIFICATE"), false}, {".env", "T=<GH>\n", false}, {"notes", "use <GH>\n", false},
	} {
		text, keys := filled(c.template)
		edit, err := scrubberOf(keys...).Document(fileAt(c.name), []byte(text))
		if err != nil || edit.Bare != c.bare || fixture.Leaked(string(edit.Data), keys[0][:min(len(keys[0]), 90)]) || c.bare && (len(edit.Data) > 0 || len(edit.Removed) == 0) {
			t.Errorf("%q: bare is %v, %v", c.template, edit.Bare, err)
		}
	}
	if edit, err := scrubberOf("hunter22").Document(fileAt("run/secrets/db_password"), []byte("hunter22\n")); err != nil || !edit.Bare {
		t.Errorf("a short password: bare is %v, %v", edit.Bare, err)
	}
}

func wide(t *testing.T, order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestUTF16StaysUTF16(t *testing.T) {
	token := mint.GitHub()
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text := wide(t, order, "A=é😀\r\nT="+token+"\r\n")
		edit, err := scrubberOf(token).Document(fileAt(".env"), []byte(text))
		if err != nil || string(edit.Data) != wide(t, order, "A=é😀\r\n") {
			t.Errorf("got %q, %v", edit.Data, err)
		}
		if got, err := blanked(t, scrubberOf(token), "a.log", text); err != nil || string(got) != wide(t, order, "A=é😀\r\nT="+strings.Repeat("x", len(token))+"\r\n") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	token := mint.Opaque(32)
	binaryPlist, _ := plist.Marshal(map[string]string{"token": token}, plist.BinaryFormat)
	packed, keys := filled("export DIRENV_DIFF=<OPAQUE|zlib|base64url>\n")
	for name, text := range map[string]string{
		"a.plist": string(binaryPlist), "a.db": "SQLite format 3\x00" + token, "a.log.gz": "\x1f\x8b\x08" + token, "a.zip": "PK\x03\x04" + token,
		"000003.log": "\xa7\n\xc2\x9f\x40\x00\x01\x01\x00\x00" + token, "a.bin": strings.Repeat(" ", 40) + string(mint.Bytes(2000)) + token,
		"a.tar":       "name" + strings.Repeat("\x00", 253) + "ustar\x00" + token,
		"odd.env":     wide(t, unicode.LittleEndian, "T="+token) + "\n",
		"mixed.env":   wide(t, unicode.LittleEndian, "A=1\n") + "T=" + token,
		"longer.env":  "KEPT_TOKEN=" + token + mint.Opaque(20) + "\n",
		"sops.yaml":   "t_unencrypted: " + token + "\nsops:\n  mac: ENC[AES256_GCM,data:x]\n",
		"alias.yaml":  "password: &p postgres\nuser: *p\n",
		"number.json": `{"args": ["--password", 73915502]}`,
		"packed.sh":   packed,
	} {
		s := scrubberOf(token, keys[0], "postgres", "73915502")
		edit, err := s.Document(fileAt(name), []byte(text))
		_, errOfBlanks := blanked(t, s, name, text)
		if !errors.Is(err, errNoSafeEdit) || !errors.Is(errOfBlanks, errNoSafeEdit) || edit.Data != nil || fixture.Leaked(err.Error(), token) {
			t.Errorf("%s: got %q, %v, %v", name, edit.Data, err, errOfBlanks)
		}
	}
}

func TestNoCapOfTheSweepLeavesAValue(t *testing.T) {
	token := mint.GitHub()
	var others strings.Builder
	for i := range limits.Values + 10 {
		fmt.Fprintf(&others, "K%d=%s\n", i, mint.GitHub())
	}
	edit, err := scrubberOf(token, "postgres").Document(fileAt(".env"), []byte(others.String()+strings.Repeat("T="+token+"\nDB_PASSWORD=postgres\n", 100)))
	if err != nil || string(edit.Data) != others.String() || len(edit.Removed) != 200 || edit.Others != limits.Values+10 {
		t.Errorf("%d removed, %d others, %v", len(edit.Removed), edit.Others, err)
	}
}
