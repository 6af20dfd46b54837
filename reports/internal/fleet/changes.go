package fleet

import (
	"cmp"
	"time"

	"github.com/keysweep/keysweep/inventory"
)

// Changes are what has happened to the keys since earlier reports. A key is listed once for each way in which it changed.
type Changes struct {
	// Since is the date of the oldest report that was compared.
	Since time.Time `json:"since,omitzero"`
	// Back were removed or seen gone, and are here again.
	Back []*Change `json:"back"`
	New  []*Change `json:"new"`
	// Changed have another status, and have neither come nor gone.
	Changed []*Change `json:"changed"`
	// Unseen were here and are not listed now, by a sweep that cannot show them gone.
	Unseen     []*Change    `json:"unseen"`
	Gone       []*Change    `json:"gone"`
	Uncompared []Uncompared `json:"uncompared"`

	// words says how each of the present rows has changed.
	words map[*inventory.Row]string
	known map[sameChange]*Change
	// compared has the machines whose changes are known.
	compared map[*Host]bool
}

// A Change is one key's, on some machines.
type Change struct {
	KeyID       string `json:"key_id"`
	Fingerprint string `json:"fingerprint"`
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	Agent       string `json:"agent"`
	// Was and Status are empty where a report has no row for it.
	Was    inventory.Status `json:"was"`
	Status inventory.Status `json:"status"`
	Hosts  []string         `json:"hosts"`
	// Why is for a person.
	Why string `json:"why,omitempty"`
}

// Uncompared is a machine, or a file, of which no change can be told.
type Uncompared struct {
	Host   string `json:"host"`
	Reason string `json:"reason"`
}

// The ways to change.
const (
	Back    = "back"
	New     = "new"
	Changed = "changed"
	Unseen  = "unseen"
	Gone    = "gone"
)

// ChangeKinds lists them, the most urgent first.
var ChangeKinds = []string{Back, New, Changed, Unseen, Gone}

// Of returns the keys that changed in one way.
func (c *Changes) Of(way string) []*Change { return *c.list(way) }

func (c *Changes) list(way string) *[]*Change {
	return map[string]*[]*Change{Back: &c.Back, New: &c.New, Changed: &c.Changed, Unseen: &c.Unseen, Gone: &c.Gone}[way]
}

// KindOf says how a row of the present reports has changed, if it has. c may be nil.
func (c *Changes) KindOf(row *inventory.Row) string {
	if c == nil {
		return ""
	}
	return c.words[row]
}

// Compared reports whether a machine has an earlier report that it was compared with. c may be nil.
func (c *Changes) Compared(h *Host) bool { return c != nil && c.compared[h] }

type sameChange struct {
	identity
	way, why    string
	was, status inventory.Status
}

// Compare sets the fleet's Changes. It returns how many machines it could compare.
func (f *Fleet) Compare(earlier *Fleet) int {
	c := &Changes{Uncompared: []Uncompared{}, words: map[*inventory.Row]string{}, known: map[sameChange]*Change{}, compared: map[*Host]bool{}}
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
	for _, h := range f.Reports() {
		present[machine(h)] = true
		if old := before[machine(h)]; old == nil {
			c.arrive(h)
		} else if reason := incomparable(old.Report, h.Report); reason != "" {
			c.Uncompared = append(c.Uncompared, Uncompared{h.Name, reason})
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
	return len(c.compared)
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
		case isHere(row) == isHere(was) && was.Status != "" && was.Status != row.Status:
			c.add(Changed, Holding{row, h}, was.Status, row, "")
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
		c.add(way, Holding{was, h}, was.Status, row, why)
	}
}

// add describes the key by subject, and takes its status from its present row.
func (c *Changes) add(way string, subject Holding, was inventory.Status, row *inventory.Row, why string) {
	same := sameChange{identityOf(subject), way, why, was, row.Status}
	change := c.known[same]
	if change == nil {
		change = &Change{subject.Host.Report.KeyID, subject.Fingerprint, subject.Name, subject.Kind, subject.Agent, was, row.Status, nil, why}
		c.known[same], *c.list(way) = change, append(c.Of(way), change)
	}
	if n := len(change.Hosts); n == 0 || change.Hosts[n-1] != subject.Host.Name {
		change.Hosts = append(change.Hosts, subject.Host.Name)
	}
	c.words[row] = way
}
