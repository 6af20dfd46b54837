package editor

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"howett.net/plist"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

type editCase struct{ name, template, want string }

// stays marks a file in which each place is a step by hand.
const stays = "(as it was)"

func checkEdits(t *testing.T, newKeyEditor func(...string) *Editor, cases []editCase) {
	t.Helper()
	for _, c := range cases {
		text, keys := filled(c.template)
		s := newKeyEditor(keys...)
		edit, err := s.Document(fileAt(c.name), []byte(text))
		byHand := edit.count(Unsure, InAnother, MayBeChecked)
		if c.want == stays && (err != nil || string(edit.Data) != text || byHand == 0) ||
			c.want != stays && (err != nil || !fits(edit.Data, c.want) || edit.Bare || byHand > 0 || (edit.count(Replaced) > 0) != strings.Contains(c.want, "▒")) {
			t.Errorf("%s %q:\n got %q, %v, %v\nwant %q", c.name, c.template, edit.Data, edit, err, c.want)
			continue
		}
		if again, err := s.Document(fileAt(c.name), edit.Data); err != nil || !bytes.Equal(again.Data, edit.Data) || len(again.Places) != byHand {
			t.Errorf("%s %q: a second run gives %v, %v", c.name, c.template, again, err)
		}
	}
}

// documents are edited with keys that their entries do not list.
var documents = []editCase{
	// An entry goes if it is only the secret, in a file that hands it to a client.
	{".env", "\ufeffT=<GH>\r\nA=1\r\nplain=<OPAQUE>", "\ufeffA=1\r\n"},
	{".env", "H='Bearer <OPAQUE>'\nB=\"Basic <PASSWORD|login|base64>\"\nE_TOKEN=<OPAQUE|base64>\nK=\"<PEM>\"\nA=1\n", "A=1\n"},
	{".env", "# Set $DB_PASSWORD here.\nDB_PASSWORD=<OPAQUE>\nB=$DB_PASSWORD_FILE\n", "# Set $DB_PASSWORD here.\nB=$DB_PASSWORD_FILE\n"},
	{".docker/config.json", `{"auths": {"r.io": {"auth": "<PASSWORD|login|base64>"}}}`, `{"auths": {"r.io": {}}}`},
	{"application_default_credentials.json", `{"private_key": "<PEM|escape>\n", "a": 1}`, `{"a": 1}`},
	{".continue/config.yaml", "environment:\n  - A=1\n  - T=<GH>\nenv:\n  - name: T\n    value: <GH>\napi_keys: [a, <OPAQUE>]\n", "environment:\n  - A=1\nenv:\n  []\napi_keys: [a]\n"},
	{".bashrc", "export \"T=<GH>\"\n[ -n \"$PS1\" ] && export A_TOKEN=<OPAQUE>\n", "[ -n \"$PS1\" ] && :\n"},
	{".zshrc", "print ${(j:,:)path}\nexport A_TOKEN=<OPAQUE>\nls\n", "print ${(j:,:)path}\nls\n"},
	{".config/fish/config.fish", "set -gx A 1\nset -gx A_TOKEN <OPAQUE>\n", "set -gx A 1\n"},
	{".netrc", "machine a login u password <OPAQUE>\nmachine b login u\n", "machine b login u\n"},
	{"supervisord.conf", "[program:a]\nenvironment=A=1,A_TOKEN=<OPAQUE>\n", "[program:a]\nenvironment=A=1\n"},

	// An address stays.
	{".env", "U=postgres://u:<PASSWORD|percent>@db/x\nR=redis://:<OPAQUE>@cache:6379/0\n", "U=postgres://u@db/x\nR=redis://cache:6379/0\n"},
	{".env", "DB=postgres://a.internal:5432,app:<OPAQUE>@b.internal/db\n", "DB=postgres://a.internal:5432,app:▒@b.internal/db\n"},
	{".env", "URL=https://u:<OPAQUE>@h/?token=<GH|decoy>\n", "URL=https://u@h/?token=ghp_…\n"},
	{"run.sh", "DEST=rsync://bot:<OPAQUE>@host/backup\nrsync --delete data/ $DEST/\n", "DEST=rsync://bot@host/backup\nrsync --delete data/ $DEST/\n"},
	{"run.sh", "git clone \"https://$USER:<OPAQUE>@$HOST/a\" https://<GH>:x-oauth-basic@h/b\n", "git clone \"https://$USER@$HOST/a\" https://h/b\n"},
	{".git/config", "[remote \"o\"]\n\turl = https://<GH>@github.com/a/b\n\tfetch = x\n", "[remote \"o\"]\n\turl = https://github.com/a/b\n\tfetch = x\n"},
	{".git-credentials", "https://u:<GH>@a\nhttps://u:<OPAQUE>@b\n", "https://u@a\nhttps://u@b\n"},
	{"pip.conf", "[global]\nindex-url = https://me:<OPAQUE>@pypi.internal/simple\n", "[global]\nindex-url = https://me@pypi.internal/simple\n"},
	{"requirements.txt", "--index-url https://me:<OPAQUE>@pypi.internal/simple\nrich\n", "--index-url https://me@pypi.internal/simple\nrich\n"},
	{"a.json", `["https:\/\/h\/?token=<OPAQUE>&v=1", "https://h/?v=1&key=<OPAQUE>#top", "https://h/?token=<GH>&key=<OPAQUE>"]`, `["https:\/\/h\/?token=&v=1", "https://h/?v=1&key=#top", "https://h/?token=&key="]`},
	{"a.yaml", "a: Server=db;User Id=u;Password=<OPAQUE>;\nb: host=db password=<OPAQUE> dbname=x\nc: app:<OPAQUE>@tcp(db:3306)/app\n", "a: Server=db;User Id=u;Password=;\nb: host=db password=▒ dbname=x\nc: app@tcp(db:3306)/app\n"},
	{"main.py", "connect('PWD=<OPAQUE>;DSN=db')\nget(\"https://u:<OPAQUE>@h\")\n", "connect('PWD=;DSN=db')\nget(\"https://u@h\")\n"},
	{"a.json", `{"url": "https://mcp.internal/s/<OPAQUE>/sse"}`, `{"url": "https://mcp.internal/s/▒/sse"}`},
	{".env.bak", "U=postgres://u:<OPAQUE>@db/x\n", "U=postgres://u@db/x\n"},

	// A key with a vendor's shape, and any key in a backup, gives way to filler.
	{".env.bak", "A=1\nDB_PASSWORD=<OPAQUE>\n", "A=1\nDB_PASSWORD=▒\n"},
	{".env", "T=<GH> # was <GH>\nC=\"run --token <GH>\"\nD=${K:-<GH>}\n", "# was ▒\nC=\"run --token ▒\"\nD=${K:-▒}\n"},
	{".env", "T=<GH>\nH=\"Bearer ${T}\"\n", "T=▒\nH=\"Bearer ${T}\"\n"},
	{".env", "if true; then\n  T=<GH>\nfi\nit's not shell\n", "if true; then\n  T=▒\nfi\nit's not shell\n"},
	{".bashrc", "if x; then T=<GH>; fi\n", "if x; then T=▒; fi\n"},
	{"compose.yml", "environment:\n  - T=<GH>\nenv:\n  T: <GH>\n", "environment:\n  - T=▒\nenv:\n  T: ▒\n"},
	{".mcp.json", `{"args": ["-e", "T=<GH>", "--token", "<GH>"], "<GH>": {"a": "b"}}`, `{"args": ["-e", "T=▒", "--token", "▒"], "▒": {"a": "b"}}`},
	{"a.json", `{"t": "<GH>", "cut": "of`, `{"t": "▒", "cut": "of`},
	{"a.yaml", "cmd: run <GH>\n? k\n: <GH>\nl: &l <GH>\nm: *l\n", "cmd: run ▒\n? k\n: ▒\nl: &l ▒\nm: *l\n"},
	{"a.service", "[Service]\nExecStart=/x 5%% --token <GH>\n", "[Service]\nExecStart=/x 5%% --token ▒\n"},
	{"main.py", "t = '<GH>'\n", "t = '▒'\n"},
	{"broken.sh", "fi\n a) T=<GH>>out;;\n", "fi\n a) T=▒>out;;\n"},
	{"token", "<GH>\n", "▒\n"},

	// A record is overwritten.
	{".bash_history", "export T=<GH>\npsql postgres://u:<OPAQUE>@h\n", "export T=█\npsql postgres://u:█@h\n"},
	{"notes.md", "The password is <OPAQUE>.\n", "The password is █.\n"},

	// A server may check any other.
	{"redis.conf", "port 6379\nrequirepass <OPAQUE>\n", stays},
	{"compose.yml", "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: <OPAQUE>\n", stays},
	{"site.conf", "if ($http_x_token != \"<OPAQUE>\") {\n  return 403;\n}\n", stays},
	{"site.conf", "if ($request_uri != \"/hook?token=<OPAQUE>\") {\n  return 403;\n}\n", stays},
	{"supervisord.conf", "[inet_http_server]\npassword=<OPAQUE>\n", stays},
	{"Procfile", "web: HOST=localhost PASSWORD=<OPAQUE> PORT=80 node server.js\n", stays},
	{"package.json", `{"scripts": {"start": "HOST=h;TOKEN=<OPAQUE>;node server.js"}}`, stays},
	{"a.conf", "listen host=0.0.0.0 password=<OPAQUE> port=1\n", stays},
	{"acl.txt", "user default on > <OPAQUE> ~* +@all\n", stays},
	{"userlist.txt", "\"app\" \"<OPAQUE>\"\n", stays},
	{"secrets/db_password", "<OPAQUE>\n", stays},
	{"run.sh", "REDIS_PASSWORD=<OPAQUE>\nexec redis-server\n", stays},
	{"run.sh", "proxy -L socks5://u:<OPAQUE>@:1080 -L http://u:<OPAQUE>@0.0.0.0:80\n", stays},
	{".bashrc", "export PW=<OPAQUE>\nredis-server --requirepass \"$PW\"\n", stays},
	{".bashrc", "f() {\n  export A_TOKEN=<OPAQUE>\n}\n", stays},
	{".config/fish/config.fish", "if true\n  set -gx A_TOKEN <OPAQUE>\nend\n", stays},
	{"a.service", "[Service]\nEnvironment=PW=<OPAQUE>\nExecStart=redis-server --requirepass ${PW}\n", stays},
	{".env", "if true; then\n  A_TOKEN=<OPAQUE>\nfi\nit's not shell\n", stays},
}

func TestEachPlaceIsChangedInItsOwnWay(t *testing.T) { checkEdits(t, unlisted, documents) }

var listedDocuments = []editCase{
	{"redis.conf", "requirepass <OPAQUE>\n", "requirepass ▒\n"},
	{"site.conf", "if ($http_x_token != \"<OPAQUE>\") {\n", "if ($http_x_token != \"▒\") {\n"},
	{"run.sh", "echo \"A_TOKEN=<OPAQUE>\nB=2\" >.env\nprintf 'A_TOKEN=<OPAQUE>\\nB=2\\n' | tee .env\necho 'DB_PASSWORD=\"<OPAQUE>\"' >>.env\ncat <<< 'Password=<OPAQUE>;User=sa'\n",
		"echo \"A_TOKEN=▒\nB=2\" >.env\nprintf 'A_TOKEN=▒\\nB=2\\n' | tee .env\necho 'DB_PASSWORD=\"▒\"' >>.env\ncat <<< 'Password=▒;User=sa'\n"},
	{"run.sh", "gh auth login --with-token <<< <OPAQUE>\ncurl -u <OPAQUE>: h\ncat <<E\nA_TOKEN=<OPAQUE>\nE\n", "gh auth login --with-token <<< ▒\ncurl -u ▒: h\ncat <<E\nA_TOKEN=▒\nE\n"},
	{"run.sh", "function f { mysql -p<OPAQUE>>out\n}\ncase $1 in\n(a) redis-cli -a <OPAQUE>|cat;;\nesac\n", "function f { mysql -p▒>out\n}\ncase $1 in\n(a) redis-cli -a ▒|cat;;\nesac\n"},
	{"config.fish", "export A_TOKEN=<OPAQUE> &&\n run\nif export B_TOKEN=<OPAQUE> # c\nend\n", "export A_TOKEN=▒ &&\n run\nif export B_TOKEN=▒ # c\nend\n"},
	{".env", "API_KEY=<OPAQUE> PORT=8080\nDB_PASSWORD=<OPAQUE> psql \\\n  -h db\n", "API_KEY=▒ PORT=8080\nDB_PASSWORD=▒ psql \\\n  -h db\n"},
	{"a.json", `{"auth": ["user", "<OPAQUE>"], "inner": "{\"t\": \"<AWS|escape>\"}"}`, `{"auth": ["user", "▒"], "inner": "{\"t\": \"▒\"}"}`},
	{"Dockerfile", "RUN echo \"A=1\\n\\\nDB_PASSWORD=<OPAQUE>\" >.env\n", "RUN echo \"A=1\\n\\\nDB_PASSWORD=▒\" >.env\n"},
	{"Dockerfile", "ENV A=1 \\\n  A_TOKEN=<OPAQUE> \\\n  B=2\n", "ENV A=1 \\\n  A_TOKEN=▒ \\\n  B=2\n"},
	// Nothing says where a value ends in a script with a syntax error.
	{"run.sh", "fi\nfunction f { mysql -p<OPAQUE>>out\n", stays},
	{"run.sh", "fi\n(a) redis-cli -a <OPAQUE>|cat;;\n", stays},
	{".zshrc", "fi\nexport A_TOKEN=<OPAQUE>\n", stays},
	{"packed.sh", "export DIRENV_DIFF=<OPAQUE|zlib|base64url>\n", stays},
}

func TestAListedFileGetsFillerWhereTheValuesEndIsCertain(t *testing.T) {
	checkEdits(t, editorOf, listedDocuments)
}

func TestAValueThatMayHaveTakenInSyntaxIsLeftToAPerson(t *testing.T) {
	password := mint.Opaque(14)
	for _, c := range []struct{ name, text string }{
		{"run.sh", "watch \"PGPASSWORD=k9z4 psql -l\"\n"},
		{"run.sh", "ssh h \"cd x; DB_PASSWORD=$db_pass2x ./run\"\n"},
		{"run.sh", "alias db='cd x; DB_PASSWORD=§|tee'\n"},
		{".env", "DB=postgres://a.internal:5432,app:§@b.other/db\n"},
	} {
		text := []byte(strings.ReplaceAll(c.text, "§", password))
		// The keys are what a sweep takes them to be.
		var keys []Key
		for _, seen := range editorOf(password).inDocument(fileAt(c.name), text).others {
			keys = append(keys, Key{Value: seen.Value, Names: []string{seen.Name}, Listed: true})
		}
		if edit, err := New(ruleSet(), keys).Document(fileAt(c.name), text); err != nil || len(keys) == 0 || !bytes.Equal(edit.Data, text) || edit.count(Unsure) != len(keys) {
			t.Errorf("%q with %d keys: got %q, %v, %v; want it left", c.text, len(keys), edit.Data, edit, err)
		}
	}
}

func TestAGuessableValueIsTouchedOnlyUnderItsName(t *testing.T) {
	for _, c := range []struct{ name, value, text, want string }{
		{".env", "postgres", "# postgres\nDB_USER=postgres\nDB_PASSWORD=postgres\nQUEUE_PASSWORD=postgres\n", "# postgres\nDB_USER=postgres\nQUEUE_PASSWORD=postgres\n"},
		{".env", "blue-42", "DOOR=blue-42\nTHEME=blue-42\n", "THEME=blue-42\n"},
		{"db.yaml", "postgres", "user: postgres\npassword: postgres\n", "user: postgres\npassword: ▒\n"},
		{"run.sh", "postgres", "psql postgres://postgres:postgres@postgres/postgres\n", "psql postgres://postgres@postgres/postgres\n"},
		{"run.sh", "postgres", "mysql -upostgres -ppostgres postgres\nsh -c 'ls; PGPASSWORD=postgres psql postgres'\n", "mysql -upostgres -p▒ postgres\nsh -c 'ls; PGPASSWORD=▒ psql postgres'\n"},
		{"a.json", "postgres", `{"c": "{\"user\": \"postgres\", \"password\": \"postgres\", \"db\": \"postgres\"}"}`, `{"c": "{\"user\": \"postgres\", \"password\": \"▒\", \"db\": \"postgres\"}"}`},
		{".bash_history", "postgres", "ls postgres\n: 1700000000:0;PGPASSWORD=postgres psql postgres\nA_PASSWORD=postgres a\n", "ls postgres\n: 1700000000:0;PGPASSWORD=█ psql postgres\nA_PASSWORD=postgres a\n"},
		{".bash_history", "k9z!", "mysql --password='k9z!' x\n", "mysql --password='xxx_' x\n"},
		{"run.sh", "postgres", "ssh h \"PGPASSWORD=postgres psql ${DB}\"\nprintf 'DB_PASSWORD=postgres\\nDB_USER=postgres'\n", "ssh h \"PGPASSWORD=▒ psql ${DB}\"\nprintf 'DB_PASSWORD=▒\\nDB_USER=postgres'\n"},
		{"run.sh", "supersecretvalue", "echo -ne 'A_TOKEN=\\r\\nJWT_SECRET=supersecretvalue\\r\\nB=1'\n", "echo -ne 'A_TOKEN=\\r\\nJWT_SECRET=▒\\r\\nB=1'\n"},
		{"run.sh", `k9z!q\nw4t`, `echo 'DB_PASSWORD="k9z!q\nw4t"' | tee .env`, `echo 'DB_PASSWORD="▒"' | tee .env`},
		{"run.sh", "k9z vLm 2x", "mysql -p'k9z vLm 2x' db\n", "mysql -p'▒' db\n"},
		{"Dockerfile", "k9z|v;Lm2x", "FROM x\nENV DB_PASSWORD='k9z|v;Lm2x'\n", "FROM x\nENV DB_PASSWORD='▒'\n"},
		{"a.xml", "k9z|v;Lm2x", "<password>k9z|v;Lm2x</password>\n", "<password>▒</password>\n"},
		{"run.sh", "k9z|v;Lm2x", "curl -u 'me:k9z|v;Lm2x' h\n", "curl -u 'me:▒' h\n"},
		{"run.sh", "a'b$1", `mysql --password='a'\''b$1' x` + "\n", "mysql --password='k'ey'…' x\n"},
		{"a.plist", "a&b<9", "<plist><array><string>--password</string><string>a&amp;b&lt;9</string></array></plist>", "<plist><array><string>--password</string><string>▒</string></array></plist>"},
		{"a.toml", "a\"b'9", "password = \"\"\"\na\\\"b'9\"\"\"\n", "password = \"\"\"\n▒\"\"\"\n"},
		{"a.yaml", "a\"b'9", "password: 'a\"b''9'\n", "password: '▒'\n"},
		{"notes.txt", "postgres", "postgres\nis the password\n", "postgres\nis the password\n"},
	} {
		edit, err := editorOf(c.value).Document(fileAt(c.name), []byte(c.text))
		if err != nil || !fits(edit.Data, c.want) {
			t.Errorf("%q: got %q, %v, %v; want %q", c.text, edit.Data, edit, err, c.want)
		}
	}
}

func TestAnEntryStaysIfAnotherFileUsesIt(t *testing.T) {
	text, keys := filled("A_TOKEN=<OPAQUE>\nB_TOKEN=<OPAQUE>\n")
	s := unlisted(keys...)
	s.UsedElsewhere = func(name string) bool { return name == "A_TOKEN" }
	edit, err := s.Document(fileAt(".env"), []byte(text))
	if err != nil || string(edit.Data) != "A_TOKEN="+keys[0]+"\n" || edit.count(MayBeChecked) != 1 || edit.count(TakenOut) != 1 {
		t.Errorf("got %q, %v, %v", edit.Data, edit, err)
	}
}

func TestBase64StillDecodes(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, c := range []struct{ name, outer, inner, want string }{
		{".env", "CONFIG=%s\n", `{"token": "<GH>", "project": "a?>"}`, `{"token": "▒", "project": "a?>"}`},
		{".env", "APP_SECRET=%s\n", `{"a": 1, "token": "<GH>"}`, `{"a": 1, "token": "▒"}`},
		{".env", "DB_PASSWORD=\"%s\"\n", `{"ab": 1, "token": "<GH>"}`, `{"ab": 1, "token": "▒"}`},
		{".env", "URL_B64=%s\n", "postgres://app:<PASSWORD|percent>@db.internal/app", "postgres://app:▒@db.internal/app"},
		{"s.yaml", "kind: Secret\ndata:\n  env: %s\n", "A=1\nT=<GH>\nB=2\n", "A=1\nT=▒\nB=2\n"},
		{"s.yaml", "kind: Secret\ndata:\n  password: %s\n", "<SHORT>", "▒"},
		{"s.yaml", "kind: Secret\ndata:\n  config: %s\n", `{"password": "<SHORT>", "n": 1}`, `{"password": "▒", "n": 1}`},
		{"run.sh", "curl -H 'Authorization: Basic %s' h\n", "me:<PASSWORD>", "me:▒"},
		{"a.log", "AUTH_TOKEN=%s\n", "agent:<GH>", "agent:█"},
	} {
		inner, keys := fixture.Fill(c.inner)
		s := New(ruleSet(), []Key{{Value: secret.New(keys[0]), Names: []string{"password", "Authorization", "URL_B64"}, Listed: true}})
		edit, err := s.Document(fileAt(c.name), fmt.Appendf(nil, c.outer, encode(inner)))
		before, after, _ := strings.Cut(c.outer, "%s")
		decoded, errInside := base64.StdEncoding.DecodeString(strings.TrimSuffix(strings.TrimPrefix(string(edit.Data), before), after))
		if err != nil || errInside != nil || !fits(decoded, c.want) {
			t.Errorf("%q with %q: got %q, %v, %v, %v; want %q", c.outer, c.inner, decoded, edit, err, errInside, c.want)
		}
		if left := s.inDocument(fileAt(c.name), edit.Data); len(left.others) > 0 {
			t.Errorf("%q with %q: a sweep would list %v", c.outer, c.inner, left.others)
		}
	}
}

func TestFillerIsNewEachTimeAndHidesNoOtherKey(t *testing.T) {
	text, keys := filled("API_KEYS=<OPAQUE>,<OPAQUE>\nA=\"x <GH>\"\n")
	s := editorOf(keys[0], keys[2])
	fillers := map[string]bool{}
	for range 50 {
		edit, err := s.Document(fileAt(".env"), []byte(text))
		if left := s.inDocument(fileAt(".env"), edit.Data).others; err != nil || len(left) != 1 || left[0].Value.Reveal() != keys[1] {
			t.Fatalf("got %q, %v, in which a sweep sees %v", edit.Data, err, left)
		}
		for _, filler := range anyFiller.FindAll(edit.Data, -1) {
			fillers[string(filler)] = true
		}
	}
	if len(fillers) != 100 {
		t.Errorf("%d different fillers in 100 places", len(fillers))
	}
}

func TestAnEditSaysWhereAndShowsNoValue(t *testing.T) {
	token, kept := mint.GitHub(), mint.GitHub()
	text := fmt.Sprintf("env:\n  T: %s\n  K: %s\nargs: [a, %[1]s]\n%[2]s:\n  t: %[1]s\n# %[1]s\n", token, kept)
	s, value := editorOf(token), secret.New(token)
	edit, err := s.Document(fileAt(".aider.conf.yml"), []byte(text))
	want := []Place{{TakenOut, 2, value}, {Replaced, 4, value}, {TakenOut, 6, value}, {Replaced, 7, value}}
	if err != nil || fmt.Sprint(edit.Places) != fmt.Sprint(want) {
		t.Errorf("got %v, %v; want %v", edit, err, want)
	}
	patch := Patch{Old: []byte(token)}
	encoded, _ := json.Marshal(patch)
	if shown := fmt.Sprintf("%s %+v %#v %s %s %+v", edit, edit, patch, []Patch{patch}, encoded, s); fixture.Leaked(shown, token) || fixture.Leaked(shown, kept) || len(encoded) > 40 {
		t.Errorf("shown: %s", shown)
	}
}

func TestOnlyAToolsFileGoesAsAWhole(t *testing.T) {
	for _, c := range []struct {
		name, template string
		bare           bool
	}{
		{".vault-token", "<OPAQUE>", true}, {".ssh/id", "<PEM>\n\n<PEM>\n", true}, {".ssh/t.b64", "<GH|base64>\n", true},
		{".ssh/id", "<PEM>\n" + mint.PEM("CERTIFICATE"), false}, {"key.pem", "<PEM>\n", false}, {"run/secrets/db_password", "<OPAQUE>\n", false},
		{".env", "T=<GH>\n", false}, {"notes", "<GH>\n", false},
	} {
		text, keys := filled(c.template)
		edit, err := editorOf(keys...).Document(fileAt(c.name), []byte(text))
		if err != nil || edit.Bare != c.bare || fixture.Leaked(string(edit.Data), keys[0][:min(len(keys[0]), 90)]) || c.bare && (len(edit.Data) > 0 || len(edit.Places) == 0) {
			t.Errorf("%s %q: bare is %v, %v", c.name, c.template, edit.Bare, err)
		}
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
		edit, err := editorOf(token).Document(fileAt(".env"), []byte(text))
		if err != nil || string(edit.Data) != wide(t, order, "A=é😀\r\n") {
			t.Errorf("got %q, %v", edit.Data, err)
		}
		if got, err := blanked(t, editorOf(token), "a.log", text); err != nil || string(got) != wide(t, order, "A=é😀\r\nT="+strings.Repeat("x", len(token))+"\r\n") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	token := mint.Opaque(32)
	binaryPlist, _ := plist.Marshal(map[string]string{"token": token}, plist.BinaryFormat)
	for name, text := range map[string]string{
		"a.plist": string(binaryPlist), "a.db": "SQLite format 3\x00" + token, "a.log.gz": "\x1f\x8b\x08" + token, "a.zip": "PK\x03\x04" + token,
		"000003.log": "\xa7\n\xc2\x9f\x40\x00\x01\x01\x00\x00" + token, "a.bin": strings.Repeat(" ", 40) + string(mint.Bytes(2000)) + token,
		"a.tar":       "name" + strings.Repeat("\x00", 253) + "ustar\x00" + token,
		"a.idx":       strings.Repeat("header\n", 20) + "\x00" + token,
		"odd.env":     wide(t, unicode.LittleEndian, "T="+token) + "\n",
		"mixed.env":   wide(t, unicode.LittleEndian, "A=1\n") + "T=" + token,
		"sops.yaml":   "t_unencrypted: " + token + "\nsops:\n  mac: ENC[AES256_GCM,data:x]\n",
		"alias.yaml":  "password: &p postgres\nuser: *p\n",
		"number.json": `{"args": ["--password", 73915502]}`,
	} {
		s := editorOf(token, "postgres", "73915502")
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
	edit, err := editorOf(token, "postgres").Document(fileAt(".env"), []byte(others.String()+strings.Repeat("T="+token+"\nDB_PASSWORD=postgres\n", 100)))
	if err != nil || string(edit.Data) != others.String() || edit.count(TakenOut) != 200 {
		t.Errorf("%d taken out, %v", edit.count(TakenOut), err)
	}
}
