package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// A sweeper is what the commands that sweep have in common.
type sweeper struct {
	*sharedFlags
	rules string
	all   bool
	// options holds what the command adds to the shared flags.
	options scan.Options
}

func (s *sweeper) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.rules, "rules", "", "add the rules for in-house tokens in `FILE`")
}

func (s *sweeper) registerForTables(cmd *cobra.Command) {
	s.register(cmd)
	cmd.Flags().BoolVar(&s.options.Deep, "deep", false, "add memory, gzip files, dependency trees and every local disk")
	cmd.Flags().BoolVar(&s.all, "all", false, "list every place and gap in the table")
}

// prepare checks the flags, and reads what can be read only once.
func (s *sweeper) prepare(cmd *cobra.Command) (err error) {
	if err := s.check(cmd); err != nil {
		return err
	}
	token := rules.NewValue(os.Getenv("DOPPLER_TOKEN"))
	if s.dopplerTokenFile != "" {
		if token, err = readValueFile(s.dopplerTokenFile, "--doppler-token-file"); err != nil {
			return err
		}
	}
	s.own(token, s.dopplerTokenFile)
	return nil
}

// own keeps a secret that keysweep was given out of its report.
func (s *sweeper) own(value rules.Value, file string) {
	s.options.Own, s.options.OwnFiles = append(s.options.Own, value), append(s.options.OwnFiles, file)
}

// sweep makes the key table and tells the ledger. If only that fails, it returns both the table and the error.
func (s *sweeper) sweep(ctx context.Context) (*inventory.Report, error) {
	options := s.options
	inv, err := s.loadInventory()
	if err == nil && s.rules != "" {
		options.Rules, err = inventory.LoadRules(s.rules)
	}
	if err != nil {
		return nil, err
	}
	key, store, err := s.openState()
	if err != nil {
		return nil, err
	}
	history, err := store.Load()
	if err != nil {
		return nil, err
	}
	options.FingerprintKey, options.StateDir, options.Root, options.ProcessTree = key, s.stateDir, s.root, s.processTree
	inv.Guide(&options, history)
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
		defer cancel()
	}
	progress := newProgressLine(os.Stderr)
	options.Progress = progress.show
	started := time.Now().UTC()
	result, err := scan.Sweep(ctx, options)
	if progress.erase(); err != nil {
		return nil, err
	}
	diff := func(agent string) *inventory.Report {
		return inventory.Diff(inv, result, inventory.DiffOptions{Now: time.Now(), Agent: agent, History: history})
	}
	report := diff("")
	seen := observe(report, result, started)
	if err = store.Update(func(l *ledger.Ledger) { l.Observe(seen) }); err != nil {
		err = withHint(fmt.Errorf("the ledger was not updated: %w", err), "it is as it was, and the table is right; run again before you remove a key")
	}
	if s.agent != "" {
		report = diff(s.agent)
	}
	return report, err
}

// observe says what the ledger is to learn from a table of all agents.
func observe(report *inventory.Report, result *scan.Result, started time.Time) ledger.Observation {
	o := ledger.Observation{
		Root: report.Coverage.Root, Started: started, Present: map[string]bool{}, Kept: map[string]bool{}, Reappeared: map[string]bool{},
		Conclusive: report.Inventory != "" && report.Coverage.Memory && len(report.Gaps) == 0, Deep: report.Coverage.Deep,
	}
	keys := map[string]scan.Key{}
	for _, key := range result.Keys {
		keys[key.Fingerprint], o.Present[key.Fingerprint] = key, true
	}
	for _, row := range report.Keys {
		declared := ledger.Declaration{Agent: row.Agent, Name: row.Name, Action: row.Action}
		switch row.Status {
		case inventory.Pending, inventory.Reappeared, inventory.Tolerated:
			key := keys[row.Fingerprint]
			o.ToRemove = append(o.ToRemove, ledger.Key{Fingerprint: row.Fingerprint, Declaration: declared, Kind: row.Kind, Trace: key.Trace, Paths: filesOf(key)})
			o.Present[row.Fingerprint] = row.Status != inventory.Tolerated // a copy that nobody can edit does not hold the record up
			o.Reappeared[row.Fingerprint] = row.Status == inventory.Reappeared
		case inventory.Expected, inventory.Misplaced, inventory.Expired:
			o.Kept[row.Fingerprint] = true
		case inventory.Gone:
			o.Gone = append(o.Gone, declared)
		}
	}
	return o
}

func filesOf(key scan.Key) (paths []string) {
	for _, s := range key.Sightings {
		if s.PID == 0 {
			paths = append(paths, s.Path)
		}
	}
	return slices.Compact(paths)
}
