package revoke

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

// newPasswordBench has a key with no vendor's shape, which the agent has in its dotenv file. more are further fields of its entry.
func newPasswordBench(t *testing.T, more string, files map[string]string) *bench {
	b := newBench(t, "", nil)
	b.key = mint.Opaque(24)
	b.declare(fmt.Sprintf("%s{name: DB_PASSWORD, action: delete, fingerprint: '%s'%s}]}, {name: other, user: deploy}]",
		oneAgentOf, secret.Fingerprint(b.Sweep.FingerprintKey, secret.New(b.key)), more))
	b.write(dotenv, "A=1\nDB_PASSWORD=<KEY>\n")
	for name, text := range files {
		b.write(name, text)
	}
	return b
}

var anyFiller = regexp.MustCompile(classify.FillerPattern)

// revoked applies a plan, and returns the notes of its steps for one file.
func (b *bench) revoked(name string, status Status) (notes string, run *Outcome) {
	b.t.Helper()
	plan, err := b.Plan(b.t.Context(), Request{})
	b.Must(err)
	for _, step := range plan.Steps {
		if step.Path == name {
			notes += string(step.Action) + ": " + strings.Join(step.Notes, " ") + "\n"
		}
	}
	b.noLeak(notes)
	return notes, b.apply(plan, status, "")
}

func TestAUnitWithAnEncryptedCredentialIsLeftToAPerson(t *testing.T) {
	const unit = "/home/agent/.config/systemd/user/a.service"
	b := newBench(t, "", nil)
	b.declare(oneAgentOf + "{name: sealed, action: delete, kind: sealed-store, in: " + unit + "}]}]")
	text := "[Service]\nExecStart=/bin/a\nSetCredentialEncrypted=db: " + base64.StdEncoding.EncodeToString(mint.Bytes(90)) + "\n"
	b.write(unit, text)
	notes, _ := b.revoked(unit, Incomplete)
	if after, err := os.ReadFile(b.Path(unit)); err != nil || string(after) != text || !strings.Contains(notes, "Take out Service.SetCredentialEncrypted.db") {
		t.Errorf("the unit is now %q (%v), and its step is %q", after, err, notes)
	}
}

func TestEachPlaceGetsItsStepAndIsPutBack(t *testing.T) {
	const same, serverMayCheck = "(as it was)", "manual: The key is at .* change the password instead of removing it"
	for _, c := range []struct{ label, name, text, want, says string }{
		{"a dependency", "/home/agent/bot/node_modules/a/.env", "DB_PASSWORD=<KEY>\n", same, "manual: This file is installed code"},
		{"a runtime's own code", "/home/agent/.cache/copilot/pkg/1/cli-main.js", "a={storedPassword:\"<KEY>\"}", same, "manual: This file is installed code"},
		{"a binary file", "/home/agent/a.idx", strings.Repeat("header\n", 9) + "\x00 <KEY>", same, "manual: .*binary file"},
		{"anyone's log", "/srv/shop/a.log", "got <KEY>\n", "got " + strings.Repeat("x", 24) + "\n", "blank: Overwrites the value at line 1"},
		{"a note", "/home/agent/todo.md", "try <KEY>\n", "try " + strings.Repeat("x", 24) + "\n", "blank: Overwrites"},
		{"the config of a server", "/etc/redis/redis.conf", "requirepass <KEY>\n", same, "manual: The file does not belong to the agent.* change the password instead of removing it"},
		{"nobody's dotenv", "/etc/default/redis", "REDIS_PASSWORD=<KEY>\n", same, "manual: The file does not belong to the agent"},
		{"another agent's", "/home/deploy/.env", "DB_PASSWORD=<KEY>\n", same, "manual: The file belongs to agent other"},
		{"a system start-up file", "/etc/profile.d/db.sh", "export PGPASSWORD=<KEY>\nls\n", "ls\n", "edit: Removes the setting at PGPASSWORD"},
		{"a URL", "/home/agent/.config/pip/pip.conf", "[global]\nindex-url = https://me:<KEY>@pypi.internal/simple\n", "[global]\nindex-url = https://me@pypi.internal/simple\n", "edit: .*keeps the rest"},
		{"a backup", "/home/agent/bot/.env.bak", "DB_PASSWORD=<KEY>\n", "DB_PASSWORD=▒\n", "edit: Replaces the value .* with a random placeholder"},
		{"the agent's own server", "/home/agent/redis.conf", "requirepass <KEY>\n", same, serverMayCheck},
		{"Compose", "/home/agent/db/compose.yaml", "services:\n  db:\n    environment: {POSTGRES_PASSWORD: <KEY>}\n", same, serverMayCheck},
		{"two ways in one file", "/home/agent/run.sh", "psql postgres://u:<KEY>@h\nredis-server --requirepass <KEY>\n", "psql postgres://u@h\nredis-server --requirepass <KEY>\n", "(?s)edit: .*keeps the rest.*" + serverMayCheck},
		{"a broken script", "/home/agent/run.sh", "fi\nfunction f { mysql -p<KEY>>out\n", same, "manual: keysweep cannot tell"},
	} {
		t.Run(c.label, func(t *testing.T) {
			b := newPasswordBench(t, "", map[string]string{c.name: c.text})
			declared.GuideOf(&b.Sweep).Globs = []string{c.name}
			want, status := strings.Replace(c.want, same, c.text, 1), Done
			if strings.Contains(want, "<KEY>") {
				status = Incomplete
			}
			notes, run := b.revoked(c.name, status)
			if got := anyFiller.ReplaceAllString(b.read(c.name), "▒"); got != want || !regexp.MustCompile(c.says).MatchString(notes) {
				t.Errorf("%q became %q, want %q; the plan says %q, want %q", c.text, got, want, notes, c.says)
			}
			if b.is(dotenv, "A=1\n"); status == Done && run.Verdict != inventory.Clean {
				t.Errorf("the verdict afterwards is %s", run.Verdict)
			}
			b.undo(run.Run, Undone)
			b.is(c.name, c.text)
		})
	}
}

func TestAListedFileGetsFillerThatNoSweepReports(t *testing.T) {
	const config = "/etc/redis/redis.conf"
	b := newPasswordBench(t, ", in: "+config, map[string]string{config: "requirepass <KEY>\n"})
	if _, run := b.revoked(config, Done); run.Verdict != inventory.Clean || anyFiller.ReplaceAllString(b.read(config), "▒") != "requirepass ▒\n" {
		t.Errorf("got %q, with the verdict %s", b.read(config), run.Verdict)
	}
}

func TestAVariableThatAnotherFileUsesIsNotTakenOut(t *testing.T) {
	const unit = "/etc/systemd/system/cache.service"
	for label, c := range map[string]struct {
		name, text string
		used       bool
	}{
		"Compose expands it":         {"/home/agent/bot/compose.yaml", "command: redis-server --requirepass ${DB_PASSWORD}\n", true},
		"Compose hands it on":        {"/home/agent/bot/docker-compose.prod.yml", "environment: [DB_PASSWORD]\n", true},
		"Compose hands on all":       {"/home/agent/bot/compose.yaml", "env_file: .env\n", true},
		"Compose uses another":       {"/home/agent/bot/compose.yaml", "ports: ['${A}:80']\n", false},
		"a unit expands it":          {unit, "[Service]\nEnvironmentFile=" + dotenv + "\nExecStart=redis-server --requirepass ${DB_PASSWORD}\n", true},
		"a unit only loads it":       {unit, "[Service]\nEnvironmentFile=" + dotenv + "\nExecStart=bot\n", false},
		"a user's unit expands it":   {"/home/agent/.config/systemd/user/a.service", "[Service]\nEnvironmentFile=" + dotenv + "\nExecStart=a ${DB_PASSWORD}\n", true},
		"a script expands it":        {"/home/agent/bot/start.sh", ". ./.env\nredis-server --requirepass \"$DB_PASSWORD\"\n", true},
		"a script only loads it":     {"/home/agent/bot/start.sh", ". ./.env\nexec bot\n", false},
		"Compose above hands on all": {"/home/agent/compose.yaml", "env_file: bot/.env\n", true},
		"Compose is not beside":      {"/home/agent/shop/compose.yaml", "env_file: .env\n", false},
	} {
		t.Run(label, func(t *testing.T) {
			newPasswordBench(t, "", map[string]string{c.name: c.text}).planned(Request{}, map[bool]string{true: "manual ", false: "edit "}[c.used]+dotenv)
		})
	}
}

func TestAPlanWithAnEditAndAStepByHandInOneFileCanBeFinished(t *testing.T) {
	const script = "/home/agent/run.sh"
	b := newPasswordBench(t, "", map[string]string{script: "psql postgres://u:<KEY>@h\nredis-server --requirepass <KEY>\n"})
	plan := b.planned(Request{}, "edit "+dotenv, "edit "+script, "manual "+script)
	b.apply(plan, Incomplete, "must be done by hand")
	b.apply(plan, Incomplete, "must be done by hand")
	b.write(script, "psql postgres://u@h\n")
	b.apply(plan, Done, "")
}

func TestBase64OfJSONStillDecodesAndIsNoNewKey(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{"/home/agent/.bashrc": "export GITHUB_TOKEN=<KEY>\n"})
	b.write(dotenv, "APP_SECRET="+base64.StdEncoding.EncodeToString([]byte(b.fill(`{"token": "<KEY>", "org": "a"}`)))+"\n")
	_, run := b.revoked(dotenv, Done)
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(b.read(dotenv), "APP_SECRET="))
	if got := anyFiller.ReplaceAllString(string(decoded), "▒"); err != nil || got != `{"token": "▒", "org": "a"}` || run.Verdict != inventory.Clean {
		t.Errorf("got %q, %v, with the verdict %s", got, err, run.Verdict)
	}
}

func TestAGuessableValueStaysUnderAnotherNameInTheSameFile(t *testing.T) {
	b := newBench(t, "{name: DB_PASSWORD, action: delete}", map[string]string{dotenv: "DB_PASSWORD=postgres\nQUEUE_PASSWORD=postgres\n"})
	b.revoked(dotenv, Done)
	b.is(dotenv, "QUEUE_PASSWORD=postgres\n")
}

func TestAnAgentThatIsRootDoesNotOwnTheSystemsFiles(t *testing.T) {
	const own, servers = "/root/.env", "/etc/default/redis"
	b := newBench(t, "", map[string]string{own: withKey, servers: withKey})
	b.Write("/etc/passwd", fmt.Sprintf("root:x:%d:0::/root:/bin/sh\n", os.Getuid()))
	b.declare("agents: [{name: bot, user: root, keys: [" + deleteKey + "]}]")
	b.planned(Request{}, "edit "+own, "manual "+servers)
}

func TestEachAgentThatKeepsAKeyLosesItsOwnStrayCopies(t *testing.T) {
	const kept, backup = "SLACK_BOT_TOKEN=<KEPT>\n", "/home/deploy/.env.bak"
	b := newBench(t, "", map[string]string{dotenv: kept, "/home/deploy/.env": kept, backup: kept})
	b.declare(oneAgentOf + keepSlack + "]}, {name: other, user: deploy, keys: [" + keepSlack + "]}]")
	b.planned(Request{}, "edit "+backup)
}

func TestWhatIsLeftUnderAKeysNameHasNotReappeared(t *testing.T) {
	for label, value := range map[string]string{
		"a URL": "postgres://app:<KEY>@db:5432/app", "a URL without a user": "https://<KEY>@github.com/a/b.git", "a query": "https://h.internal/mcp?v=1&token=<KEY>",
		"a connection string": "Server=db;User Id=u;Password=<KEY>;", "a DSN": "app:<KEY>@tcp(db:3306)/app", "a command": "run --token <KEY>", "base64": "",
		"a key's file": "jdbc:mysql://db/x?password=<KEY>&sslkey=a.pem", "an address for a user": "smtp://me@corp.internal:<KEY>@mail",
		"a random user": "postgres://" + mint.Opaque(20) + ":<KEY>@db/x", "PostgreSQL's settings": "host=db password=<KEY> dbname=x",
	} {
		t.Run(label, func(t *testing.T) {
			b := newBench(t, "{name: UPSTREAM, action: delete}", nil)
			b.write(dotenv, `UPSTREAM="`+cmp.Or(value, base64.StdEncoding.EncodeToString([]byte(b.fill(`{"token": "<KEY>"}`))))+"\"\n")
			if _, run := b.revoked(dotenv, Done); run.Verdict != inventory.Clean || !strings.HasPrefix(b.read(dotenv), "UPSTREAM=") {
				t.Errorf("got %q, with the verdict %s", b.read(dotenv), run.Verdict)
			}
		})
	}
}

func TestADeclaredAddressThatMayHoldASecretIsAKey(t *testing.T) {
	for _, form := range []string{"https://hooks.internal/%s", "redis://%s@cache", "https://bot@h/in/%s", "postgres://u@db/x?auth=%s", "https://%s.hooks.internal", "Driver=x;Credential=%s"} {
		b := newBench(t, "{name: UPSTREAM, action: delete}", map[string]string{dotenv: "UPSTREAM=" + fmt.Sprintf(form, mint.Opaque(16)) + "\n"})
		if status := b.status("UPSTREAM"); status != inventory.Pending {
			t.Errorf("%s is %s, want pending", form, status)
		}
	}
}
