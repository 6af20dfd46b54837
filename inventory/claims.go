package inventory

import (
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

// A Claim is what one entry of the inventory says of a Row, and how that stands. A reviewer signs off claims.
type Claim struct {
	// Agent is empty for an entry of the host's.
	Agent   string `json:"agent"`
	Name    string `json:"name"`
	Action  string `json:"action"`
	Owner   string `json:"owner,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Expires string `json:"expires,omitempty"`
	Status  Status `json:"status"`
	// Overdue says that the review date had passed at the sweep, which a worse Status does not tell.
	Overdue  bool `json:"overdue,omitempty"`
	Unpinned bool `json:"unpinned,omitempty"`
	// Why is for a person, and says what a mismatched value should be.
	Why string `json:"why,omitempty"`
	// Partial marks a claim of which an earlier release saved only the agent, name and action.
	Partial bool `json:"partial,omitempty"`

	// The history is that of an entry to remove. Its fields mean what a Row's do.
	FirstSeen  time.Time `json:"first_seen,omitzero"`
	Removed    time.Time `json:"removed,omitzero"`
	Revocation string    `json:"revocation,omitempty"`
	Revoked    time.Time `json:"revoked,omitzero"`
	Runs       []Run     `json:"runs,omitempty"`
	// Values are those that an absent entry has had.
	Values []PastValue `json:"values,omitempty"`
}

// A PastValue is a value that is no longer here. Revoked is when its issuer was first seen to refuse it.
type PastValue struct {
	Fingerprint string    `json:"fingerprint"`
	Revoked     time.Time `json:"revoked,omitzero"`
}

// OverdueOn reports whether the claim's review date has passed on a day. A key that is off the machine, as it should be, needs no review.
func (c *Claim) OverdueOn(day time.Time) bool {
	if !date(c.Expires).passed(day) || c.Action != keep && !c.Status.IsFinding() {
		return false
	}
	_, err := time.Parse(time.DateOnly, c.Expires) // a saved report can have any text there
	return err == nil
}

// AllClaims returns Claims. For a row that an earlier release saved, it makes them from the other fields.
func (r *Row) AllClaims() []Claim {
	if r.Claims != nil {
		return r.Claims
	}
	claims := []Claim{}
	if r.Action != "" {
		claims = append(claims, r.ownClaim())
	}
	for _, other := range r.AlsoDeclared {
		claims = append(claims, Claim{Agent: other.Agent, Name: other.Name, Action: other.Action, Status: r.Status, Partial: true})
	}
	return claims
}

// ownClaim is that of the entry which the row's own fields repeat.
func (r *Row) ownClaim() Claim {
	return Claim{
		Agent: r.Agent, Name: r.Name, Action: r.Action, Owner: r.Owner, Reason: r.Reason, Expires: r.Expires, Status: r.Status, Unpinned: r.Unpinned,
		FirstSeen: r.FirstSeen, Removed: r.Removed, Revocation: r.Revocation, Revoked: r.Revoked, Runs: r.Runs,
	}
}

// SetRuns gives the runs to the row, and to the claims that they carried out.
func (r *Row) SetRuns(runs []Run) {
	r.Runs = runs
	for i := range r.Claims {
		if c := &r.Claims[i]; c.Action != keep || r.Action == keep {
			c.Runs = runs
		}
	}
}

// removalsOf lets the ledger give each entry that is to remove a value its history.
func removalsOf(row Row) (entries []ledger.Declaration) {
	for _, c := range row.Claims {
		if c.Action != keep {
			entries = append(entries, ledger.Declaration{Agent: c.Agent, Name: c.Name, Action: c.Action})
		}
	}
	return entries
}

func (d *differ) withAbsentClaim(row Row, e *entry) Row {
	claim := row.ownClaim()
	claim.Overdue = claim.OverdueOn(d.now)
	for _, k := range d.history.Keys {
		if e.Action != keep && k.WasOf(e.declaration()) {
			claim.Values = append(claim.Values, PastValue{k.Fingerprint, k.Revoked})
		}
	}
	row.Claims = []Claim{claim}
	return row
}

func (d *differ) withClaims(row Row, v *value) Row {
	row.Claims = []Claim{}
	for _, e := range v.entries {
		own, why := declaredRow(e), ""
		switch own.Status = row.Status; {
		case e.Action != keep:
			own.FirstSeen, own.Removed, own.Revocation, own.Revoked = row.FirstSeen, row.Removed, row.Revocation, row.Revoked
		case d.objection(e, v) != "":
			if own.Status, why = Mismatched, d.objection(e, v); v.removal() != nil && len(d.valuesOf(e)) > 1 {
				continue // the old value of a rotated key is the removal's, and the entry has the new one
			}
		case v.removal() == nil:
			own.Status = d.keptStatus(e, v, &row)
		}
		own.Unpinned = e.Action == keep && len(e.Fingerprint) == 0
		claim := own.ownClaim()
		claim.Overdue, claim.Why = claim.OverdueOn(d.now), why
		row.Claims = append(row.Claims, claim)
	}
	return row
}

// keptStatus is for an entry that admits the value. A stray copy counts against it unless that is another keeper's.
func (d *differ) keptStatus(e *entry, v *value, row *Row) Status {
	strays := v.anywhere(func(s scan.Sighting) bool {
		if slices.ContainsFunc(v.entries, func(kept *entry) bool { return d.allows(kept, s) }) {
			return false
		}
		owners := d.owners(s)
		return e.agent == nil || slices.Contains(owners, e.agent) || !slices.ContainsFunc(v.entries, func(kept *entry) bool { return slices.Contains(owners, kept.agent) })
	})
	switch {
	case strays && row.Status.Compare(Misplaced) <= 0:
		return Misplaced
	case row.Rights != nil && row.Rights.Verdict == RightsExcessive:
		return Excessive
	case e.Expires.passed(d.now):
		return Expired
	}
	return Expected
}
