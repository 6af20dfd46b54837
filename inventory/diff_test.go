package inventory

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

var today = time.Date(2027, 6, 30, 23, 0, 0, 0, time.UTC)

// In these tests the fingerprint of key n is its digit, sixteen times.
func key(n int, kind string, sightings ...scan.Sighting) scan.Key {
	k := scan.Key{Fingerprint: strings.Repeat(fmt.Sprint(n), 16), Sought: kind == "", Sightings: sightings}
	if kind != "" {
		k.Kinds = []string{kind}
	}
	return k
}

func file(path, role, name string) scan.Sighting {
	s := scan.Sighting{Source: scan.SourceFile, Path: path, Role: role, Name: name}
	if steps := strings.Split(path, "/"); steps[1] == "home" {
		s.ForUsers = steps[2:3]
	}
	return s
}

func dotenv(name string) scan.Sighting { return file("/home/agent/.env", "config", name) }

var processes = []scan.Process{{PID: 10, User: "root"}, {PID: 11, Parent: 10, User: "agent"}, {PID: 20, User: "root"}, {PID: 30, User: "deploy"}}

func process(source scan.Source, pid int, name string) scan.Sighting {
	p := processes[slices.IndexFunc(processes, func(p scan.Process) bool { return p.PID == pid })]
	return scan.Sighting{Source: source, PID: pid, User: p.User, Name: name}
}

func with(s scan.Sighting, change func(*scan.Sighting)) scan.Sighting {
	change(&s)
	return s
}

func diff(t *testing.T, declared string, result scan.Result, only string) *Report {
	t.Helper()
	for n := range 4 {
		declared = strings.ReplaceAll(declared, fmt.Sprint("#", n), key(n, "").Fingerprint)
	}
	result.Processes, result.Coverage.Whole = processes, len(result.Coverage.Folders) == 0
	result.Coverage.Memory = result.Coverage.Whole
	result.Readers = map[string]string{"agent": "agent", "1000": "agent", "bot.service": "agent", "deploy": "deploy"}
	return mustLoad(t, "version: 1\n"+declared).diff(&result, &ledger.Ledger{}, DiffOptions{Now: today, Agent: only})
}

// statuses writes each row as its status and its key's number, or "-" for an absent key.
func statuses(report *Report) string {
	var rows []string
	for _, row := range report.Keys {
		if len(row.Sightings) == 0 {
			row.Fingerprint = "-"
		}
		rows = append(rows, string(row.Status)+":"+row.Fingerprint[:1])
	}
	return strings.Join(rows, " ")
}

func bot(entries string) string {
	return "agents: [{name: bot, user: agent, keys: [" + entries + "]}]\n"
}

func TestStatuses(t *testing.T) {
	const keepA = "{name: A_KEY, action: keep, reason: r, kind: jwt"
	pinned, unpinned, deleted := bot(keepA+", fingerprint: #1}"), bot(keepA+"}"), bot("{name: A_KEY, action: delete}")
	inEnvFile := bot(keepA + ", fingerprint: #1, in: [/home/agent/.env]}")
	hostKey := bot("") + "keys: [" + keepA + ", in: [/etc/mon/*]}]"
	home, hostFile, history := dotenv("A_KEY"), file("/etc/mon/env", "config", "A_KEY"), file("/home/agent/.bash_history", "history", "")
	login := file("/home/agent/login.json", "login", "accessToken")
	cache := with(file("/home/agent/.doppler/fallback/x", "cache", "A_KEY"), func(s *scan.Sighting) { s.Source, s.Tool = scan.SourceCache, "Doppler" })
	readable := func(s scan.Sighting) scan.Sighting {
		return with(s, func(s *scan.Sighting) { s.ReadableBy = []string{"agent"} })
	}
	ofUnit := func(unit string) scan.Sighting {
		return with(dotenv("A_KEY"), func(s *scan.Sighting) { s.ForUnits = []string{unit} })
	}
	ownCopy := func(user string) scan.Sighting {
		return with(file("/home/"+user+"/.claude/backups/1", "backup", ""), func(s *scan.Sighting) { s.OwnCopy = true })
	}
	inTable := func(table string) scan.Sighting {
		return with(file("/home/agent/.openclaw/openclaw.sqlite", "login", ""), func(s *scan.Sighting) { s.Tool, s.Field = "OpenClaw", table+".json" })
	}
	jwt := func(n int, sightings ...scan.Sighting) scan.Key { return key(n, "jwt", sightings...) }
	for _, c := range []struct {
		what, declared, want string
		keys                 []scan.Key
	}{
		{"as declared", pinned, "expected:1", []scan.Key{jwt(1, home)}},
		{"under another name", pinned, "expected:1", []scan.Key{jwt(1, dotenv("B_KEY"))}},
		{"absent", pinned, "missing:-", nil},
		{"optional and absent", bot(keepA + ", optional: true}"), "", nil},
		{"optional, with another value", bot(keepA + ", fingerprint: #1, optional: true}"), "mismatched:2", []scan.Key{jwt(2, home)}},
		{"in its runtime's backup", inEnvFile, "expected:1", []scan.Key{jwt(1, home, ownCopy("agent"))}},
		{"in the backup of another account's runtime", inEnvFile, "misplaced:1", []scan.Key{jwt(1, home, ownCopy("deploy"))}},
		{"to delete, in its runtime's backup", bot("{name: A_KEY, action: delete, fingerprint: #1}"), "pending:1", []scan.Key{jwt(1, ownCopy("agent"))}},
		{"in the log of its database", bot(keepA + ", in: /home/agent/a.db}"), "expected:1", []scan.Key{jwt(1, file("/home/agent/a.db-wal", "login", ""))}},
		{"in a file that is named like such a log", inEnvFile, "misplaced:1", []scan.Key{jwt(1, home, file("/home/agent/.env-wal", "config", ""))}},
		{"in a login database", pinned, "expected:1", []scan.Key{jwt(1, inTable("auth_profile_store"))}},
		{"in a transcript in that database", pinned, "misplaced:1", []scan.Key{jwt(1, inTable("transcript_events"))}},
		{"another value", pinned, "mismatched:2", []scan.Key{jwt(2, home)}},
		{"another kind", unpinned, "mismatched:1", []scan.Key{key(1, "github-pat", home)}},
		{"two values for one entry", unpinned, "mismatched:1 mismatched:2", []scan.Key{jwt(1, home), jwt(2, home)}},
		{"an old value in a backup", unpinned, "mismatched:2 expected:1", []scan.Key{jwt(1, home), jwt(2, file("/home/agent/.env~", "backup", "A_KEY"))}},
		{"in rotation", bot(keepA + ", fingerprint: [#1, #2]}"), "expected:1 expected:2", []scan.Key{jwt(1, home), jwt(2, home)}},
		{"a login that rotates", bot("{name: login, action: keep, reason: r, kind: jwt, rotates: true, in: /home/agent/login.json}"),
			"unexpected:3 expected:1 expected:2", []scan.Key{jwt(1, login), jwt(2, login), key(3, "secret", login)}},
		{"on its last day", bot(keepA + ", expires: 2027-06-30}"), "expected:1", []scan.Key{jwt(1, home)}},
		{"past it", bot(keepA + ", expires: 2027-06-29}"), "expired:1", []scan.Key{jwt(1, home)}},
		{"in its cache, process and supervisor", inEnvFile, "expected:1", []scan.Key{jwt(1, home, cache, process(scan.SourceEnv, 11, ""), process(scan.SourceEnv, 10, ""))}},
		{"in another process", pinned, "misplaced:1", []scan.Key{jwt(1, home, process(scan.SourceEnv, 20, ""))}},
		{"in its own argv", pinned, "misplaced:1", []scan.Key{jwt(1, home, process(scan.SourceArgv, 11, ""))}},
		{"in a history that it lists", bot(keepA + ", in: /home/agent/**}"), "misplaced:1", []scan.Key{jwt(1, home, history)}},
		{"in a login that it does not list", inEnvFile, "misplaced:1", []scan.Key{jwt(1, home, login)}},
		{"in another user's config", pinned, "misplaced:1", []scan.Key{jwt(1, home, file("/home/deploy/.env", "config", ""))}},
		{"to delete", deleted, "pending:1", []scan.Key{jwt(1, home)}},
		{"deleted", deleted, "gone:-", nil},
		{"its name elsewhere", deleted, "unexpected:1 gone:-", []scan.Key{jwt(1, process(scan.SourceEnv, 30, "A_KEY"))}},
		{"its name in a shared file", deleted, "pending:1", []scan.Key{jwt(1, readable(file("/etc/environment", "config", "A_KEY")))}},
		{"known only by its name", deleted, "pending:1", []scan.Key{key(1, "", home), key(2, "", process(scan.SourceEnv, 30, "A_KEY"))}},
		{"its neighbour in the file", bot("{name: A_KEY, action: delete, in: /home/agent/.env}"), "unexpected:1 gone:-", []scan.Key{jwt(1, dotenv("B_KEY"))}},
		{"by place alone", bot("{name: old login, action: delete, in: /home/agent/login.json}"), "pending:1", []scan.Key{jwt(1, login)}},
		{"kept and to delete", bot(keepA + "}, {name: B_KEY, action: delete}"), "pending:1", []scan.Key{jwt(1, home, dotenv("B_KEY"))}},
		{"the host's", hostKey, "expected:1", []scan.Key{jwt(1, hostFile, process(scan.SourceEnv, 20, "A_KEY"))}},
		{"the host's, readable", hostKey, "misplaced:1", []scan.Key{jwt(1, readable(hostFile))}},
		{"the host's, in an agent", hostKey, "misplaced:1", []scan.Key{jwt(1, hostFile, process(scan.SourceEnv, 11, ""))}},
		{"the host's that rotates, and others in memory", bot("") + "keys: [{name: mon, action: keep, reason: r, kind: jwt, rotates: true, in: /etc/mon/*}]",
			"unexpected:3 expected:1 expected:2",
			[]scan.Key{jwt(1, hostFile, process(scan.SourceMemory, 20, "")), jwt(2, process(scan.SourceMemory, 20, "")), jwt(3, process(scan.SourceMemory, 30, ""))}},
		{"two agents of one user", "agents: [{name: a, user: agent, unit: a, keys: [" + keepA + "}]}, {name: b, user: agent, unit: b, keys: [{name: A_KEY, action: delete}]}]",
			"pending:2 expected:1", []scan.Key{jwt(1, ofUnit("a.service")), jwt(2, ofUnit("b.service"))}},
		{"its user by id", "agents: [{name: bot, user: 1000, keys: [" + keepA + "}]}]", "expected:1", []scan.Key{jwt(1, home)}},
		{"its user by unit", "agents: [{name: bot, unit: bot, keys: [" + keepA + "}]}]", "expected:1", []scan.Key{jwt(1, home)}},
		{"its user misspelt", "agents: [{name: bot, user: agnet, keys: [{name: A_KEY, action: delete}]}]", "pending:1", []scan.Key{key(1, "", home)}},
		{"to delete from the whole host", bot("") + "keys: [{name: A_KEY, action: delete}]", "pending:1", []scan.Key{key(1, "", home)}},
		{"a common field name", bot("{name: accessToken, action: delete, fingerprint: #1}"), "unexpected:2 gone:-", []scan.Key{jwt(2, login)}},
		{"a second key beside one that rotates", bot(keepA + ", rotates: true, in: /home/agent}"), "unexpected:2 expected:1", []scan.Key{jwt(1, home), jwt(2, dotenv("B_KEY"))}},
		{"its home ignored", unpinned + "ignore: [{path: /home/agent, reason: r}]", "expected:1", []scan.Key{jwt(1, home)}},
		{"to delete, ignored everywhere", deleted + "ignore: [{fingerprint: #1, path: /**, reason: r, expires: 2028-01-01}]", "pending:1", []scan.Key{jwt(1, home)}},
		{"ignored", "ignore: [{fingerprint: #1, reason: r}, {path: /proc/30, reason: r}]", "", []scan.Key{jwt(1, home), jwt(2, process(scan.SourceEnv, 30, ""))}},
		{"ignored in one place", "ignore: [{path: /etc/**, reason: r}]", "unexpected:1", []scan.Key{jwt(1, home, hostFile)}},
		{"no longer ignored", "ignore: [{fingerprint: #1, reason: r, expires: 2027-01-01}]", "unexpected:1", []scan.Key{jwt(1, home)}},
		{"a stray copy ignored", pinned + "ignore: [{path: /home/**, reason: r}]", "expected:1", []scan.Key{jwt(1, home, history)}},
		{"to delete, loosely ignored", deleted + "ignore: [{path: /home/**, reason: r, expires: 2028-01-01}, {fingerprint: #1, path: /home/**, reason: r}]",
			"pending:1", []scan.Key{jwt(1, home)}},
		{"to delete, strictly ignored", deleted + "ignore: [{fingerprint: #1, path: /home/**, reason: r, expires: 2028-01-01}]", "ignored:-", []scan.Key{jwt(1, home)}},
	} {
		report := diff(t, c.declared, scan.Result{Keys: c.keys}, "")
		if got := statuses(report); got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, got, c.want)
		}
		clean := !slices.ContainsFunc(strings.Fields(c.want), func(row string) bool {
			return !strings.HasPrefix(row, "expected") && row != "gone:-" && row != "ignored:-"
		})
		if (report.Verdict == Clean) != clean {
			t.Errorf("%s: the verdict is %s", c.what, report.Verdict)
		}
	}
}

func TestAKeyIsNotGoneWhileThereIsAGap(t *testing.T) {
	declared, result := bot("{name: A_KEY, action: delete}"), scan.Result{Gaps: []scan.Gap{{Path: "/mnt/a"}, {PID: 30}}}
	if report := diff(t, declared+"ignore: [{path: /mnt/**, reason: r}]", result, ""); statuses(report) != "unseen:-" || report.Verdict != Incomplete || len(report.Ignored[0].Gaps) != 1 {
		t.Errorf("got %+v", report)
	}
	result.Gaps = append(result.Gaps, scan.Gap{Reason: "time limit"})
	if report := diff(t, declared+"ignore: [{path: /**, reason: r}]", result, ""); len(report.Gaps) != 1 {
		t.Errorf("a gap without a place was accepted: %+v", report)
	}
}

func TestASweepOfSomePathsCallsNoKeyGone(t *testing.T) {
	declared := bot("{name: A_KEY, action: delete}, {name: B_KEY, action: keep, reason: r, kind: jwt}, {name: C_KEY, action: keep, reason: r, kind: jwt, in: /app/.env}")
	if got := statuses(diff(t, declared, scan.Result{Coverage: scan.Coverage{Folders: []string{"/app"}}}, "")); got != "missing:- unseen:- unseen:-" {
		t.Error(got)
	}
}

func TestAValueInNoFileNamesTheParentToRestart(t *testing.T) {
	keys := []scan.Key{key(1, "secret", process(scan.SourceEnv, 10, "A_KEY"), process(scan.SourceEnv, 11, "A_KEY"))}
	row := diff(t, "", scan.Result{Keys: keys}, "").Keys[0]
	if !slices.Equal(row.Restart, []int{10}) || !strings.HasPrefix(row.Notes[0], "The key is in no file.") {
		t.Errorf("got %+v", row)
	}
}

func TestOneAgentsTable(t *testing.T) {
	const declared = "agents: [{name: bot, user: agent}, {name: other, user: deploy, keys: [{name: B_KEY, action: delete}]}]"
	keys := []scan.Key{key(1, "jwt", dotenv("A_KEY")), key(2, "jwt", process(scan.SourceEnv, 30, "A_KEY"))}
	if report := diff(t, declared, scan.Result{Keys: keys}, "bot"); statuses(report) != "unexpected:1" || report.Keys[0].Agent != "bot" {
		t.Errorf("got %+v", report.Keys)
	}
}

func TestANameInOtherLettersIsNotTheKeyAndIsPointedOut(t *testing.T) {
	report := diff(t, bot("{name: DB_PASSWORD, action: delete}"), scan.Result{Keys: []scan.Key{key(1, "password", dotenv("db_password"))}}, "")
	if got := statuses(report); got != "unexpected:1 gone:-" || !strings.Contains(fmt.Sprint(report.Keys[1].Notes), `"db_password". Names are case-sensitive`) {
		t.Errorf("got %s and %+v", got, report.Keys)
	}
}

func TestNobodyIsToldToRestartProcessOne(t *testing.T) {
	held := scan.Sighting{Source: scan.SourceMemory, PID: 1, User: "root", Process: "systemd"}
	row := diff(t, "", scan.Result{Keys: []scan.Key{key(1, "jwt", held)}}, "").Keys[0]
	if len(row.Notes) != 1 || !strings.Contains(row.Notes[0], "daemon-reexec") || !slices.Equal(row.Restart, []int{1}) {
		t.Errorf("the notes %q, and %v to restart", row.Notes, row.Restart)
	}
}

func TestATableOfAnUnknownAgentIsNotClean(t *testing.T) {
	if report := diff(t, bot("{name: A_KEY, action: delete}"), scan.Result{}, "Bot"); report.Verdict != Incomplete {
		t.Errorf("narrowed to \"Bot\", where the agent is \"bot\", the verdict is %s, want %s", report.Verdict, Incomplete)
	}
}
