package cli

import (
	"context"

	"github.com/keysweep/keysweep/inventory"
)

// sweepTwiceIfInDoubt comes before the ledger or the webhook is told that a key has gone.
func (s *sweeper) sweepTwiceIfInDoubt(ctx context.Context, inv *inventory.Inventory) (*inventory.Sweep, error) {
	seen, err := s.takeSweep(ctx, inv)
	if err != nil || s.inDoubt == nil || !s.inDoubt(seen.Diff(inventory.DiffOptions{Agent: s.agent})) {
		return seen, err
	}
	return s.takeSweep(ctx, inv)
}
