package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

const (
	// pageFindings keeps the printed summary to a few sheets.
	pageFindings     = 100
	pageOpenFindings = 12
	linkedMachines   = 3
)

// A finding is what is wrong in the same way on some machines, whichever value each has.
type finding struct {
	Class, Status, Meaning string
	// Name is a key's, and empty for any other problem. Address is empty for several values.
	Name, Address, Agent string
	Text, Place, Due     string
	Machines             machineLinks
}

type machineLinks struct {
	Names []string
	More  int
}

func linksTo(hosts []string) machineLinks {
	names, more := first(distinct(hosts), linkedMachines)
	return machineLinks{names, more}
}

var problemMeanings = map[string]string{
	"undeclared-agent": "an agent that is not in the inventory",
	"access":           "a way in that needs no key",
	"failed-probe":     "a test call through the gateway failed",
	"gateway-finding":  "a fault in the gateway's logs",
	"gateway-gap":      "its logs could not be checked in full",
	"not-proved":       "a check gave no clear answer",
	"missing-report":   "the machine was expected to report",
	"stale-report":     "too old to rely on",
	"damaged-report":   "cannot be relied on",
}

// findingsOf leaves the gaps to the part on what was not covered.
func findingsOf(f *fleet.Fleet) (shown []*finding, rest int) {
	var all []*finding
	type alike struct {
		status, agent, name, text string
		host                      *fleet.Host
		// nth keeps apart two keys of one machine that have the same name.
		nth int
	}
	known, onHost := map[alike]*finding{}, map[alike]int{}
	add := func(made finding, host *fleet.Host) *finding {
		same := alike{status: made.Status, agent: made.Agent, name: made.Name, text: made.Text + made.Due, host: host}
		onHost[same]++
		same.nth, same.host = onHost[same], nil
		if known[same] == nil {
			known[same], all = &made, append(all, &made)
		}
		if host != nil {
			known[same].Machines.Names = append(known[same].Machines.Names, host.Name)
		}
		return known[same]
	}
	for c := range f.Claims() {
		if !c.Status.IsFinding() {
			continue
		}
		made := finding{
			Class: looks[stageOf(c.Row)].Class, Status: string(c.Status), Meaning: meaningOf(c.Status), Name: cmp.Or(c.Name, c.Kind, "(no name)"),
			Address: addressOfClaim(f, c), Agent: cmp.Or(agentOf(c.Row), noAgent), Text: c.Kind,
		}
		if c.Action != "" {
			made.Text = joined(": ", actionOf(c.Action), c.Reason)
		}
		if c.Overdue {
			made.Due = dueOf(c, f.Made)
		}
		group := add(made, c.Host)
		if group.Address != made.Address {
			group.Address = ""
		}
		if len(group.Machines.Names) == 1 {
			group.Place = strings.Join(placesOf(c.Row, 1), ", ")
		}
	}
	slices.SortStableFunc(all, func(a, b *finding) int { return inventory.Status(a.Status).Compare(inventory.Status(b.Status)) })
	for p := range problemsOf(f) {
		if p.sort != "gap" && p.sort != "skipped-path" {
			class := map[bool]string{true: toneFinding, false: toneDoubt}[levelOf(p.sort) == "error"]
			add(finding{Class: class, Status: strings.ReplaceAll(p.sort, "-", " "), Meaning: problemMeanings[p.sort], Agent: p.agent, Text: p.say}, p.host)
		}
	}
	shown, left := inTurns(all, pageFindings, func(g *finding) [3]string { return [3]string{cmp.Or(g.Machines.Names...), g.Agent, g.Status} })
	for _, group := range shown {
		if group.Place != "" && len(group.Machines.Names) > 1 {
			group.Place = "on " + group.Machines.Names[0] + ": " + group.Place
		}
		group.Place, group.Machines = display.Shorten(group.Place, 160), linksTo(group.Machines.Names)
	}
	return shown, len(left)
}

// An ownerView has one owner's reviews.
type ownerView struct {
	Owner   string
	Reviews []reviewView
}

type reviewView struct {
	*dueReview
	Machines machineLinks
}

// viewReviews leaves out those that are only due before any that is overdue.
func viewReviews(reviews []*dueReview) (owners []ownerView, rest int) {
	overdue := slices.DeleteFunc(slices.Clone(reviews), func(r *dueReview) bool { return !r.Overdue })
	shown := reviews
	if len(reviews) > pageFindings {
		shown, _ = inTurns(overdue, pageFindings, func(r *dueReview) string { return r.Owner })
		room := pageFindings - len(shown)
		shown = slices.DeleteFunc(slices.Clone(reviews), func(r *dueReview) bool {
			if r.Overdue {
				return !slices.Contains(shown, r)
			}
			room--
			return room < 0
		})
	}
	for _, r := range shown {
		if len(owners) == 0 || owners[len(owners)-1].Owner != r.Owner {
			owners = append(owners, ownerView{Owner: r.Owner})
		}
		last := &owners[len(owners)-1]
		last.Reviews = append(last.Reviews, reviewView{r, linksTo(r.Hosts)})
	}
	return owners, len(reviews) - len(shown)
}
