package revoke

import (
	"context"
	"errors"
	"slices"

	"github.com/keysweep/keysweep/inventory"
)

// This file says how a run ends that has left only packed copies. No program runs from one, so the key can be revoked, which settles them.

var errPackedCopies = errors.New("only packed copies are left, which cannot be edited")

func (r *run) hasPlainCopies() bool {
	return slices.ContainsFunc(r.Remaining, func(row inventory.Row) bool { return !row.OnlyPacked() })
}

// statusOfPacked is that of a run in which all else is done.
func (r *run) statusOfPacked() (Status, error) {
	if slices.ContainsFunc(r.Remaining, func(row inventory.Row) bool { return row.Status != inventory.Revoked }) {
		return Incomplete, errPackedCopies
	}
	return Done, nil
}

// revokeAndSettle takes the steps at the issuers, and then judges the last sweep again by their answers.
func (r *run) revokeAndSettle(ctx context.Context, seen *sweep) (Status, error) {
	status, err := r.revokeAtIssuers(ctx)
	if len(r.revocations) == 0 || len(r.copiesOfPlannedKeys(seen)) == 0 {
		return status, err
	}
	if refreshErr := seen.Refresh(); refreshErr != nil {
		return Stopped, errors.Join(err, refreshErr)
	}
	seen.Report = seen.Diff(inventory.DiffOptions{})
	r.Remaining, r.Verdict = r.copiesOfPlannedKeys(seen), seen.Report.Verdict
	if recordErr := r.recordRemovals(seen); recordErr != nil {
		return Stopped, errors.Join(err, recordErr)
	}
	return status, err
}
