package reports

import (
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
