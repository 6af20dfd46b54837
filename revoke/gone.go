package revoke

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file decides whether the last sweep has seen enough to call the keys gone.

// hidingGaps leaves out the files that were too much to parse, if each planned value is found in any text.
func (r *run) hidingGaps(seen *sweep) []scan.Gap {
	history, err := r.store().Load()
	traced := err == nil && !slices.ContainsFunc(r.plan.Keys, func(key Key) bool {
		record := history.Key(key.Fingerprint)
		return !key.kept() && (record == nil || record.Trace == "")
	})
	return slices.DeleteFunc(seen.Report.KeyGaps(), func(gap scan.Gap) bool { return traced && gap.Code == gapcode.NotParsed })
}

// unseen words a gap that may hide a planned value: a planned file, an agent's process, or the sweep as a whole.
func (r *run) unseen(seen *sweep) error {
	for _, gap := range r.hidingGaps(seen) {
		hides := gap.PID == 0 && (gap.Path == "" || gap.Path == "/proc") || slices.ContainsFunc(r.plan.Steps, func(step Step) bool {
			return gap.PID == 0 && step.Path != "" && (places.Within(step.Path, gap.Path) || step.covers(gap.Path)) || gap.PID != 0 && gap.PID == step.PID
		})
		for _, p := range seen.Result.Processes {
			for _, user := range seen.Result.Readers {
				hides = hides || p.PID == gap.PID && p.User == user
			}
		}
		if place := fmt.Sprintf("%q", gap.Path); hides {
			if gap.PID != 0 {
				place = fmt.Sprintf("pid %d", gap.PID)
			}
			return fmt.Errorf("cannot confirm that the keys are gone: %s", strings.TrimPrefix(place+": "+gap.Reason, `"": `))
		}
	}
	return nil
}

// hasGapInAHome reports whether the sweep has missed some of an agent's home, where a copy is likeliest.
func (r *run) hasGapInAHome(seen *sweep) bool {
	root, err := hostfs.New(cmp.Or(r.Sweep.Root, "/"))
	if err != nil {
		return true
	}
	defer root.Close()             //nolint:errcheck // it is only read
	accounts, _ := root.Accounts() // the sweep has a gap for it
	for _, account := range accounts {
		home, _, _ := root.Stat(account.Home)
		isAgent := slices.Contains(slices.Collect(maps.Values(seen.Result.Readers)), account.Name)
		if isAgent && slices.ContainsFunc(r.hidingGaps(seen), func(gap scan.Gap) bool {
			return gap.Path != "" && (places.Within(gap.Path, home) || places.Within(home, gap.Path))
		}) {
			return true
		}
	}
	return false
}

// recordRemovals tells the ledger what the last sweep saw.
func (r *run) recordRemovals(seen *sweep) error {
	if err := seen.Record(); err != nil || r.unseen(seen) != nil || r.hasGapInAHome(seen) {
		return err
	}
	if r.Sweep.SkipMemory {
		r.show(`Memory was not read, so no key is recorded as removed until "keysweep verify" has seen it gone.`)
		return nil
	}
	return r.retire(seen)
}

// isSettled reports whether a key is revoked, and has only packed copies.
func (s *sweep) isSettled(fingerprint string) bool {
	return slices.ContainsFunc(s.Report.Keys, func(row inventory.Row) bool { return row.Fingerprint == fingerprint && row.Status == inventory.Revoked })
}

// retire records the keys that have gone or are settled as removed, even if a gap elsewhere keeps the sweep from doing so.
func (r *run) retire(seen *sweep) error {
	return r.store().Update(func(l *ledger.Ledger) {
		for _, key := range r.plan.Keys {
			record := l.Key(key.Fingerprint)
			if key.kept() || seen.Holds(key.Fingerprint) && !seen.isSettled(key.Fingerprint) || record == nil {
				continue
			}
			nameInUse := slices.ContainsFunc(seen.Report.Keys, func(row inventory.Row) bool {
				return row.Agent == record.Agent && row.Name == record.Name && row.Action != "" && len(row.Sightings) > 0 && row.Status != inventory.Revoked
			})
			l.Retire(*record, nameInUse, time.Now().UTC())
		}
	})
}
