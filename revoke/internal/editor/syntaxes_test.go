package editor

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestASecretInAKnownSyntaxIsEditedExactlyOrLeftToAPerson(t *testing.T) {
	p := mint.Opaque(14)
	telegram, npm := "7"+mint.Chars(9, mint.Digits)+":AA"+mint.Opaque(33), "npm_"+mint.Opaque(36)
	// "§" is the value as it is written. With no want, the place is a step by hand.
	for _, c := range []struct{ file, text, value, written, want string }{
		{"init.sql", "CREATE USER app IDENTIFIED BY '§';", p, p, ""},
		{"init.sql", "ALTER ROLE app PASSWORD '§';", p + "'", p + "''", ""},
		{"tomcat-users.xml", `<user username="app" password="§"/>`, p + "&", p + "&amp;", ""},
		{"wp-config.php", "define('DB_PASSWORD', '§');", p, p, ""},
		{"app.py", `os.getenv("ADMIN_PASSWORD", "§")`, p, p, ""},
		{"build.gradle", "credentials { password '§' }", p, p, ""},
		{"proxy.py", `MASTER = "§"`, "sk-" + p + p + p, "sk-" + p + p + p, ""},
		{"init.out", "x\nvault operator unseal §", mint.Opaque(44), "", "x\nvault operator unseal █"},
		{"unseal.py", "run('vault operator unseal §')", mint.Opaque(44), "", ""},
		{".mysql_history", `create\040user\040a\040identified\040by\040'§';`, p + "'", p + "''", `create\040user\040a\040identified\040by\040'█';`},
		{".psql_history", "alter user a password '§';", p, p, "alter user a password '█';"},
		{"a.log", `<add key="Password" value="§"/>`, p + "&", p + "&amp;", `<add key="Password" value="█"/>`},
		{"a.log", "Driver=a;PWD={§};UID=b", p + ";}", p + ";}}", "Driver=a;PWD={█};UID=b"},
		{"a.log", "jdbc:sqlserver://db:1433;user=a;password=§;a=1", "P@" + p, "", "jdbc:sqlserver://db:1433;user=a;password=█;a=1"},
		{"a.log", "call ${API_KEY:-§}/a", p + p, "", "call ${API_KEY:-█}/a"},
		{"Db.cs", `Open("Server=db;Password=§;Pooling=true")`, p + ".", p + ".", `Open("Server=db;Password=;Pooling=true")`},
		{"web.config", `<add connectionString="Server=db;Password=§;A=1"/>`, p + "&", p + "&amp;", `<add connectionString="Server=db;Password=;A=1"/>`},
		{"Db.java", `open("jdbc:oracle:thin:app/§@db:1521:a")`, p, p, ""},
		{"bot.py", `get("https://api.telegram.org/bot§/getMe")`, telegram, telegram, `get("https://api.telegram.org/bot▒/getMe")`},
		{"run.sh", "A_TOKEN=§LOG_LEVEL=debug", npm, npm, "A_TOKEN=▒LOG_LEVEL=debug"},
		{"a.log", "token: §started", npm, npm, "token: █started"},
	} {
		if c.written == "" {
			c.written = c.value
		}
		text := []byte(strings.ReplaceAll(c.text, "§", c.written) + "\n")
		key := Key{Value: secret.New(c.value), Shaped: c.value == npm || c.value == telegram}
		edit, err := New(ruleSet(), []Key{key}).Document(fileAt(c.file), text)
		switch byHand := edit.count(Unsure, InAnother, MayBeChecked); {
		case err != nil:
			t.Errorf("%s in %s: %v", c.text, c.file, err)
		case c.want == "" && (byHand != 1 || len(edit.Places) != 1):
			t.Errorf("%s in %s: got %+v, want one step by hand", c.text, c.file, edit.Places)
		case c.want != "" && (byHand > 0 || !fits(edit.Data, c.want+"\n")):
			t.Errorf("%s in %s: got %+v, want it to become %s", c.text, c.file, edit.Places, c.want)
		}
	}
}
