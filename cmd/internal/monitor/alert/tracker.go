package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// A Run is the outcome of one sweep: a report, an error, or both.
type Run struct {
	Started time.Time
	Report  *inventory.Report
	// Audit takes the place of Report in a run that read the gateway's logs.
	Audit *logaudit.Result
	Err   error
	// Quick says that only some changes were read, so it can add findings and end none.
	Quick bool
}

// complete reports whether the run looked at everything that it can.
func (r Run) complete() bool {
	if r.Err != nil || r.Quick {
		return false
	}
	if r.Audit != nil {
		return auditComplete(r.Audit)
	}
	for _, gap := range r.Report.Gaps {
		if gap.Path == "" && gap.PID == 0 { // the time limit, or another that ends a sweep
			return false
		}
	}
	return true
}

// A Tracker is what is kept from run to run.
type Tracker struct {
	Open []Finding `json:"open"`
	// Outbox has the messages that are yet to be sent, oldest first.
	Outbox       []string  `json:"outbox,omitempty"`
	LastQueued   time.Time `json:"last_queued,omitzero"`
	LastComplete time.Time `json:"last_complete,omitzero"`
	// Revoked counts the keys of that status in the last complete run.
	Revoked int `json:"revoked,omitempty"`
}

// A Change is what one run has altered.
type Change struct {
	Time     time.Time `json:"time"`
	Host     string    `json:"host"`
	New      []Finding `json:"new"`
	Resolved []Finding `json:"resolved"`
	// Open counts all findings, the new ones too.
	Open int `json:"open"`
}

// Empty reports whether nothing has changed.
func (c Change) Empty() bool { return len(c.New)+len(c.Resolved) == 0 }

// Update takes in a run, and sets Since in the rows of its report.
func (t *Tracker) Update(run Run, host string) Change {
	var seen []Finding
	if run.Report != nil {
		seen = findingsOf(run.Report)
	} else if run.Audit != nil {
		seen = auditFindings(run.Audit)
	}
	if run.Err != nil {
		cause, _, _ := strings.Cut(run.Err.Error(), "\n")
		seen = append(seen, Finding{Status: statusError, Text: "error: " + cause})
	}
	change := Change{Time: run.Started, Host: host, New: []Finding{}, Resolved: []Finding{}}
	before, complete := indexOf(t.Open), run.complete()
	earlier := t.pair(seen)
	for i := range seen {
		f := &seen[i]
		news := earlier[i] == nil && (!f.InMemoryOnly || !before.repeats(*f))
		if f.Since, f.LastSeen = cmp.Or(f.Since, run.Started), run.Started; earlier[i] != nil {
			news = f.continueFrom(*earlier[i], !complete || earlier[i].LastSeen.After(run.Started))
		}
		if f.row != nil && f.row.Since.IsZero() {
			f.row.Since = f.Since
		}
		if news {
			change.New = append(change.New, *f)
		}
	}
	now, remaining := indexOf(seen), remainingKeys(run.Report)
	for _, f := range t.Open {
		if f.mayRemain(run, complete, seen, now) {
			seen = append(seen, f)
			now.add(f)
		} else if !f.InMemoryOnly || !now.repeats(f) {
			f.Remains = remaining[f.Fingerprint]
			change.Resolved = append(change.Resolved, f)
		}
	}
	if t.Open, change.Open = seen, len(seen); complete {
		t.LastComplete, t.Revoked = run.Started, 0
		for _, status := range remaining {
			if status == inventory.Revoked {
				t.Revoked++
			}
		}
	}
	return change
}

// remainingKeys has, by fingerprint, the keys to remove that are here and are no finding.
func remainingKeys(report *inventory.Report) map[string]inventory.Status {
	remaining := map[string]inventory.Status{}
	for i := 0; report != nil && i < len(report.Keys); i++ {
		if row := &report.Keys[i]; row.Status == inventory.Revoked || row.Status == inventory.Ignored {
			remaining[row.Fingerprint] = row.Status
		}
	}
	return remaining
}

// pair returns the open finding that each of seen continues, if any, and leaves the others in Open.
func (t *Tracker) pair(seen []Finding) []*Finding {
	earlier := make([]*Finding, len(seen))
	open := pool{t.Open, make([]bool, len(t.Open))}
	takers := []func(Finding) *Finding{open.taker(Finding.byValue), open.taker(Finding.bySlot)}
	// A refreshed token continues its file's finding, though the old one is still in memory.
	for _, inMemoryOnly := range []bool{false, true} {
		for _, take := range takers {
			for i, f := range seen {
				if earlier[i] == nil && f.InMemoryOnly == inMemoryOnly {
					earlier[i] = take(f)
				}
			}
		}
	}
	t.Open = open.rest()
	return earlier
}

// mayRemain keeps a run that could not see a finding from announcing its end.
func (f Finding) mayRemain(run Run, complete bool, seen []Finding, now index) bool {
	switch {
	case run.Quick || f.LastSeen.After(run.Started):
		return true
	case f.Status == statusError:
		return false
	case f.Status == string(inventory.Excessive) && slices.ContainsFunc(seen, func(gap Finding) bool {
		return gap.Status == statusGap && gap.Agent == f.Agent && gap.Name == f.Name
	}):
		return true
	case f.Status == statusProbe && strings.HasSuffix(f.Name, anonymousSuffix):
		// That call is made only once the probe itself passes.
		return !complete || slices.ContainsFunc(seen, func(other Finding) bool {
			return other.Status == statusProbe && other.Agent == f.Agent && other.Name+anonymousSuffix == f.Name
		})
	}
	return !complete || f.Status != statusGap && now.hides(f)
}

// Files returns the files of the open findings. A sweep must read them again to tell whether those have ended.
func (t *Tracker) Files() (paths []string) {
	for _, f := range t.Open {
		for _, place := range f.Places {
			if f.Fingerprint != "" && strings.HasPrefix(place, "/") {
				paths = append(paths, place)
			}
		}
	}
	return paths
}

// maxOutbox bounds what piles up while the webhook is down. The first message says when the trouble began.
const maxOutbox = 20

// Queue adds the message that a change calls for, or a reminder if one is due.
func (t *Tracker) Queue(change Change, remind time.Duration) {
	message := change.Message()
	if change.Empty() {
		if len(t.Open) == 0 || len(t.Outbox) > 0 || !t.LastQueued.IsZero() && (remind == 0 || change.Time.Sub(t.LastQueued) < remind) {
			return
		}
		message = fmt.Sprintf("keysweep on %s: still %s", display.Escape(change.Host), display.Count(len(t.Open), "finding")) + list(t.Open, "", true)
	}
	if t.Outbox, t.LastQueued = append(t.Outbox, message), change.Time; len(t.Outbox) > maxOutbox {
		t.Outbox = slices.Delete(t.Outbox, 1, 2)
	}
}

// Message words a change. It has no control characters but its own line ends.
func (c Change) Message() string {
	headline := fmt.Sprintf("%d new, %d resolved, %d open", len(c.New), len(c.Resolved), c.Open)
	if c.Open == 0 && !slices.ContainsFunc(c.Resolved, func(f Finding) bool { return f.Remains != "" }) {
		headline = "recovered, and clean again"
	}
	text := fmt.Sprintf("keysweep on %s: %s", display.Escape(c.Host), headline) + list(c.New, "", false) + list(c.Resolved, "resolved, was ", false)
	if slices.ContainsFunc(c.New, func(f Finding) bool { return f.Status == statusGap && cmp.Or(f.Places...) != "" }) {
		text += "\n" + gapcode.HowToAccept
	}
	return text
}

var stillHere = map[inventory.Status]string{
	inventory.Revoked: "revoked at its issuer, and still here in packed copies; was ",
	inventory.Ignored: "ignored, and still here; was ",
}

func list(findings []Finding, prefix string, since bool) string {
	const listed, longestLine = 8, 400
	var text strings.Builder
	for _, f := range findings[:min(len(findings), listed)] {
		text.WriteString("\n- " + cmp.Or(stillHere[f.Remains], prefix) + display.Shorten(display.Escape(f.Text), longestLine))
		if since {
			text.WriteString("; since " + f.Since.UTC().Format(display.DateAndTime))
		}
	}
	if len(findings) > listed {
		fmt.Fprintf(&text, "\n- and %d more", len(findings)-listed)
	}
	return text.String()
}
