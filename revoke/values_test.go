package revoke

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const (
	otherProject = "/home/agent/shop/.env"
	weakPassword = "hunter2"
	deleteWeak   = "{name: DB_PASSWORD, action: delete}"
)

func (b *bench) fingerprintOf(value string) string { return b.fingerprint(secret.New(value)) }

func (b *bench) pin(name string, values ...string) string {
	for i, value := range values {
		values[i] = fmt.Sprintf("%q", b.fingerprintOf(value))
	}
	return fmt.Sprintf("{name: %s, action: delete, fingerprint: [%s]}", name, strings.Join(values, ", "))
}

// table sweeps as verify does, and checks the rows, each as "status name".
func (b *bench) table(want ...string) {
	b.t.Helper()
	seen, err := b.takeSweep(b.t.Context(), false, nil, nil)
	b.Must(err)
	b.Must(seen.Record())
	var got []string
	for _, row := range seen.Report.Keys {
		got = append(got, string(row.Status)+" "+row.Name)
	}
	if !slices.Equal(got, want) {
		b.t.Fatalf("the table has %q, want %q", got, want)
	}
}

// newPinnedBench has the key under name in dotenv, pinned, and another value under that name in otherProject.
func newPinnedBench(t *testing.T, name, other string) *bench {
	b := newBench(t, "", map[string]string{dotenv: "PORT=80\n" + name + "=<KEY>\n", otherProject: "PORT=81\n" + name + "=" + other + "\n"})
	b.declare(oneAgentOf + b.pin(name, b.key) + "]}]")
	return b
}

func TestAPinnedEntryLeavesAnotherValueUnderItsName(t *testing.T) {
	for _, c := range []struct{ what, name, other string }{
		{"a guessable password", "DB_PASSWORD", "postgres"},
		{"another token", "GITHUB_TOKEN", mint.GitHub()},
		{"one that only the declared name shows", "UPSTREAM", "warehouse"},
	} {
		t.Run(c.what, func(t *testing.T) {
			b := newPinnedBench(t, c.name, c.other)
			before := b.read(otherProject)
			b.table("unexpected "+c.name, "pending "+c.name)
			done := b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
			b.is(otherProject, before)
			b.table("unexpected "+c.name, "gone "+c.name)

			b.undo(done.Run, Undone)
			b.table("unexpected "+c.name, "pending "+c.name)
			b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")

			b.declare(oneAgentOf + "]}]")
			b.table("unexpected " + c.name)
			b.declare(oneAgentOf + b.pin(c.name, b.key, c.other) + "]}]")
			b.table("pending " + c.name)
		})
	}
}

func TestANewValueUnderAPinnedNameReappearsAndIsNotTaken(t *testing.T) {
	b, fresh := newPinnedBench(t, "GITHUB_TOKEN", mint.GitHub()), mint.GitHub()
	b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
	b.write(dotenv, "PORT=80\nGITHUB_TOKEN="+fresh+"\n")
	for range 2 { // the second time, the ledger has it
		b.table("reappeared GITHUB_TOKEN", "unexpected GITHUB_TOKEN")
		if plan := b.planned(Request{Only: []string{"GITHUB_TOKEN"}}); len(plan.Undecided) != 2 {
			t.Errorf("the plan has %v as undecided, want both values", plan.Undecided)
		}
	}
	b.declare(oneAgentOf + b.pin("GITHUB_TOKEN", b.key, fresh) + "]}]")
	b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
}

func TestAValueThatWasIgnoredOrAwayAtTheRemovalIsNotNew(t *testing.T) {
	b := newPinnedBench(t, "DB_PASSWORD", "postgres")
	inventory, other := oneAgentOf+b.pin("DB_PASSWORD", b.key)+"]}]\n", b.read(otherProject)
	b.declare(inventory + "ignore: [{path: /home/agent/shop, reason: r}]")
	b.table("pending DB_PASSWORD")
	b.write(otherProject, "")
	b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
	b.write(otherProject, other)
	b.table("gone DB_PASSWORD")
	b.declare(inventory)
	b.table("unexpected DB_PASSWORD", "gone DB_PASSWORD")
}

func TestTheLedgerCannotMakeAPinnedEntryTakeAnotherValue(t *testing.T) {
	for what, c := range map[string]struct {
		removed time.Time
		after   []string
	}{
		"recorded as pending": {time.Time{}, []string{"unexpected DB_PASSWORD", "gone DB_PASSWORD"}},
		"recorded as removed": {time.Now(), []string{"reappeared DB_PASSWORD"}},
	} {
		t.Run(what, func(t *testing.T) {
			b := newPinnedBench(t, "DB_PASSWORD", "postgres")
			b.Must(b.store().Update(func(l *ledger.Ledger) {
				l.Keys = append(l.Keys, &ledger.Key{
					Fingerprint: b.fingerprintOf("postgres"), Declaration: ledger.Declaration{Agent: "bot", Name: "DB_PASSWORD", Action: "delete"},
					Kind: "password", Root: b.Root, FirstSeen: time.Now(), Removed: c.removed,
				})
			}))
			b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
			b.table(c.after...)
			b.write(dotenv, "DB_PASSWORD="+mint.GitHub()+"\n")
			if b.status("DB_PASSWORD") != "reappeared" {
				t.Error("the other value has kept the name from being recorded as removed")
			}
		})
	}
}

func newWeakBench(t *testing.T, entries string) *bench {
	return newBench(t, entries, map[string]string{dotenv: "PORT=80\nDB_PASSWORD=" + weakPassword + "\n", otherProject: "PORT=81\nPOSTGRES_PASSWORD=" + weakPassword + "\n"})
}

func TestAGuessableValueIsAnotherKeyUnderAnotherName(t *testing.T) {
	b := newWeakBench(t, deleteWeak)
	own, other := b.read(dotenv), b.read(otherProject)
	b.table("unexpected POSTGRES_PASSWORD", "pending DB_PASSWORD")
	plan := b.planned(Request{}, "edit "+dotenv)
	if !strings.Contains(fmt.Sprint(plan.Warnings), otherProject) {
		t.Errorf("the warnings %q do not name %s", plan.Warnings, otherProject)
	}
	if done := b.apply(plan, Done, ""); done.Verdict != "findings" {
		t.Errorf("the verdict is %s, want findings", done.Verdict)
	}
	b.is(otherProject, other)
	b.table("unexpected POSTGRES_PASSWORD", "gone DB_PASSWORD")

	b.declare(oneAgentOf + deleteWeak + "]}]\nignore: [{fingerprint: '" + b.fingerprintOf(weakPassword) + "', reason: r}]")
	b.table("gone DB_PASSWORD")
	b.write(dotenv, own)
	b.table("reappeared DB_PASSWORD")
	b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")

	b.declare(oneAgentOf + deleteWeak + ", {name: POSTGRES_PASSWORD, action: delete}]}]")
	b.table("pending POSTGRES_PASSWORD", "gone DB_PASSWORD")
	b.apply(b.planned(Request{}, "edit "+otherProject), Done, "")
	b.write(otherProject, other)
	b.table("reappeared POSTGRES_PASSWORD", "gone DB_PASSWORD")
}

func TestAGuessableValueCanBeKeptUnderAnotherName(t *testing.T) {
	b := newWeakBench(t, deleteWeak+", {name: POSTGRES_PASSWORD, action: keep, reason: r, kind: password}")
	b.table("pending DB_PASSWORD", "expected POSTGRES_PASSWORD")
	b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
	b.table("expected POSTGRES_PASSWORD", "gone DB_PASSWORD")
	history, err := b.store().Load()
	b.Must(err)
	if record := history.Key(b.fingerprintOf(weakPassword)); record == nil || record.Removed.IsZero() {
		t.Errorf("the ledger has %+v, want the key as removed", record)
	}
}

func TestAGuessableValueIsChangedOnlyUnderADeclaredName(t *testing.T) {
	for _, c := range []struct {
		what, entry string
		steps       []string
	}{
		{"pinned", "{name: DB_PASSWORD, action: delete, fingerprint: 'PIN'}", []string{"edit " + dotenv}},
		{"in a listed folder", "{name: DB_PASSWORD, action: delete, in: /home/agent}", []string{"edit " + dotenv}},
		{"a label that lists no file", "{name: old password, action: delete, fingerprint: 'PIN'}", []string{"manual " + dotenv, "manual " + otherProject}},
		{"a label that lists its file", "{name: old password, action: delete, fingerprint: 'PIN', in: " + dotenv + "}", []string{"edit " + dotenv}},
		{"a stray copy of a kept key", "{name: DB_PASSWORD, action: keep, reason: r, kind: password, in: " + dotenv + "}", []string{"manual " + otherProject}},
	} {
		t.Run(c.what, func(t *testing.T) {
			b := newWeakBench(t, "")
			b.declare(oneAgentOf + strings.ReplaceAll(c.entry, "PIN", b.fingerprintOf(weakPassword)) + "]}]")
			b.planned(Request{}, c.steps...)
		})
	}
}

func TestARandomValueTooShortForATraceIsStillFollowed(t *testing.T) {
	value := mint.Opaque(16)
	b := newBench(t, deleteWeak, map[string]string{dotenv: "PORT=80\nDB_PASSWORD=" + value + "\n", otherProject: "PORT=81\nPOSTGRES_PASSWORD=" + value + "\n"})
	b.planned(Request{}, "edit "+dotenv, "edit "+otherProject)
}
