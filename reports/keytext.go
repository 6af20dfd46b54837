package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// This file words keys alike for every format. Nothing in it is escaped yet.

const noAgent = "no agent"

func agentOf(row *inventory.Row) string {
	if row.Agent == "" && row.Action != "" {
		return "the host"
	}
	return row.Agent
}

// placesOf puts the places that are wrong first, and counts those past limit.
func placesOf(row *inventory.Row, limit int) (places []string) {
	sightings := slices.Concat(filter(row.Sightings, true), filter(row.Sightings, false))
	if len(row.Claims) > 1 && row.Status != inventory.Misplaced { // then this entry's own come before another's
		foreign := func(s inventory.Sighting) int { return map[bool]int{true: 1}[s.Name != row.Name] }
		slices.SortStableFunc(sightings, func(a, b inventory.Sighting) int { return foreign(a) - foreign(b) })
	}
	shown, _ := first(sightings, limit)
	for _, s := range shown {
		places = append(places, map[bool]string{true: "misplaced: "}[s.Misplaced]+place(s.Sighting, row.Name, true))
	}
	if rest := max(row.Count, len(row.Sightings)) - len(shown); rest > 0 {
		places = append(places, "and "+display.Count(rest, "more place"))
	}
	return places
}

// historyOf lists what is on record of a key, oldest first.
func historyOf(row *inventory.Row, revoked string) (lines []string) {
	type event struct {
		at   time.Time
		what string
	}
	events := []event{{row.FirstSeen, "first seen"}}
	for _, run := range row.Runs {
		events = append(events, event{run.Time, describeRun(run)})
	}
	events = append(events, event{row.Removed, "removed"}, event{row.Revoked, revoked})
	if row.Status == inventory.Reappeared {
		events = append(events, event{row.Since, "back again"})
	} else if when(row.Since) != when(row.FirstSeen) {
		events = append(events, event{row.Since, "first seen as a finding"})
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	for _, e := range events {
		if !e.at.IsZero() {
			lines = append(lines, when(e.at)+"  "+e.what)
		}
	}
	return lines
}

var runNouns = map[string]string{"revoke": "removal", "finalize": "finalizing"}

func describeRun(run inventory.Run) string {
	who := joined(", ", after("requested by ", run.Requester), after("approved by ", strings.Join(run.Approvers, " and ")))
	if who == "" {
		who = "by " + run.Operator + ", without a separate approval"
	}
	return fmt.Sprintf("%s (run %s, %s), %s", cmp.Or(runNouns[run.Command], run.Command), run.ID, cmp.Or(run.Result, "cut short"), who)
}

// remarksOf has what else a reviewer should know of a key.
func remarksOf(row *inventory.Row, swept time.Time) (remarks []string) {
	remarks = append(remarks, lifeOf(*row, swept))
	if r := row.Rights; r != nil {
		personal := map[bool]string{true: "a person's token"}[r.Personal]
		remarks = append(remarks, joined("; ", "rights: "+strings.ReplaceAll(r.Verdict, "-", " "), after("as ", r.Identity), personal, r.Why, after("it can fetch ", someOf(r.Names, 2*listedGaps))))
		remarks = append(remarks, r.Excess...)
	}
	if row.Online != nil && row.Online.Issuer != "" {
		remarks = append(remarks, describeOnline(row.Online))
	}
	remarks = append(remarks, row.Notes...)
	for _, source := range row.RevivedBy {
		remarks = append(remarks, "It can come back from "+source+".")
	}
	return slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
}

func describeOnline(online *inventory.Online) string {
	return online.State + after(", and belongs to ", online.Owner) + ": " + online.Why
}

// spreadOf says on which machines a key has each status.
func spreadOf(key *fleet.Key, limit int) (parts []string) {
	var statuses section
	for _, h := range key.Holdings {
		statuses.add(string(h.Status), h.Host)
	}
	for _, item := range statuses.Items {
		parts = append(parts, item.Text+" "+onMachines(item.Hosts, limit))
	}
	return parts
}

func onMachines(hosts []string, limit int) string {
	if len(hosts) == 1 {
		return "on " + hosts[0]
	}
	return fmt.Sprintf("on %d machines: %s", len(hosts), someOf(hosts, limit))
}

// fingerprintOf says which key made it, where there are several.
func fingerprintOf(f *fleet.Fleet, fingerprint, keyID string) string {
	if len(f.KeyIDs) > 1 && fingerprint != "" {
		return fmt.Sprintf("%s (under fingerprint key %s)", fingerprint, keyID)
	}
	return fingerprint
}
