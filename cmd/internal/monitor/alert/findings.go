// Package alert tells people when a machine's findings change, through a
// webhook and a file of metrics.
package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// What a Finding is, besides the statuses of a key.
const (
	statusGap    = "gap"
	statusError  = "error"
	statusProbe  = "probe"
	statusAgent  = "agent"
	statusAccess = "access"
)

// A Finding is one thing that is wrong, in a form that outlasts a restart or a refreshed token.
type Finding struct {
	Status      string `json:"status"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Agent       string `json:"agent,omitempty"`
	Name        string `json:"name,omitempty"`
	Kind        string `json:"kind,omitempty"`
	// Places have no line numbers and no process ids.
	Places []string  `json:"places,omitempty"`
	Since  time.Time `json:"since"`
	// LastSeen and PIDs are those of the latest run that saw it.
	LastSeen time.Time `json:"last_seen,omitzero"`
	PIDs     []int     `json:"pids,omitempty"`
	// InMemoryOnly is how the earlier tokens of a login linger.
	InMemoryOnly bool `json:"in_memory_only,omitempty"`
	// Remains is the status of a key that is still here though its finding has ended: revoked or ignored.
	Remains inventory.Status `json:"remains,omitempty"`
	// Text is one line for a person.
	Text string `json:"text"`

	row *inventory.Row
}

const (
	maxPlaces     = 200
	processPrefix = "process "
)

// placeOf names a sighting's file, or its process by what stays the same when that restarts.
func placeOf(s scan.Sighting) string {
	if s.Path != "" && s.Source != scan.SourceOpenFile {
		return s.Path
	}
	return processPrefix + cmp.Or(s.Unit, s.Process+" of "+s.User)
}

func findingsOf(report *inventory.Report) (findings []Finding) {
	for i := range report.Keys {
		if row := &report.Keys[i]; row.Status.IsFinding() {
			findings = append(findings, keyFinding(row))
		}
	}
	gaps := withoutHalfWritten(report.Gaps, findings)
	findings = append(findings, exposuresOf(report)...)
	for _, probe := range report.Probes {
		if probe.Result == inventory.Fail || probe.Result == inventory.Unproved {
			findings = append(findings, probeFinding(probe))
		}
	}
	byText := map[string]int{}
	for _, gap := range gaps {
		place := gap.Path
		if gap.PID != 0 {
			place = strings.TrimSpace(processPrefix + cmp.Or(gap.Unit, gap.Path))
		}
		f := Finding{Status: statusGap, Name: gap.Reason, Places: []string{place}, Text: "gap: " + strings.TrimPrefix(place+": "+gap.Reason, ": ")}
		if _, listed := byText[f.Text]; !listed {
			byText[f.Text], findings = len(findings), append(findings, f)
		}
		if gap.PID != 0 {
			findings[byText[f.Text]].PIDs = append(findings[byText[f.Text]].PIDs, gap.PID)
		}
	}
	return findings
}

// probeFinding leaves the cause out of what makes it the same, as a path that is down fails in many ways.
func probeFinding(probe inventory.Probe) Finding {
	f := Finding{Status: statusProbe, Agent: probe.Agent, Name: probe.Name, Kind: string(probe.Result)}
	if probe.Anonymous {
		f.Name += anonymousSuffix
	}
	// But a gateway that starts to let calls through is news.
	if probe.Reason == gateway.ReasonNotDenied {
		f.Kind = probe.Reason
	}
	f.Text = fmt.Sprintf("probe %s of %s: %s: %s", f.Name, probe.Agent, probe.Result, probe.Cause)
	return f
}

const anonymousSuffix = " (no identity)"

func keyFinding(row *inventory.Row) Finding {
	f := Finding{Status: string(row.Status), Fingerprint: row.Fingerprint, Agent: row.Agent, Name: row.Name, Kind: row.Kind, Since: row.Since, row: row}
	f.InMemoryOnly = len(row.Sightings) > 0 && !slices.ContainsFunc(row.Sightings, func(s inventory.Sighting) bool { return s.Source != scan.SourceMemory })
	var worded []string
	for _, s := range row.Sightings[:min(len(row.Sightings), maxPlaces)] {
		if row.Status == inventory.Misplaced && !s.Misplaced {
			continue
		}
		// A link's name outlasts a target that is swapped at each refresh, as in a pod.
		if f.Places = append(f.Places, s.Aliases...); len(s.Aliases) == 0 {
			f.Places = append(f.Places, placeOf(s.Sighting))
		}
		if s.PID == 0 {
			worded = append(worded, s.Path)
		} else {
			f.PIDs = append(f.PIDs, s.PID)
			worded = append(worded, fmt.Sprintf("%s of pid %d (%s)", strings.TrimSpace(string(s.Source)+" "+s.Path), s.PID, cmp.Or(s.Unit, s.Process)))
		}
	}
	slices.Sort(f.Places)
	f.Places, worded = slices.Compact(f.Places), slices.Compact(worded)
	f.Text = fmt.Sprintf("%s: %s", row.Status, cmp.Or(row.Name, "a key"))
	if details := strings.Fields(row.Kind + " " + row.Fingerprint); len(details) > 0 {
		f.Text += " (" + strings.Join(details, ", ") + ")"
	}
	if row.Agent != "" {
		f.Text += " of " + row.Agent
	}
	const listed = 3
	if len(worded) > listed {
		worded = append(worded[:listed], display.Count(len(worded)-listed, "more place"))
	}
	if len(worded) > 0 {
		f.Text += " in " + strings.Join(worded, ", ")
	}
	// One more right is news, as one more place is.
	if row.Rights != nil && len(row.Rights.Excess) > 0 {
		f.Places = append(f.Places, row.Rights.Excess[:min(len(row.Rights.Excess), maxPlaces)]...)
		f.Text += "; it can do more than is declared: " + strings.Join(row.Rights.Excess[:min(len(row.Rights.Excess), listed)], "; ")
	}
	if len(row.RevivedBy) > 0 {
		f.Text += "; it can come back from " + row.RevivedBy[0]
	}
	return f
}

// continueFrom takes over what an earlier run knew, and reports whether the key has spread since.
// Processes come and go, so one that has held the key stays among its places.
func (f *Finding) continueFrom(earlier Finding, partial bool) (spread bool) {
	known := lineagesOf(earlier)
	// A key that nobody has declared gets copied as it is used; its one alert is enough.
	spread = f.Fingerprint != "" && f.Status != string(inventory.Unexpected) && len(earlier.Places) < maxPlaces &&
		slices.ContainsFunc(f.Places, func(place string) bool { return !known[lineageOf(place)] })
	for _, place := range earlier.Places {
		if (partial || strings.HasPrefix(place, processPrefix)) && len(f.Places) < maxPlaces && !slices.Contains(f.Places, place) {
			f.Places = append(f.Places, place)
		}
	}
	if f.Since = earlier.Since; partial {
		f.PIDs = slices.Compact(slices.Sorted(slices.Values(append(f.PIDs, earlier.PIDs...))))
		f.InMemoryOnly = false
	}
	return spread
}
