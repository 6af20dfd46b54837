package fleet

import (
	"cmp"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// Compare sets the fleet's Changes. It returns how many machines it could compare, or found to have no new report.
func (f *Fleet) Compare(earlier *Fleet) int {
	c := &Changes{Uncompared: []Uncompared{}, words: map[*inventory.Row]string{}, entries: map[*inventory.Row][]identity{}, known: map[sameChange]*Change{}, compared: map[*Host]bool{}}
	for _, way := range ChangeKinds {
		*c.list(way) = []*Change{}
	}
	for _, damage := range earlier.Damaged {
		c.Uncompared = append(c.Uncompared, Uncompared{damage.File, "this earlier report is damaged: " + damage.Reason})
	}
	machine := (*Host).machine
	if len(f.Hosts) == 1 && len(earlier.Hosts) == 1 { // then its disk may have been mounted elsewhere
		machine = func(h *Host) [2]string { return [2]string{fold(h.Report.Host)} }
	}
	before, present := map[[2]string]*Host{}, map[[2]string]bool{}
	for _, h := range earlier.Reports() {
		if rival := before[machine(h)]; rival == nil || h.Report.Started.After(rival.Report.Started) {
			before[machine(h)] = h
		}
	}
	repeated := 0
	for _, h := range f.Reports() {
		present[machine(h)] = true
		if old := before[machine(h)]; old == nil {
			c.arrive(h)
		} else if reason := incomparable(old.Report, h.Report); reason != "" {
			c.Uncompared = append(c.Uncompared, Uncompared{h.Name, reason})
		} else if sameSweep(*old.Report, *h.Report) {
			c.Uncompared = append(c.Uncompared, Uncompared{h.Name, "no new report: both sets have its sweep of " + h.Report.Started.UTC().Format(display.DateAndTime)})
			repeated++
		} else {
			c.compare(old, h)
			c.compared[h] = true
		}
	}
	for _, old := range earlier.Reports() {
		if !present[machine(old)] {
			c.Uncompared = append(c.Uncompared, Uncompared{old.Name, "it has no report now, so its keys are not known to be gone"})
		}
	}
	f.Changes, c.known = c, nil
	return len(c.compared) + repeated
}

func incomparable(old, now *inventory.Report) string {
	switch {
	case old.KeyID != now.KeyID:
		return "its two reports were made with different fingerprint keys"
	case old.Started.After(now.Started):
		return "the report given as the earlier one is the later"
	}
	return ""
}

// rows finds a report's rows by value and by entry.
type rows struct {
	byValue map[string]*inventory.Row
	absent  map[identity]*inventory.Row
}

func index(r *inventory.Report) rows {
	found := rows{map[string]*inventory.Row{}, map[identity]*inventory.Row{}}
	for i := range r.Keys {
		row := &r.Keys[i]
		if known := found.byValue[row.Fingerprint]; row.Fingerprint != "" && (known == nil || !isHere(known) && isHere(row)) {
			found.byValue[row.Fingerprint] = row
		}
		if !isHere(row) {
			found.absent[entryOf(row)] = row
		}
	}
	return found
}

func entryOf(row *inventory.Row) identity { return identity{agent: row.Agent, name: row.Name} }

// counterpart is the row with the same value, or else that of the same entry when that had no value.
func (r rows) counterpart(row *inventory.Row) *inventory.Row {
	return cmp.Or(r.byValue[row.Fingerprint], r.absent[entryOf(row)], &inventory.Row{})
}

func (c *Changes) arrive(h *Host) {
	for i := range h.Report.Keys {
		if row := &h.Report.Keys[i]; isHere(row) {
			way := New
			if row.Status == inventory.Reappeared {
				way = Back
			}
			c.add(way, Holding{row, h}, "", row, "its machine has no earlier report")
		}
	}
}

func (c *Changes) compare(old, h *Host) {
	if c.Since.IsZero() || old.Report.Started.Before(c.Since) {
		c.Since = old.Report.Started
	}
	before, now := index(old.Report), index(h.Report)
	for i := range h.Report.Keys {
		row := &h.Report.Keys[i]
		switch was := before.counterpart(row); {
		case row.Status == inventory.Revoked && was.Status == inventory.Gone: // a copy that does not work is not the key coming back
			c.add(Changed, Holding{row, h}, was.Status, row, "")
		case isHere(row) && !isHere(was) && (row.Status == inventory.Reappeared || was.Status == inventory.Gone),
			row.Status == inventory.Reappeared && row.Since.After(old.Report.Started) && was.Status != inventory.Reappeared:
			c.add(Back, Holding{row, h}, was.Status, row, "")
		case isHere(row) && !isHere(was):
			c.add(New, Holding{row, h}, was.Status, row, "")
		case isHere(row) == isHere(was):
			c.compareClaims(was, Holding{row, h})
		}
	}
	for i := range old.Report.Keys {
		was := &old.Report.Keys[i]
		row := now.counterpart(was)
		if !isHere(was) || isHere(row) {
			continue
		}
		way, why := Unseen, doubt(was, row, old.Report, h.Report)
		if isIgnored(was.Fingerprint, h.Report) {
			why = `it is still here, and "ignore" takes it out`
		} else if why == "" {
			way = Gone
		}
		if c.add(way, Holding{was, h}, was.Status, row, why); row.Status == "" && !isIgnored(was.Fingerprint, h.Report) {
			c.depart(was, h, way, why)
		}
	}
	for i := range h.Report.Keys {
		if c.words[&h.Report.Keys[i]] == "" {
			c.Totals.Unchanged++
		}
	}
}

func (c *Changes) depart(was *inventory.Row, h *Host, way, why string) {
	row := &inventory.Row{Fingerprint: was.Fingerprint, Name: was.Name, Kind: was.Kind, Agent: was.Agent, Owner: was.Owner, Action: "no longer listed", Status: inventory.Status(way)}
	row.Notes = []string{"Only the earlier report lists it, as " + string(was.Status) + "."}
	if why != "" {
		row.Notes = append(row.Notes, "It is not confirmed gone: "+why+".")
	}
	c.departed = append(c.departed, &Claim{Holding: Holding{row, h}, Saved: was})
}

// compareClaims is for a key that has neither come nor gone. Where it has several entries, each has a change of its own.
func (c *Changes) compareClaims(was *inventory.Row, now Holding) {
	before := was.AllClaims()
	if len(before) < 2 && len(now.Claims) < 2 {
		if was.Status != now.Status && (was.Status != "" || now.Status.IsFinding()) {
			c.add(Changed, now, was.Status, now.Row, "")
		}
		return
	}
	for _, claim := range ClaimsOf(now, time.Time{}) {
		old, why := inventory.Claim{}, "the earlier report does not list this entry"
		if i := slices.IndexFunc(before, func(old inventory.Claim) bool { return old.Agent == claim.Agent && old.Name == claim.Name }); i >= 0 {
			old, why = before[i], ""
		}
		if why != "" || old.Status != claim.Status && (!old.Partial && !claim.Partial || was.Status != now.Status) {
			c.record(Changed, claim.Holding, old.Status, claim.Status, why)
			c.words[now.Row], c.entries[now.Row] = Changed, append(c.entries[now.Row], entryOf(claim.Row))
		}
	}
	if c.words[now.Row] == Changed {
		c.Totals.add(Changed, was.Status, now.Status)
	} else if was.Status != now.Status { // as when the entry with the finding has been dropped
		c.add(Changed, now, was.Status, now.Row, "")
	}
}

// add describes the key by subject, and takes its status from its present row.
func (c *Changes) add(way string, subject Holding, was inventory.Status, row *inventory.Row, why string) {
	c.record(way, subject, was, row.Status, why)
	c.words[row] = way
	c.Totals.add(way, was, row.Status)
}

func (c *Changes) record(way string, subject Holding, was, status inventory.Status, why string) {
	same := sameChange{identityOf(subject), entryOf(subject.Row), way, why, was, status}
	change := c.known[same]
	if change == nil {
		change = &Change{subject.Host.Report.KeyID, subject.Fingerprint, subject.Name, subject.Kind, subject.Agent, was, status, nil, why}
		c.known[same], *c.list(way) = change, append(c.Of(way), change)
	}
	if n := len(change.Hosts); n == 0 || change.Hosts[n-1] != subject.Host.Name {
		change.Hosts = append(change.Hosts, subject.Host.Name)
	}
}
