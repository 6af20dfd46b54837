package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// A sweeper is what the commands that sweep have in common.
type sweeper struct {
	*sharedFlags
	rules, hostName    string
	all, probe, online bool
	unattended         bool
	dopplerToken       rules.Value
	// options holds what the command adds to the shared flags.
	options scan.Options
	// swept is the inventory of the last sweep, whose file may be one that can be read only once.
	swept *inventory.Inventory
	// inDoubt, if set, says whether a table needs a second sweep to be believed.
	inDoubt func(*inventory.Report) bool
}

func (s *sweeper) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.rules, "rules", "", "load extra detection rules for in-house tokens from `FILE`")
}

func (s *sweeper) registerDeep(cmd *cobra.Command, deep *bool) {
	cmd.Flags().BoolVar(deep, "deep", false, "also look for unknown keys in installed code, and read the database tables and container images that no agent can read")
}

func (s *sweeper) registerMemory(cmd *cobra.Command) {
	cmd.Flags().VarPF(negated{&s.options.SkipMemory}, "memory", "", "read the memory of processes; with --memory=false, no key can be recorded as gone").NoOptDefVal = "true"
}

// negated is a switch that is on by default, and sets its opposite.
type negated struct{ off *bool }

func (n negated) Type() string   { return "bool" }
func (n negated) String() string { return strconv.FormatBool(!*n.off) }

func (n negated) Set(text string) error {
	on, err := strconv.ParseBool(text)
	*n.off = !on
	return err
}

func (s *sweeper) registerForReports(cmd *cobra.Command) {
	s.register(cmd)
	cmd.Flags().StringVar(&s.hostName, "host-name", "", "use `NAME` for this machine in reports and alerts (default: its host name, or etc/hostname under --root)")
}

func (s *sweeper) registerForTables(cmd *cobra.Command) {
	s.registerForReports(cmd)
	s.registerDeep(cmd, &s.options.Deep)
	s.registerMemory(cmd)
	cmd.Flags().BoolVar(&s.all, "all", false, "list every place and gap instead of shortening the table")
}

// prepare checks the flags, and reads what can be read only once.
func (s *sweeper) prepare(cmd *cobra.Command) (err error) {
	if err := s.check(cmd); err != nil {
		return err
	}
	s.dopplerToken = rules.NewValue(os.Getenv("DOPPLER_TOKEN"))
	if s.dopplerTokenFile != "" {
		if s.dopplerToken, err = readValueFile(s.dopplerTokenFile, "--doppler-token-file"); err != nil {
			return err
		}
	}
	s.own(s.dopplerToken, s.dopplerTokenFile)
	return nil
}

// host names the machine where no sweep does.
func (s *sweeper) host() string {
	own, _ := os.Hostname() // a report without it is still worth having
	return cmp.Or(s.hostName, own)
}

// own keeps a secret that keysweep was given out of its report.
func (s *sweeper) own(value rules.Value, file string) {
	s.options.Own, s.options.OwnFiles = append(s.options.Own, value), append(s.options.OwnFiles, file)
}

func (f *sharedFlags) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if f.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, f.timeout)
}

func (s *sweeper) sweepOptions() (options scan.Options, store ledger.Store, err error) {
	options = s.options
	if s.rules != "" {
		if options.Rules, err = inventory.LoadRules(s.rules); err != nil {
			return options, store, err
		}
	}
	store, err = s.openState()
	options.StateDir, options.FingerprintKey, options.Root, options.ProcessTree = store.Dir, store.Key, s.root, s.processTree
	return options, store, err
}

// takeSweep sweeps, and records nothing.
func (s *sweeper) takeSweep(ctx context.Context, inv *inventory.Inventory) (*inventory.Sweep, error) {
	options, _, err := s.sweepOptions()
	if err != nil {
		return nil, err
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	progress := newProgressLine(os.Stderr)
	defer progress.erase()
	options.Progress = progress.show
	return inv.Sweep(ctx, options)
}

// sweep makes the key table and tells the ledger. If only that fails, or there
// is no probe to make, it returns both the table and the error.
func (s *sweeper) sweep(ctx context.Context) (*inventory.Report, error) {
	inv, err := s.loadInventory()
	if err != nil {
		return nil, err
	}
	s.swept = inv
	seen, err := s.sweepTwiceIfInDoubt(ctx, inv)
	if err != nil {
		return nil, err
	}
	if err = seen.Record(); err != nil {
		err = withHint(fmt.Errorf("the ledger was not updated: %w", err), "the ledger is unchanged and the report is correct; fix the cause and run this again before you remove any key")
	}
	report := seen.Diff(inventory.DiffOptions{Agent: s.agent})
	if s.online && s.options.Changes == nil {
		var onlineErr error
		report, onlineErr = s.askOnline(ctx, inv, seen, report)
		err = errors.Join(err, onlineErr)
	}
	report.Host = cmp.Or(s.hostName, report.Host)
	if s.options.Changes == nil {
		s.addRuns(report)
	}
	if s.probe && s.options.Changes == nil {
		err = errors.Join(err, s.addProbes(ctx, inv, seen, report))
	}
	return report, err
}

func (s *sweeper) addProbes(ctx context.Context, inv *inventory.Inventory, seen *inventory.Sweep, report *inventory.Report) error {
	agents, err := s.agentsToProbe(inv, nil)
	if err != nil {
		return err
	}
	bounded, cancel := s.withTimeout(ctx)
	defer cancel()
	checker := gateway.Checker{Gateway: settingsOf(inv).Gateway, Lookup: keptOrEnvironment(seen), Unattended: true}
	// A signal says nothing of the gateway, so it must neither raise a probe's alert nor end one.
	if report.Probes = checker.Check(bounded, agents); ctx.Err() != nil {
		report.Probes = slices.DeleteFunc(report.Probes, func(p inventory.Probe) bool { return p.Reason == gateway.ReasonTimeout })
		if report.Gaps = append(report.Gaps, scan.Gap{Code: gapcode.Interrupted, Reason: "the probes were interrupted"}); report.Verdict == inventory.Clean {
			report.Verdict = inventory.Incomplete
		}
	}
	report.Verdict = gateway.Verdict(report.Verdict, report.Probes)
	return nil
}
