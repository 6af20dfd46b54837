package logaudit

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestFindings(t *testing.T) {
	const hour = time.Hour
	for _, c := range []struct {
		name, want string
		add        func(l *logs)
	}{
		{"healthy", "", func(*logs) {}},
		{"two failures", "", func(l *logs) { l.call(hour, "t", 200, 500, 500) }},
		{"three failures", "failing-tool t 3", func(l *logs) { l.call(hour, "t", 200, 500, 401, 500) }},
		{"a tool that was mended", "", func(l *logs) { l.call(hour, "t", 500, 500, 500, 500, 200) }},
		{"a tool that failed and is no longer called", "", func(l *logs) { l.call(2*day, "t", 500, 500, 500) }},
		{"a tool that fails once a day", "failing-tool t 3", func(l *logs) {
			for days := range 3 {
				l.call(time.Duration(days)*day+hour, "t", 401)
			}
		}},
		{"a tool that nearly always fails", "failing-tool t 19", func(l *logs) { l.call(hour, "t", append(slices.Repeat([]int{500}, 19), 200)...) }},
		{"never ran", "never-ran t by bot 1", func(l *logs) { l.allow(hour, "t") }},
		{"never ran, before the window", "", func(l *logs) { l.allow(2*day, "t") }},
		{"in flight at the end", "", func(l *logs) { l.allow(time.Minute, "t") }},
		{"decided before the window and run in it", "", func(l *logs) { l.run(day-time.Second, "t", l.allow(day+time.Second, "t"), 200) }},
		{"no decision", "no-decision t 1", func(l *logs) { l.run(hour, "t", l.permit(), 200) }},
		{"no permit, at the very end", "no-decision t 1", func(l *logs) { l.run(0, "t", "", 200) }},
		{"ran twice", "ran-twice t by bot 1", func(l *logs) { l.call(hour, "t", 200); l.run(0, "t", fmt.Sprint("P", l.permits), 200) }},
		{"an old permit used again", "ran-twice t by bot 1", func(l *logs) {
			l.run(hour, "t", "P1", 200)
			l.decisions[0] = strings.Replace(l.decisions[0], "search", "t", 1)
		}},
		{"a second use that was refused", "", func(l *logs) {
			l.executions = append(l.executions, `{"time":"`+stamp(hour)+`","tool":"search","call":"c","permit":"P70","error":"the permit has been used"}`)
		}},
		{"lines that were shipped twice", "", func(l *logs) {
			l.decisions, l.executions = append(l.decisions, l.decisions[70]), append(l.executions, l.executions[70])
		}},
		{"denials from none", "denial-rise bot 10", func(l *logs) { l.deny(hour, "bot", 10) }},
		{"a few more denials", "", func(l *logs) { l.deny(hour, "bot", 9) }},
		{"as many denials as usual", "", func(l *logs) { l.deny(2*day+hour, "bot", 40); l.deny(day+hour, "bot", 40); l.deny(hour, "bot", 60) }},
		{"an agent with no baseline", "", func(l *logs) { l.deny(hour, "new", 500) }},
		{"an agent with an hour of baseline", "", func(l *logs) { l.deny(day+hour, "new", 1); l.deny(hour, "new", 500) }},
		{"a weekly agent", "", func(l *logs) { l.deny(7*day+hour, "weekly", 30); l.deny(hour, "weekly", 30) }},
		{"strangers", "denial-rise (unidentified) 50", func(l *logs) { l.deny(hour, "", 50) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := healthy()
			c.add(l)
			wantOutcome(t, l.audit(t, Options{}), c.want)
		})
	}
}

func TestAFailingToolIsDatedFromBeforeTheWindow(t *testing.T) {
	l := healthy()
	l.call(90*day, "t", 200, 500)
	l.call(time.Hour, "t", 500, 401)
	got := l.audit(t, Options{})
	if f := got.Findings[0]; !f.Since.Equal(end.Add(-90*day+time.Second)) || f.Status != 401 {
		t.Errorf("got %+v, want it since 90 days ago, with status 401", f)
	}
	want := Calls{Requester: "alice", Agent: "bot", Tool: "t", Allowed: 2, Failed: 2, Last: end.Add(-time.Hour + time.Second)}
	if !slices.Contains(got.Calls, want) {
		t.Errorf("got the calls %+v, want %+v among them", got.Calls, want)
	}
}

func TestLogsThatStartAtOtherTimes(t *testing.T) {
	week := Options{Window: 7 * day}
	l := healthy()
	l.run(3*day+time.Second, "search", l.permit(), 200)
	t.Run("a decision just before the start", func(t *testing.T) { wantOutcome(t, l.audit(t, week), "") })
	t.Run("no execution log", func(t *testing.T) { wantOutcome(t, audit(t, week, text(l.decisions)), "gap one-sided") })
	t.Run("no decision log", func(t *testing.T) { wantOutcome(t, audit(t, week, text(l.executions)), "gap one-sided") })
	l.decisions = l.decisions[24:]
	t.Run("a rotated file left out", func(t *testing.T) { wantOutcome(t, l.audit(t, week), "gap one-sided") })
	t.Run("one left out before the window", func(t *testing.T) { wantOutcome(t, l.audit(t, Options{}), "") })
}

func TestCallersAreComparedWithTheFleet(t *testing.T) {
	l := healthy()
	l.deny(time.Hour, "stray", 1)
	l.deny(2*day, "retired", 1)
	l.deny(2*day, "sub-7", 1)
	l.deny(time.Hour, "", 1)
	options := Options{Fleet: map[string]bool{"bot": true, "idle": false, "moved": true, "seldom": true}}
	options.Mapping.Names = map[string]string{"sub-7": "seldom"}
	wantOutcome(t, l.audit(t, options), "unknown-agent stray 1; silent-agent moved 0")
	wantOutcome(t, l.audit(t, Options{}), "")
}

func TestOrderAndTheDiskChangeNothing(t *testing.T) {
	l := healthy()
	l.call(time.Hour, "t", 500, 500, 500)
	l.allow(time.Hour, "lost")
	l.run(time.Hour, "stray", l.permit(), 200)
	l.deny(time.Hour, "bot", 20)
	// One permit's records are in one part, so these fill blocks.
	for range 3 * blockSize / recordSize {
		l.run(time.Hour, "search", "P60", 200)
	}
	want := l.audit(t, Options{})
	wantOutcome(t, want, "no-decision stray 1; ran-twice search by bot 1; failing-tool t 3; never-ran lost by bot 1; denial-rise bot 20")
	lines, options := slices.Concat(l.decisions, l.executions), Options{WorkDir: t.TempDir()}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), reflect.Swapper(lines))
	if got := audit(t, options, text(lines[:900]), text(lines[900:])); !reflect.DeepEqual(got, want) {
		t.Errorf("shuffled lines gave\n%+v\nwant\n%+v", got, want)
	}
	if left, _ := os.ReadDir(options.WorkDir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	options.WorkDir += "/missing"
	if _, err := Audit(t.Context(), write(t, text(lines)), withDefaults(t, options)); err == nil {
		t.Error("with nowhere to write, got a result and no error")
	}
}

func TestAnInterruptedAuditJudgesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got, err := Audit(ctx, write(t, text(healthy().decisions)), withDefaults(t, Options{}))
	must(t, err)
	wantOutcome(t, got, "gap interrupted")
}

func TestMadeUpNamesAreBoundedAndHideNoFinding(t *testing.T) {
	l := healthy()
	for i := range maxSubjects + 100 {
		l.decisions = append(l.decisions, fmt.Sprintf(`{"time":%q,"decision":"denied","agent":"new","tool":"t%d"}`, stamp(2*day), i))
	}
	l.call(time.Hour, "late", 500, 500, 500)
	got := l.audit(t, Options{})
	if wantOutcome(t, got, "failing-tool late 3"); !strings.Contains(strings.Join(got.Notes, " "), othersName) {
		t.Errorf("the notes are %q, want one about %s", got.Notes, othersName)
	}
}

func TestNoValueIsShown(t *testing.T) {
	keys := []string{mint.GitHub(), mint.SlackBot(), mint.Anthropic("api03"), mint.Hex(32), mint.Opaque(40), mint.UUID()}
	l := healthy()
	for _, key := range keys {
		l.call(time.Hour, "get "+key, 500, 500, 500)
		l.call(time.Hour, strings.Repeat("a ", 95)+key, 200)
		l.decisions = append(l.decisions, "not JSON "+key, strings.ReplaceAll(
			`{"time":"`+stamp(0)+`","decision":"allowed","agent":"K","requester":"me:K@host.example","approver":"x=K","tool":{"a":"K"},"permit":"K","reason":"K","arguments":{"k":"K"}}`, "K", key))
		l.executions = append(l.executions, strings.ReplaceAll(`{"time":"`+stamp(0)+`","tool":"t","call":"K","permit":"K","status":"K","error":"K"}`, "K", key))
	}
	paths := write(t, text(l.decisions), text(l.executions))
	must(t, os.Rename(paths[0], paths[0]+"-"+keys[0]))
	got, err := Audit(t.Context(), []string{paths[0] + "-" + keys[0], paths[1]}, withDefaults(t, Options{Fleet: map[string]bool{}}))
	must(t, err)
	document, _ := json.Marshal(got)
	for i, key := range keys {
		if fixture.Leaked(string(document), key) {
			t.Errorf("key %d is in the result", i)
		}
	}
	if names := slices.CompactFunc(got.Findings, func(a, b Finding) bool { return a.Subject() == b.Subject() }); len(names) != 2*len(keys)+2 {
		t.Errorf("got %s, want masked names that can be told apart", outcome(got))
	}
}

func TestUsualNamesAreShown(t *testing.T) {
	set, err := allRules()
	must(t, err)
	for _, name := range []string{
		"U04ABCD9XYZ", "jsmith42@example.com", "github/create_pull_request_review", "getJiraIssueRemoteIssueLinks", "s3_list_objects_v2", "Zoë Müller",
		"system:serviceaccount:agents:infra-agent", "spiffe://cluster.local/ns/agents/sa/bot", "mcp__k8s__get_pods", "agent-prod-eu-west-1",
	} {
		if got := maskName(set, name); got != name {
			t.Errorf("%q is shown as %q", name, got)
		}
	}
}

func TestTheLastCallBeforeAPauseIsJudgedOnceTheLogsGoOn(t *testing.T) {
	l := &logs{}
	l.call(4*day, "t", 200)
	l.allow(3*day, "lost")
	l.run(3*day, "stray", l.permit(), 200)
	wantOutcome(t, l.audit(t, Options{}), "")
	l.call(day+time.Hour, "t", 200)
	wantOutcome(t, l.audit(t, Options{}), "no-decision stray 1; never-ran lost by bot 1")
	l.call(0, "t", 200)
	wantOutcome(t, l.audit(t, Options{}), "")
}
