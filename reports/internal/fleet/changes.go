package fleet

import (
	"slices"
	"time"

	"github.com/keysweep/keysweep/inventory"
)

// Changes are what has happened to the keys since earlier reports. A key is listed once for each way in which it changed.
type Changes struct {
	// Since is the date of the oldest report that was compared.
	Since  time.Time `json:"since,omitzero"`
	Totals Totals    `json:"totals"`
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
	// entries has those that changed, of a row that has several.
	entries map[*inventory.Row][]identity
	known   map[sameChange]*Change
	// compared has the machines whose changes are known.
	compared map[*Host]bool
	departed []*Claim
}

// Totals count each key once for each machine.
type Totals struct {
	New  int `json:"new"`
	Back int `json:"back"`
	// Resolved were findings, and are shown to be none now.
	Resolved  int `json:"resolved"`
	Unchanged int `json:"unchanged"`
	// Other have changed in any other way, or are not confirmed gone.
	Other int `json:"other"`
}

func (t *Totals) add(way string, was, now inventory.Status) {
	switch {
	case way == New:
		t.New++
	case way == Back:
		t.Back++
	case way != Unseen && was.IsFinding() && was != "" && (now == "" || !now.IsFinding() && now != inventory.Unseen && now != inventory.Ignored):
		t.Resolved++
	default:
		t.Other++
	}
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

// KindOf says how a claim of the present reports has changed, if it has. c may be nil.
func (c *Changes) KindOf(claim *Claim) string {
	if c == nil || c.entries[claim.Saved] != nil && !slices.Contains(c.entries[claim.Saved], entryOf(claim.Row)) {
		return ""
	}
	return c.words[claim.Saved]
}

// Compared reports whether a machine has an earlier report that it was compared with. c may be nil.
func (c *Changes) Compared(h *Host) bool { return c != nil && c.compared[h] }

type sameChange struct {
	value, entry identity
	way, why     string
	was, status  inventory.Status
}
