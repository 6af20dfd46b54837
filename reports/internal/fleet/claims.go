package fleet

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/keysweep/keysweep/inventory"
)

// A Claim is a key as one entry of one machine has it: its Row has that entry's name, reason, status and history.
// A key that no entry declares has one too, with no action.
type Claim struct {
	Holding
	// Saved is the row of the report, which all of a value's claims on a machine share.
	Saved *inventory.Row
	// Overdue is as of the day of the merge.
	Overdue bool
	// Partial says that its report lacks the entry's reason and review date.
	Partial bool
	// RevokedOn is the machine that saw the issuer refuse the key, if that is another.
	RevokedOn string
	// Values are those that it has had, if it is absent.
	Values []inventory.PastValue
}

// ClaimsOf returns a row's claims, with what is overdue on a day. At least one is as bad as the row.
func ClaimsOf(h Holding, day time.Time) (claims []*Claim) {
	declared := h.AllClaims()
	if len(declared) == 0 {
		return []*Claim{{Holding: h, Saved: h.Row}}
	}
	// The verdict rests on the row, so no format may show it better than it is.
	shown := slices.ContainsFunc(declared, func(c inventory.Claim) bool { return c.Status != "" && c.Status.Compare(h.Status) <= 0 })
	for _, c := range declared {
		if !shown || c.Status == "" {
			c.Status = h.Status
		}
		claims = append(claims, &Claim{Holding: Holding{under(h.Row, c), h.Host}, Saved: h.Row, Overdue: c.OverdueOn(day), Partial: c.Partial, Values: c.Values})
	}
	return claims
}

// under is the row as a claim has it. Most rows have one claim, and are not copied.
func under(row *inventory.Row, c inventory.Claim) *inventory.Row {
	if c.Agent == row.Agent && c.Name == row.Name && c.Action == row.Action && c.Status == row.Status && c.Reason == row.Reason && c.Expires == row.Expires {
		return row
	}
	own := *row
	own.Agent, own.Name, own.Action, own.Owner, own.Reason, own.Expires, own.Status, own.Unpinned = c.Agent, c.Name, c.Action, c.Owner, c.Reason, c.Expires, c.Status, c.Unpinned
	own.FirstSeen, own.Removed, own.Revocation, own.Revoked, own.Runs = c.FirstSeen, c.Removed, c.Revocation, c.Revoked, c.Runs
	if c.Agent != row.Agent || c.Name != row.Name { // the row's notes are about its own entry
		own.Notes = []string{fmt.Sprintf("The same value is also declared for %s, as %s, to %s.", cmp.Or(row.Agent, "the host"), row.Name, row.Action)}
		if c.Why != "" {
			own.Notes = append(own.Notes, c.Why)
		}
	}
	if !c.Status.IsFinding() {
		own.Since = time.Time{}
	}
	return &own
}

func (f *Fleet) makeClaims() {
	for _, key := range f.Keys {
		for _, h := range key.Holdings {
			key.Claims = append(key.Claims, ClaimsOf(h, f.Made)...)
		}
		slices.SortStableFunc(key.Claims, func(a, b *Claim) int { return a.Status.Compare(b.Status) })
	}
	f.shareRefusals()
}

// Claims yields every claim, key by key.
func (f *Fleet) Claims() iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		for _, key := range f.Keys {
			for _, c := range key.Claims {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// ByEntry splits a key into one for each way in which it is declared. The Holdings of those are their claims'.
func (k *Key) ByEntry() (entries []*Key) {
	type entry struct {
		agent, name, action, owner, reason, expires string
		partial                                     bool
	}
	known := map[entry]*Key{}
	for _, c := range k.Claims {
		same := entry{c.Agent, c.Name, c.Action, c.Owner, c.Reason, c.Expires, c.Partial}
		if known[same] == nil {
			known[same] = &Key{Row: c.Row, KeyID: k.KeyID}
			entries = append(entries, known[same])
		}
		key := known[same]
		key.Holdings, key.Claims = append(key.Holdings, c.Holding), append(key.Claims, c)
	}
	return entries
}

// ByAgent returns each agent's keys, split by entry and worst first. The host's are under "".
func (f *Fleet) ByAgent() map[string][]*Key {
	keys := map[string][]*Key{}
	for _, key := range f.Keys {
		for _, entry := range key.ByEntry() {
			keys[entry.Agent] = append(keys[entry.Agent], entry)
		}
	}
	for _, entries := range keys {
		slices.SortStableFunc(entries, func(a, b *Key) int { return cmp.Or(a.Status.Compare(b.Status), len(b.Holdings)-len(a.Holdings)) })
	}
	return keys
}

// Departed returns a claim for each key that only an earlier report has a row for. Its status is gone or unseen.
func (f *Fleet) Departed() []*Claim {
	if f.Changes == nil {
		return nil
	}
	return f.Changes.departed
}
