package reports

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// reviewDays is how far ahead a review counts as due.
const reviewDays = 30

const noOwner = "no owner"

// A review is a date in the inventories that has passed, or soon will: that of a key, an accepted access or an ignore.
type review struct {
	Owner, Date, Agent, What, Reason string
	// IsKey says that What is a key's name.
	IsKey bool
}

type dueReview struct {
	review
	Overdue bool
	// Due says how near the date is.
	Due   string
	Hosts []string
}

// daysUntil is negative for a day that has passed, and false for what is no date.
func daysUntil(date string, now time.Time) (int, bool) {
	day, err := time.Parse(time.DateOnly, date)
	return int(day.Sub(now.UTC().Truncate(24*time.Hour)).Hours() / 24), err == nil
}

// dueIn is empty for a date that is not near.
func dueIn(date string, now time.Time) string {
	if date == "" {
		return ""
	}
	switch days, ok := daysUntil(date, now); {
	case !ok || days > reviewDays:
		return ""
	case days < 0:
		return display.Count(-days, "day") + " overdue"
	case days == 0:
		return "due today"
	default:
		return "due in " + display.Count(days, "day")
	}
}

func needsReview(c *fleet.Claim) bool { return c.Action == declared.Keep || c.Status.IsFinding() }

// reviewsOf sorts them by owner, and then by date.
func reviewsOf(f *fleet.Fleet) (reviews []*dueReview) {
	known := map[review]*dueReview{}
	add := func(r review, h *fleet.Host) {
		due := dueIn(r.Date, f.Made)
		if due == "" {
			return
		}
		if r.Owner = cmp.Or(r.Owner, noOwner); known[r] == nil {
			known[r] = &dueReview{review: r, Overdue: r.Date < dayOf(f.Made), Due: due}
			reviews = append(reviews, known[r])
		}
		known[r].Hosts = append(known[r].Hosts, h.Name)
	}
	type agentOn struct {
		name string
		host *fleet.Host
	}
	owners := map[agentOn]string{}
	for c := range f.Claims() {
		if c.Owner != "" {
			owners[agentOn{c.Agent, c.Host}] = c.Owner
		}
		if needsReview(c) {
			add(review{c.Owner, c.Expires, agentOf(c.Row), c.Name, c.Reason, true}, c.Host)
		}
	}
	for _, h := range f.Reports() {
		for _, a := range h.Report.Access {
			add(review{owners[agentOn{a.Agent, h}], a.Expires, a.Agent, "accepted access: " + a.Kind, a.Reason, false}, h)
		}
		for _, item := range h.Report.Ignored {
			add(review{"", item.Expires, "", "ignored: " + joined(" ", item.Fingerprint, item.Path, item.Unit), item.Reason, false}, h)
		}
	}
	for _, r := range reviews {
		r.Hosts = distinct(r.Hosts)
	}
	slices.SortStableFunc(reviews, func(a, b *dueReview) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Date, b.Date), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.What, b.What))
	})
	return reviews
}

func reviewSections(f *fleet.Fleet) []section {
	s := &section{Title: fmt.Sprintf("Reviews that are overdue or due within %d days, as of %s", reviewDays, dayOf(f.Made))}
	for _, r := range reviewsOf(f) {
		s.Items = append(s.Items, &item{Hosts: r.Hosts, Text: fmt.Sprintf("%s: %s, %s (%s)%s", r.Owner, r.What+after(" of ", r.Agent), r.Due, r.Date, after("; ", r.Reason))})
	}
	return tidy(f, s)
}
