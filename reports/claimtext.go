package reports

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
	"github.com/keysweep/keysweep/scan"
)

// This file words claims alike for every format. Nothing in it is escaped yet.

var meanings = map[inventory.Status]string{
	inventory.Reappeared: "was removed, and is back",
	inventory.Mismatched: "not the value or kind that is declared",
	inventory.Unexpected: "here, and not in the inventory",
	inventory.Pending:    "to be removed, and still here",
	inventory.Misplaced:  "has a copy where it should not be",
	inventory.Excessive:  "can do more than is declared",
	inventory.Expired:    "past its review date",
	inventory.Missing:    "should be here, and is not",
	inventory.Unseen:     "not found, but the sweep could have missed it",
	inventory.Ignored:    "in a place that the inventory ignores",
	inventory.Revoked:    "no longer works; only packed copies are left",
	inventory.Expected:   "kept, as declared",
	inventory.Gone:       "no longer on the machine",
}

func meaningOf(status inventory.Status) string {
	return cmp.Or(meanings[status], "a status of a newer keysweep")
}

// actionOf is in plain words.
func actionOf(action string) string {
	return cmp.Or(map[string]string{declared.Move: "move behind the gateway", "": "not declared"}[action], action)
}

func reasonOf(c *fleet.Claim) string {
	if c.Partial {
		return "its reason and review date are not in this report, which an earlier release saved"
	}
	return c.Reason
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// reviewOf is empty for a claim with no review date.
func reviewOf(c *fleet.Claim, today time.Time) string {
	if c.Overdue {
		return "review by " + c.Expires + ", overdue as of " + dayOf(today)
	}
	return after("review by ", c.Expires)
}

// refusalOf says when and where a key was seen to be revoked, and is empty if it was not.
func refusalOf(c *fleet.Claim) string {
	if c.Revocation != "revoked" {
		return ""
	}
	return "revoked" + after(", as seen on ", joined(" at ", cmp.Or(c.RevokedOn, c.Host.Name), when(c.Revoked)))
}

// revocationAcross words the revocation of all of a key's claims.
func revocationAcross(key *fleet.Key) string {
	if refusal := key.Refusal(); refusal != nil {
		return "revoked, as seen on " + joined(" at ", refusal.Host, when(refusal.Time))
	} else if slices.ContainsFunc(key.Claims, func(c *fleet.Claim) bool { return c.Revocation != "" }) {
		return "not revoked"
	}
	return ""
}

// claimHistory lists what is on record of a claim, oldest first.
func claimHistory(c *fleet.Claim) []string {
	return historyOf(c.Row, "revoked: its issuer rejects it"+after(", as seen on ", c.RevokedOn))
}

// otherNames are those by which a value is declared or found, besides a claim's own.
func otherNames(c *fleet.Claim) []string {
	var names []string
	for _, other := range c.Saved.AllClaims() {
		names = append(names, other.Name)
	}
	for _, s := range c.Sightings {
		names = append(names, s.Name)
	}
	return slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" || name == c.Name })
}

// borrowersOf names the agents that can read a value and have no claim on it, such as one that holds a copy of another's key.
func borrowersOf(c *fleet.Claim) []string {
	return slices.DeleteFunc(readersOf(c), func(reader string) bool {
		return reader == c.Saved.Agent || slices.ContainsFunc(c.Saved.AllClaims(), func(other inventory.Claim) bool { return other.Agent == reader })
	})
}

// borrowed yields each agent with each value that it can read and has no claim on, under the value's worst claim on that machine.
func borrowed(f *fleet.Fleet) iter.Seq2[string, *fleet.Claim] {
	return func(yield func(string, *fleet.Claim) bool) {
		seen := map[*inventory.Row]bool{}
		for c := range f.Claims() {
			if len(c.ReadableBy) == 0 || seen[c.Saved] {
				continue
			}
			seen[c.Saved] = true
			for _, name := range borrowersOf(c) {
				if slices.ContainsFunc(c.Host.Report.Agents, func(a scan.Agent) bool { return a.Name == name }) && !yield(name, c) {
					return
				}
			}
		}
	}
}

// describeClaim words one of several claims on a value.
func describeClaim(c *fleet.Claim, today time.Time) string {
	what := strings.Join([]string{cmp.Or(agentOf(c.Row), noAgent), actionOf(c.Action)}, ": ") + after(", as ", c.Name)
	if reason := reasonOf(c); reason != "" {
		what += " (" + reason + ")"
	}
	return joined("; ", what, reviewOf(c, today))
}
