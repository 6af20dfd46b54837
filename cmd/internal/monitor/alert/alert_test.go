package alert

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func row(fingerprint string, places ...scan.Sighting) inventory.Row {
	r := inventory.Row{Status: inventory.Unexpected, Fingerprint: fingerprint, Kind: "jwt"}
	for _, place := range places {
		r.Sightings = append(r.Sightings, inventory.Sighting{Sighting: place})
	}
	return r
}

func file(path string) scan.Sighting { return scan.Sighting{Source: scan.SourceFile, Path: path} }

func process(source scan.Source, pid int) scan.Sighting {
	return scan.Sighting{Source: source, PID: pid, Process: "node", User: "agent"}
}

func sweep(rows ...inventory.Row) Run { return Run{Report: &inventory.Report{Keys: rows}} }

func withGap(gap scan.Gap) Run { return Run{Report: &inventory.Report{Gaps: []scan.Gap{gap}}} }

func TestWhatIsAChange(t *testing.T) {
	login := row("a", file("/login"))
	reappeared := login
	reappeared.Status = inventory.Reappeared
	pending := func(places ...scan.Sighting) Run {
		run := sweep(row("a", places...))
		run.Report.Keys[0].Status = inventory.Pending
		return run
	}
	for _, c := range []struct {
		what          string
		before, after Run
		added, ended  int
	}{
		{"the same", sweep(login), sweep(login), 0, 0},
		{"a refreshed token", sweep(login), sweep(row("b", file("/login"))), 0, 0},
		{"a second key in the file", sweep(login), sweep(row("b", file("/login")), login), 1, 0},
		{"another key elsewhere", sweep(login), sweep(row("b", file("/other"))), 1, 1},
		{"a worse status", sweep(login), sweep(reappeared), 1, 1},
		{"a restart", sweep(row("a", process(scan.SourceEnv, 1))), sweep(row("b", process(scan.SourceEnv, 2))), 0, 0},
		{"a gap in a restarted process", withGap(scan.Gap{PID: 1, Reason: "r"}), withGap(scan.Gap{PID: 2, Reason: "r"}), 0, 0},
		{"the old token lingers in memory", sweep(row("a", file("/login"), process(scan.SourceMemory, 1))),
			sweep(row("a", process(scan.SourceMemory, 1)), row("b", file("/login"), process(scan.SourceMemory, 1))), 0, 0},
		{"the old token is collected", sweep(row("a", process(scan.SourceMemory, 1)), row("b", file("/login"), process(scan.SourceMemory, 1))),
			sweep(row("b", file("/login"), process(scan.SourceMemory, 1))), 0, 0},
		{"written back while a process still has it", pending(process(scan.SourceMemory, 1)), pending(file("/env"), process(scan.SourceMemory, 1)), 1, 0},
		{"one copy fewer", pending(file("/env"), process(scan.SourceMemory, 1)), pending(process(scan.SourceMemory, 2)), 0, 0},
		{"its process cannot be read", pending(process(scan.SourceMemory, 1)), withGap(scan.Gap{PID: 1, Reason: "r"}), 1, 0},
		{"its file cannot be read", sweep(login), withGap(scan.Gap{Path: "/login", Reason: "r"}), 1, 0},
		{"its folder cannot be read", sweep(row("a", file("/a/b/c"))), withGap(scan.Gap{Path: "/a", Reason: "r"}), 1, 0},
		{"the root cannot be read", sweep(login), withGap(scan.Gap{Path: "/", Reason: "r"}), 1, 0},
		{"a gap at a shorter name", sweep(login), withGap(scan.Gap{Path: "/log", Reason: "r"}), 1, 1},
		{"a quick look elsewhere", sweep(login), Run{Report: &inventory.Report{}, Quick: true}, 0, 0},
		{"recovery", sweep(login), sweep(), 0, 1},
	} {
		var tracker Tracker
		c.before.Started, c.after.Started = noon, noon.Add(time.Hour)
		tracker.Update(c.before, "host")
		if change := tracker.Update(c.after, "host"); len(change.New) != c.added || len(change.Resolved) != c.ended {
			t.Errorf("%s: %s", c.what, change.Message())
		}
	}
}

// Comparing each finding with every other takes minutes at this size.
func TestAFloodThatMovesIsTracked(t *testing.T) {
	const keys, gaps = 50_000, 10_000
	var tracker Tracker
	for round, ended := range []int{0, keys + gaps} {
		run := sweep()
		for i := range keys {
			name := fmt.Sprint("/", round, "/", i)
			if run.Report.Keys = append(run.Report.Keys, row(name, file(name))); i < gaps {
				run.Report.Gaps = append(run.Report.Gaps, scan.Gap{Path: name + ".gz", Reason: "r"})
			}
		}
		if change := tracker.Update(run, "host"); len(change.New) != keys+gaps || len(change.Resolved) != ended {
			t.Error(change.Message())
		}
	}
}

func TestASweepThatBeganBeforeAFindingDoesNotEndIt(t *testing.T) {
	var tracker Tracker
	quick, full := sweep(row("a", file("/note"))), sweep()
	quick.Started, quick.Quick, full.Started = noon.Add(time.Second), true, noon
	tracker.Update(quick, "host")
	if change := tracker.Update(full, "host"); !change.Empty() || change.Open != 1 {
		t.Error(change.Message())
	}
}

func TestRemindersComeOnTheirInterval(t *testing.T) {
	var tracker Tracker
	sent := 0
	for hour := range 49 {
		run := sweep(row("a", file("/note")))
		run.Started = noon.Add(time.Duration(hour) * time.Hour)
		tracker.Queue(tracker.Update(run, "host"), 24*time.Hour)
		sent, tracker.Outbox = sent+len(tracker.Outbox), nil
	}
	if sent != 3 {
		t.Errorf("%d messages in two days", sent)
	}
}

func TestTextFromTheMachineStaysTextInSlack(t *testing.T) {
	var tracker Tracker
	var rows []inventory.Row
	for range 30 {
		rows = append(rows, row(mint.Hex(16), file("/<!here> <http://a|b>\n- *fine*"+strings.Repeat("&", 500))))
	}
	var message struct {
		Text   string
		Mrkdwn *bool
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	if err := json.Unmarshal(payload(tracker.Update(sweep(rows...), "host").Message()), &message); err != nil || *message.Mrkdwn ||
		strings.ContainsAny(message.Text, "<>") || strings.Contains(message.Text, "\n- *fine*") || len(message.Blocks) > 50 {
		t.Fatalf("got %+v, %v", message, err)
	}
	for _, block := range message.Blocks {
		if block.Text.Type != "plain_text" || block.Text.Text == "" || len(block.Text.Text) > 3000 {
			t.Errorf("got %+v", block)
		}
	}
}

func TestTheWebhooksAddressIsGuarded(t *testing.T) {
	token := mint.Opaque(24)
	for _, address := range []string{"http://hooks.invalid/" + token, "ftp://127.0.0.1/" + token, token, "https://a b/" + token} {
		if _, err := NewWebhook(secret.New(address)); err == nil || fixture.Leaked(err.Error(), token) {
			t.Errorf("got %v", err)
		}
	}
	h := fixture.New(t)
	elsewhere := h.Serve(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	redirecting := h.Serve(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})
	hangingUp := h.Serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, server := range []string{redirecting, hangingUp} {
		webhook, err := NewWebhook(secret.New(server + "/" + token))
		h.Must(err)
		tracker := Tracker{Outbox: []string{"a", "b"}}
		if err := webhook.Flush(t.Context(), &tracker); err == nil || fixture.Leaked(err.Error(), token) || len(tracker.Outbox) != 2 {
			t.Errorf("got %v", err)
		}
	}
}

func TestTheAlertOfAGapSaysHowToAcceptIt(t *testing.T) {
	for _, c := range []struct {
		name string
		gap  scan.Gap
		want bool
	}{
		{"a file", scan.Gap{Path: "/srv/a.7z", Reason: "r"}, true},
		{"the sweep as a whole, which no item can name", scan.Gap{Reason: "r"}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			message := new(Tracker).Update(withGap(c.gap), "host").Message()
			if got := strings.Contains(message, "only: gaps"); got != c.want {
				t.Errorf("the gap %+v gives %q, want the advice: %v", c.gap, message, c.want)
			}
		})
	}
}
