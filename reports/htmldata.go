package reports

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// This file writes what page/data.js reads. All wording is done here, and the script only lays it out.

// screenRows is how many rows the script adds at a time.
const screenRows = 100

// A textTable lets the data name each list of texts by a number, as a fleet repeats most of them.
type textTable struct {
	textNumbers, listNumbers map[string]int
	// Each text is in a list of its own. In one list, a key's name and then its fingerprint
	// read as a name and its secret, and a sweep would report a page that is left on the machine.
	texts [][1]string
	lists [][]int
}

func (t *textTable) list(texts ...string) int {
	numbers, name := make([]int, len(texts)), make([]byte, 0, 64)
	for i, text := range texts {
		n, known := t.textNumbers[text]
		if !known {
			n, t.textNumbers[text], t.texts = len(t.texts), len(t.texts), append(t.texts, [1]string{display.Escape(text)})
		}
		numbers[i], name = n, binary.AppendUvarint(name, uint64(n))
	}
	n, known := t.listNumbers[string(name)]
	if !known {
		n, t.listNumbers[string(name)], t.lists = len(t.lists), len(t.lists), append(t.lists, numbers)
	}
	return n
}

func writePageData(w io.Writer, f *fleet.Fleet) error {
	out, table := display.NewJSONStream(w), &textTable{textNumbers: map[string]int{}, listNumbers: map[string]int{}}
	out.Open("", '{')
	out.Put("rows", screenRows)
	out.Open("claims", '[')
	// Each machine has its turn on the first screen.
	screen, rest := someKeys(f.Keys, screenRows)
	for _, key := range slices.Concat(screen, rest) {
		for _, c := range key.Claims {
			out.Put("", table.claim(f, c, f.Changes.KindOf(c)))
		}
	}
	for _, h := range f.Reports() {
		for _, c := range ignoredClaims(h) {
			out.Put("", table.claim(f, c, ""))
		}
	}
	for _, c := range f.Departed() {
		out.Put("", table.claim(f, c, string(c.Status)))
	}
	out.Close()
	out.Open("machines", '[')
	for _, h := range f.Hosts {
		own := table.list(h.Name, string(h.Verdict), cmp.Or(leftOn(h), "nothing to deal with"))
		out.Put("", append([]int{own}, table.facts(factsOf(f, h))...))
	}
	out.Close()
	if len(f.Audits) > 0 {
		out.Put("gateway", table.facts(gatewayFacts(f)))
	}
	out.Put("lists", table.lists)
	out.Put("texts", table.texts)
	return out.Finish()
}

// addressOf names a key in the page's address.
func addressOf(f *fleet.Fleet, fingerprint, keyID, agent, name string) string {
	if fingerprint == "" {
		return agent + "/" + name
	} else if len(f.KeyIDs) > 1 {
		return fingerprint + "/" + keyID
	}
	return fingerprint
}

func addressOfClaim(f *fleet.Fleet, c *fleet.Claim) string {
	return addressOf(f, c.Fingerprint, c.Host.Report.KeyID, c.Agent, c.Name)
}

func presenceOf(c *fleet.Claim) string {
	if c.IsHere() {
		return "Yes"
	} else if c.Status == inventory.Unseen {
		return "Not known"
	}
	return "No"
}

func dueOf(c *fleet.Claim, today time.Time) string {
	if !needsReview(c) {
		return ""
	}
	return dueIn(c.Expires, today)
}

// claim returns the lists that page/data.js names, in its order.
func (t *textTable) claim(f *fleet.Fleet, c *fleet.Claim, change string) []int {
	history, notes := claimHistory(c), remarksOf(c.Row, c.Host.Report.Started)
	if change != "" {
		history = append(history, change+after(" since the report of ", when(f.Changes.Since)))
	}
	for _, v := range c.Values {
		if v.Fingerprint != c.Fingerprint {
			notes = append(notes, "It has also had the value with fingerprint "+v.Fingerprint+".")
		}
	}
	revocation := cmp.Or(refusalOf(c), map[bool]string{true: "not revoked: a copy may still work"}[c.Revocation != ""])
	return []int{
		t.list(c.Host.Name),
		t.list(addressOfClaim(f, c), fingerprintOf(f, c.Fingerprint, c.Host.Report.KeyID), c.Kind),
		t.list(cmp.Or(agentOf(c.Row), noAgent), cmp.Or(c.Name, "(no name)"), actionOf(c.Action), c.Owner, reasonOf(c), c.Expires),
		t.list(string(c.Status), strconv.Itoa(c.Status.Compare(inventory.Reappeared)), looks[stageOf(c.Row)].Class, meaningOf(c.Status), yes(c.Status.IsFinding()),
			presenceOf(c), revocation, change, dueOf(c, f.Made), yes(c.Overdue)),
		t.list(otherNames(c)...), t.list(readersOf(c)...), t.list(placesOf(c.Row, len(c.Sightings))...), t.list(history...), t.list(notes...),
	}
}

// readersOf names the agents that can read a key.
func readersOf(c *fleet.Claim) (readers []string) {
	for _, user := range c.ReadableBy {
		before := len(readers)
		for _, a := range c.Host.Report.Agents {
			if a.User == user && a.Name != "" {
				readers = append(readers, a.Name)
			}
		}
		if len(readers) == before {
			readers = append(readers, "user "+user)
		}
	}
	return distinct(readers)
}

// ignoredClaims lets a reviewer find the keys that "ignore" has taken out of the table.
func ignoredClaims(h *fleet.Host) (claims []*fleet.Claim) {
	for _, item := range h.Report.Ignored {
		for _, key := range item.Keys {
			row := &inventory.Row{Fingerprint: key.Fingerprint, Action: "ignore", Status: inventory.Ignored, Reason: item.Reason, Expires: item.Expires}
			for _, s := range key.Sightings {
				row.Name, row.Sightings = cmp.Or(row.Name, s.Name), append(row.Sightings, inventory.Sighting{Sighting: s})
			}
			claims = append(claims, &fleet.Claim{Holding: fleet.Holding{Row: row, Host: h}, Saved: row})
		}
	}
	return claims
}
