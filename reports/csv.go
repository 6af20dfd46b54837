package reports

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// Columns are only ever added at the end.
var csvColumns = strings.Fields(`type host host_verdict swept agent name status action kind fingerprint key_id owner reason review_by
	readable_by machines count places first_seen removed revoked approved_by change notes host_notes overdue revoked_on`)

const (
	csvPlaces = 50
	// maxCell is below the 32,767 characters from which a spreadsheet starts a new row.
	maxCell = 30000
)

// writeCSV has a line for each claim on each machine, one for each problem, and one for a machine that has neither.
func writeCSV(w io.Writer, f *fleet.Fleet) error {
	out, mentioned := csv.NewWriter(w), map[*fleet.Host]bool{}
	_ = out.Write(csvColumns) // Error has it
	write := func(h *fleet.Host, cells map[string]string) {
		if mentioned[h] = true; h != nil {
			if cells["host"], cells["host_verdict"] = h.Name, string(h.Verdict); h.Report != nil {
				cells["swept"] = stamp(h.Report.Started)
				cells["host_notes"] = joined("; ", after("swept ", scopeOf(h.Report)), strings.Join(h.Problems, "; "))
			}
		}
		line := make([]string, len(csvColumns))
		for i, column := range csvColumns {
			line[i] = inert(cells[column])
		}
		_ = out.Write(line)
	}
	for _, key := range f.Keys {
		machines := strconv.Itoa(len(key.Hosts()))
		for _, c := range key.Claims {
			cells := claimCells(c)
			cells["machines"], cells["change"] = machines, f.Changes.KindOf(c)
			write(c.Host, cells)
		}
	}
	for p := range problemsOf(f) {
		write(p.host, map[string]string{"type": p.sort, "agent": p.agent, "name": p.name, "places": p.path, "notes": joined(". ", p.say, p.advice)})
	}
	for _, h := range f.Hosts {
		if !mentioned[h] {
			write(h, map[string]string{"type": "host"})
		}
	}
	writeDepartures(f, write)
	out.Flush()
	return out.Error()
}

func claimCells(c *fleet.Claim) map[string]string {
	var approvers []string
	for _, run := range c.Runs {
		approvers = append(approvers, run.Approvers...)
	}
	return map[string]string{
		"type": "key", "agent": c.Agent, "name": c.Name, "status": string(c.Status), "action": c.Action, "kind": c.Kind,
		"fingerprint": c.Fingerprint, "key_id": c.Host.Report.KeyID, "owner": c.Owner, "reason": reasonOf(c), "review_by": c.Expires,
		"readable_by": strings.Join(c.ReadableBy, " "), "count": strconv.Itoa(c.Count), "places": strings.Join(placesOf(c.Row, csvPlaces), " | "),
		"first_seen": stamp(c.FirstSeen), "removed": stamp(c.Removed), "revoked": stamp(c.Revoked), "approved_by": strings.Join(distinct(approvers), " "),
		"notes": strings.Join(remarksOf(c.Row, c.Host.Report.Started), " | "), "overdue": yes(c.Overdue),
		"revoked_on": map[bool]string{true: cmp.Or(c.RevokedOn, c.Host.Name)}[c.Revocation == "revoked"],
	}
}

// writeDepartures adds the keys that only the earlier reports have a row for.
func writeDepartures(f *fleet.Fleet, write func(*fleet.Host, map[string]string)) {
	if f.Changes == nil {
		return
	}
	hosts := map[string]*fleet.Host{}
	for _, h := range f.Hosts {
		hosts[h.Name] = h
	}
	for _, way := range []string{fleet.Unseen, fleet.Gone} {
		for _, c := range f.Changes.Of(way) {
			for _, name := range c.Hosts {
				if c.Status == "" {
					write(hosts[name], map[string]string{
						"type": "earlier-key", "agent": c.Agent, "name": c.Name, "kind": c.Kind, "fingerprint": c.Fingerprint, "key_id": c.KeyID, "change": way, "notes": c.Why,
					})
				}
			}
		}
	}
	for _, left := range f.Changes.Uncompared {
		write(nil, map[string]string{"type": "not-compared", "host": left.Host, "notes": left.Reason})
	}
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Where the decimal mark is a comma, a spreadsheet starts a cell at each semicolon, quoted or not.
var formulaStart = regexp.MustCompile(`(^|;)([ "]*[-=+@－＝＋＠])`)

// inert keeps a cell on its line, and puts an apostrophe before whatever could start a formula.
func inert(text string) string {
	if text = display.Escape(text); len(text) > maxCell {
		text = strings.ToValidUTF8(text[:maxCell], "") + "…"
	}
	if text == "" || text[0] >= 'A' && text[0] <= 'z' && !strings.Contains(text, ";") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}
