package revoke

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/sqlitefile"
	"github.com/keysweep/keysweep/inventory"
)

const (
	opencodeDB = "/home/agent/.local/share/opencode/opencode.db"
	keyInPart  = `PRAGMA journal_mode=WAL; CREATE TABLE part(id TEXT PRIMARY KEY, data); INSERT INTO part VALUES ('a', '{"output": "GITHUB_TOKEN=<KEY>"}');`
)

func (b *bench) sql(name, script string) string {
	b.t.Helper()
	return strings.NewReplacer(b.key, "<KEY>", b.kept, "<KEPT>", strings.Repeat("x", len(b.key)), "<BLANK>").Replace(sqlitefile.Run(b.t, b.Path(name), b.fill(script)))
}

func (b *bench) gives(name, query, want string) {
	b.t.Helper()
	if got := b.sql(name, query); got != want {
		b.t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func TestARuntimesDatabaseIsScrubbedAndUndoLeavesItSo(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: "A=1\nGITHUB_TOKEN=<KEY>\n"})
	b.sql(opencodeDB, keyInPart+`PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO part VALUES ('b', '<KEY>')`)
	plan := b.planned(Request{}, "edit "+dotenv, "scrub "+opencodeDB)
	if !plan.Steps[1].Irreversible {
		t.Error("the step is not marked as irreversible")
	}
	run := b.apply(plan, Done, "").Run
	if got := b.status("GITHUB_TOKEN"); got != inventory.Gone {
		t.Errorf("the key is %s", got)
	}
	b.undo(run, Undone)
	b.is(dotenv, "A=1\nGITHUB_TOKEN=<KEY>\n")
	b.gives(opencodeDB, `SELECT data FROM part`, `{"output": "GITHUB_TOKEN=<BLANK>"}`+"\n<BLANK>")
}

func TestOnlyARuntimesRecordsAreScrubbed(t *testing.T) {
	const application = "/home/agent/app.db"
	b := newBench(t, deleteKey, map[string]string{dotenv: "A=1\nGITHUB_TOKEN=<KEY>\n"})
	b.sql(application, keyInPart)
	b.sql(opencodeDB, keyInPart+`CREATE TABLE credential(token); INSERT INTO credential VALUES ('<KEY>')`)
	b.apply(b.planned(Request{}, "edit "+dotenv, "scrub "+opencodeDB, "manual "+opencodeDB, "manual "+application+"-wal"), Incomplete, "by hand")
	b.gives(opencodeDB, `SELECT data ->> 'output' FROM part; SELECT * FROM credential`, "GITHUB_TOKEN=<BLANK>\n<KEY>")
	b.gives(application, `SELECT data ->> 'output' FROM part`, "GITHUB_TOKEN=<KEY>")
}

func TestAKeptKeyIsScrubbedFromTheTranscriptsBesideARuntimesLogins(t *testing.T) {
	const database = "/home/agent/.openclaw/state/openclaw.sqlite"
	b := newBench(t, deleteKey, nil)
	b.declare(oneAgentOf + "{name: MODEL_KEY, action: keep, reason: runs its model, optional: true, fingerprint: \"" + b.fingerprintOf(b.key) + "\"}]}]")
	b.sql(database, `CREATE TABLE transcript_events(event_json); INSERT INTO transcript_events VALUES ('it is <KEY>')`)
	b.apply(b.planned(Request{}, "scrub "+database), Done, "")
	b.gives(database, `SELECT * FROM transcript_events`, "it is <BLANK>")
}

func TestALinkMakesOnlyAnAgentsOwnDatabaseARuntimes(t *testing.T) {
	const linked = "/srv/app/app.db"
	for owner, action := range map[string]string{"deploy": "manual", "agent": "scrub"} {
		t.Run(owner, func(t *testing.T) {
			b := newBench(t, deleteKey, map[string]string{dotenv: "A=1\nGITHUB_TOKEN=<KEY>\n", "/home/agent/.codex/config.toml": ""})
			uid := map[bool]int{true: os.Getuid(), false: 70001}
			b.Write("/etc/passwd", fmt.Sprintf("agent:x:%d:1::/home/agent:/bin/sh\ndeploy:x:%d:1::/home/deploy:/bin/sh\n", uid[owner == "agent"], uid[owner == "deploy"]))
			b.sql(linked, `CREATE TABLE logs(line); INSERT INTO logs VALUES ('<KEY>')`)
			b.Must(os.Symlink(linked, b.Path("/home/agent/.codex/state_5.sqlite")))
			plan, err := b.Plan(t.Context(), Request{})
			b.Must(err)
			if at := slices.IndexFunc(plan.Steps, func(s Step) bool { return s.Path == linked }); at < 0 || string(plan.Steps[at].Action) != action {
				t.Errorf("the steps are %+v, want %s for %s", plan.Steps, action, linked)
			}
		})
	}
}

func TestADatabaseThatIsStillOpenIsByHandUntilItIsClosed(t *testing.T) {
	b := newBench(t, deleteKey, nil)
	b.sql(opencodeDB, keyInPart)
	plan := b.planned(Request{}, "scrub "+opencodeDB)
	db, err := sqlitefile.Open(b.Path(opencodeDB))
	b.Must(err)
	b.Must(db.Exec(`SELECT * FROM part`))
	if step := b.apply(plan, Incomplete, "by hand").Steps[0]; step.Result != stepManual || !strings.Contains(step.Detail, "still has the database open") {
		t.Errorf("the step ended as %+v", step)
	}
	b.Must(db.Close())
	b.apply(plan, Done, "")
}

func TestADatabaseWithAnotherNameIsByHand(t *testing.T) {
	b := newBench(t, deleteKey, nil)
	b.sql(opencodeDB, keyInPart)
	b.Must(os.Link(b.Path(opencodeDB), b.Path("/home/deploy/app.db")))
	if note := b.planned(Request{}, "manual "+opencodeDB).Steps[0].Notes[0]; !strings.Contains(note, "hard links") {
		t.Errorf("the step says %q", note)
	}
}

func (b *bench) writeRepository(name string) {
	var object bytes.Buffer
	w := zlib.NewWriter(&object)
	_, _ = fmt.Fprintf(w, "blob %d\x00%s", len(b.key), b.key) // a Buffer does not fail
	b.Must(w.Close())
	b.Write(name+"/HEAD", "ref: refs/heads/main\n")
	b.Write(name+"/objects/ab/"+strings.Repeat("c", 38), object.String())
}

func TestOnlyARepositoryThatItsRuntimeCanDoWithoutIsDeleted(t *testing.T) {
	const snapshots, project = "/home/agent/.local/share/opencode/snapshot/1/", "/home/agent/opencode/snapshot/.git"
	b := newBench(t, deleteKey, map[string]string{dotenv: "A=1\nGITHUB_TOKEN=<KEY>\n", snapshots + "other/HEAD": "stays"})
	b.writeRepository(snapshots + "2")
	b.writeRepository(project)
	plan := b.planned(Request{}, "edit "+dotenv, "discard "+snapshots+"2", "manual "+project)
	if step := plan.Steps[1]; !step.Irreversible || !strings.Contains(step.Notes[0], "can no longer revert") {
		t.Errorf("the step does not say what is lost: %+v", step)
	}
	b.apply(plan, Incomplete, "packed")
	b.is(snapshots+"2/HEAD", "")
	b.is(snapshots+"other/HEAD", "stays")
	b.is(project+"/HEAD", "ref: refs/heads/main\n")
}
