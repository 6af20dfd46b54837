package reports

import (
	"cmp"
	"fmt"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A stage is how far a key has come. The worst is first.
type stage int

const (
	stageWrong stage = iota
	stageUndeclared
	stagePending
	stageUnknown
	// stageBorrowed is only in the matrix, for a kept key that another agent can read.
	stageBorrowed
	// stagePacked is for a revoked key whose packed copies are still here.
	stagePacked
	stageKept
	stageRemoved
	stageRevoked
	stages
)

// A badge has a sign besides its colour, for print and for those who cannot tell colours apart.
type badge struct{ Class, Sign, Label string }

var looks = [stages]badge{
	{"wrong", "!", "back, or not as declared"},
	{"undeclared", "?", "not declared"},
	{"pending", "→", "still to remove"},
	{"unknown", "~", "not known"},
	{"borrowed", "◇", "readable, but belongs to another"},
	{"packed", "▣", "revoked, with packed copies left"},
	{"kept", "●", "kept, as declared"},
	{"removed", "○", "removed, not revoked"},
	{"revoked", "✓", "removed and revoked"},
}

func stageOf(row *inventory.Row) stage {
	switch row.Status {
	case inventory.Unexpected:
		return stageUndeclared
	case inventory.Pending:
		return stagePending
	case inventory.Unseen, inventory.Ignored:
		return stageUnknown
	case inventory.Revoked:
		return stagePacked
	case inventory.Expected:
		return stageKept
	case inventory.Gone:
		if row.Revocation == "revoked" {
			return stageRevoked
		}
		return stageRemoved
	}
	return stageWrong
}

// A tally sets the keys that should be there against those that are, once for each machine and entry.
type tally struct {
	// KeptHere are those of Kept that were found. Unwanted are the other keys that were.
	Kept, KeptHere, Unwanted int
	// Caveat is set if the counts are of only some of the agent's keys.
	Caveat string
}

// sweptInPart is for an agent that a sweep for another met by the way, and empty for any other.
func sweptInPart(r *inventory.Report, agent string) string {
	if r.Agent == "" || r.Agent == agent {
		return ""
	}
	return "Not all of its keys: the sweep was only for agent " + r.Agent + "."
}

func (t *tally) add(c *fleet.Claim) {
	t.Caveat = cmp.Or(t.Caveat, sweptInPart(c.Host.Report, c.Agent))
	if c.Action == declared.Keep {
		if t.Kept++; c.IsHere() && c.Status != inventory.Mismatched {
			t.KeptHere++
		}
	} else if c.Status.IsFinding() {
		t.Unwanted++
	}
}

// progress counts a key once for each machine and entry.
type progress struct {
	counts          [stages]int
	total, toRemove int
}

func (p *progress) add(row *inventory.Row) {
	p.counts[stageOf(row)]++
	if p.total++; row.Action == declared.Move || row.Action == declared.Delete {
		p.toRemove++
	}
}

func progressOf(f *fleet.Fleet) (p progress) {
	for c := range f.Claims() {
		p.add(c.Row)
	}
	return p
}

// sentence is empty if no key is to be removed.
func (p progress) sentence() string {
	if p.toRemove == 0 {
		return ""
	}
	return fmt.Sprintf("Keys to remove: %d of %d gone, %d revoked.", p.counts[stageRemoved]+p.counts[stageRevoked], p.toRemove, p.counts[stageRevoked]+p.counts[stagePacked])
}
