package reports

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// readers is empty where the question does not arise.
func (p *page) readers(row inventory.Row) string {
	if len(row.Sightings) == 0 || len(p.report.Agents)+len(row.ReadableBy) == 0 {
		return ""
	}
	return cmp.Or(strings.Join(row.ReadableBy, ", "), "no agent")
}

func lifeOf(row inventory.Row, now time.Time) string {
	const day = 24 * time.Hour
	until, left := row.ValidUntil.UTC().Format(display.DateAndTime), row.ValidUntil.Sub(now)
	switch {
	case row.Endless:
		return "never expires"
	case row.ValidUntil.IsZero():
		return ""
	case left <= 0:
		return "expired on " + until + ", according to the key itself"
	case left < day:
		return "valid until " + until
	}
	return fmt.Sprintf("valid until %s (%s)", until, display.Count(int(left/day), "day"))
}

func (p *page) rights(r *inventory.Rights) {
	if r == nil {
		return
	}
	text, style := "rights: ", yellow
	switch {
	case r.Verdict == inventory.RightsUnverified:
		text, style = text+"unverified (use --online to check)", plain
	case r.Verdict == inventory.RightsExcessive:
		text, style = text+"more than is declared", red
	case r.Verdict != inventory.RightsAsDeclared:
		text += "not proved"
	case r.Of == declared.RightsInCluster:
		text, style = text+"read-only", green
	default:
		text, style = text+"as declared", green
	}
	if r.Identity != "" {
		text += ", as " + r.Identity
	}
	if r.Why != "" {
		text += "; " + r.Why
	}
	if p.paragraph(indent, style, text); r.Personal {
		p.paragraph(indent, yellow, "This is a personal token: it can read and write everything that its owner can.")
	}
	p.someLines(len(r.Excess), listedGaps, "more right", func(i int) { p.paragraph("  ! ", yellow, r.Excess[i]) })
	if len(r.Names) > 0 {
		p.paragraph(indent, plain, "it can fetch "+p.some(r.Names, 2*listedGaps))
	}
}
