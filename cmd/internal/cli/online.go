package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/online"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// askOnline makes the table again with what the kept keys can do, and adds each issuer's answer.
// A dead key is still not where it should be, so those change the verdict only for a key that has only packed copies.
func (s *sweeper) askOnline(ctx context.Context, inv *inventory.Inventory, seen *inventory.Sweep, report *inventory.Report) (*inventory.Report, error) {
	options, store, err := s.sweepOptions()
	if err != nil {
		return report, err
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	settings := settingsOf(inv)
	rights := online.AskRights(ctx, settings, report.Keys, seen.Values, options.Root)
	// Unattended, nothing would come of the answers, and a lookup can spend a use of a token.
	if report = seen.Diff(inventory.DiffOptions{Agent: s.agent, Rights: rights}); s.unattended {
		return report, nil
	}
	history, err := store.Load()
	if err != nil {
		return report, err
	}
	answers := online.AskIssuers(ctx, settings, history, report.Keys, seen.Values, options)
	if err = store.Update(func(l *ledger.Ledger) { answers.Record(l, time.Now().UTC()) }); err == nil {
		err = errors.Join(seen.Refresh(), seen.Record())
	}
	report = seen.Diff(inventory.DiffOptions{Agent: s.agent, Rights: rights})
	answers.Show(report.Keys)
	report.Notes = append(report.Notes, countAnswers(report))
	return report, err
}

func countAnswers(report *inventory.Report) string {
	counts := map[string]int{}
	for _, row := range report.Keys {
		if row.Online != nil && row.Online.Issuer == "" {
			counts[""]++
		} else if row.Online != nil {
			counts[row.Online.State]++
		}
	}
	note := fmt.Sprintf("Key status at the issuers: %d live, %d dead, %d unknown.", counts["live"], counts["dead"], counts["unknown"])
	if counts[""] > 0 {
		note = strings.TrimSuffix(note, ".") + fmt.Sprintf(", and %s whose issuer keysweep cannot ask.", display.Count(counts[""], "key"))
	}
	return note
}
