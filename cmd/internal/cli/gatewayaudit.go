package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
	"github.com/keysweep/keysweep/rules"
)

// An auditor is a monitor of the gateway's logs.
type auditor struct {
	monitor
	window, logFormat string
	fleet             []string
}

func newGatewayAuditCommand(shared *sharedFlags) *cobra.Command {
	a := &auditor{monitor: monitor{sweeper: sweeper{sharedFlags: shared}}}
	cmd := &cobra.Command{
		Use:   "audit LOG...",
		Short: "Find failing tools, stray calls and rising denials in the gateway's logs",
		Long: `Read the gateway's decision and execution logs, join them by permit, and report on the
last day that they cover: tools that keep failing, calls that never ran, ran with no
decision or ran twice, and agents that are denied far more than on the earlier days.
With --fleet, also report callers that no inventory declares, and agents whose keys
move and that have made no call. A table shows who asked which agent for what.

A LOG is a file of JSON lines, compressed or not, a folder of them, or "-" for standard
input. Their order does not matter. Arguments and error messages are never printed.

Like verify, it prints nothing when all is well, unless it runs on a terminal or you
give --format or --output.`,
		Example: `  keysweep gateway audit /var/log/gateway/
  keysweep gateway audit decisions.jsonl* executions.jsonl* --fleet inventories/
  keysweep gateway audit --log-format toolhive --window 7d audit.log`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.run,
	}
	a.registerForReports(cmd)
	a.registerChannels(cmd)
	flags := cmd.Flags()
	flags.StringVar(&a.window, "window", "24h", "report on the last `TIME` that the logs cover, such as 1h or 7d; what is earlier is the baseline")
	flags.StringVar(&a.logFormat, "log-format", "", "read the logs of this `GATEWAY`: "+strings.Join(declared.LogFormats, ", ")+" (default: as the inventory says, then the first)")
	flags.StringArrayVar(&a.fleet, "fleet", nil, "compare callers with the inventory at `PATH`, or with each file and subfolder if it is a folder; can be repeated")
	flags.BoolVar(&a.all, "all", false, "list every row instead of shortening the table")
	return cmd
}

func (a *auditor) run(cmd *cobra.Command, paths []string) error {
	a.audited = a.describe(paths)
	metricsErr, webhookErr := a.openChannels()
	logs, err := logaudit.Files(paths)
	if clash := a.refuseOverwrite("--metrics", a.metrics, logs...); clash != nil {
		a.hasMetrics, metricsErr = false, clash
	}
	run := alert.Run{Started: time.Now().UTC()}
	if err == nil {
		run.Audit, err = a.audit(cmd, logs)
	}
	if run.Err = errors.Join(err, metricsErr, webhookErr); run.Audit == nil {
		return a.announceFailure(cmd.Context(), run.Err)
	}
	_, trouble := a.announce(cmd.Context(), run, sendAtOnce)
	run.Err = errors.Join(run.Err, trouble)
	if run.Audit.Verdict == inventory.Clean && !cmd.Flag("format").Changed && a.output == "" && !isTerminal(os.Stdout) {
		return run.Err
	}
	out, err := a.openOutput(append(logs, a.rules, a.webhookFile)...)
	if err == nil {
		defer out.discard()
		err = out.write(func(w io.Writer) error {
			return reports.WriteAudit(w, run.Audit, a.format, reports.TableOptions{Width: out.width(), Color: out.color(), All: a.all})
		})
	}
	return exitFor(run.Audit.Verdict, errors.Join(err, run.Err))
}

// describe tells this job from another by the folders of its logs, whose names change as they are rotated.
func (a *auditor) describe(paths []string) string {
	var folders []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			path = filepath.Dir(path)
		}
		folders = append(folders, hostfs.Absolute(path))
	}
	for _, path := range a.fleet {
		folders = append(folders, hostfs.Absolute(path))
	}
	slices.Sort(folders)
	return strings.Join(append(slices.Compact(folders), a.window, a.logFormat), "|")
}

func (a *auditor) audit(cmd *cobra.Command, logs []string) (*logaudit.Result, error) {
	options, err := a.auditOptions(cmd)
	if err != nil {
		return nil, err
	}
	procs.LowerPriority()
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	ctx, cancel := a.withTimeout(ctx)
	defer cancel()
	context.AfterFunc(ctx, stop) // a second signal ends a wait for a pipe
	result, err := logaudit.Audit(ctx, logs, options)
	if err == nil {
		result.Host, result.Seconds = a.host(), time.Since(options.Now).Round(time.Millisecond).Seconds()
	}
	return result, err
}

func (a *auditor) auditOptions(cmd *cobra.Command) (options logaudit.Options, err error) {
	if err := a.prepare(cmd); err != nil {
		return options, err
	}
	if a.agent != "" {
		return options, usageError{errors.New("gateway audit does not take --agent, as it reports on all callers")}
	}
	if options.Window, err = declared.ParseDuration(a.window); err != nil || options.Window < time.Minute {
		return options, usageError{errors.New("--window must be a minute or more, such as 1h or 7d")}
	}
	inv, err := a.loadInventory()
	if err != nil {
		return options, err
	}
	settings := settingsOf(inv)
	if options.Mapping = settings.Gateway.Logs; a.logFormat != "" {
		options.Mapping.Format = strings.ToLower(a.logFormat)
	}
	fleet, err := loadFleet(a.fleet)
	if err != nil {
		return options, fmt.Errorf("--fleet: %w", err)
	}
	sweep, store, err := a.sweepOptions()
	if err != nil {
		return options, err
	}
	if len(fleet) > 0 {
		options.Fleet = map[string]bool{}
	}
	// The shape of an in-house token masks it, whichever inventory has it.
	custom := sweep.Rules
	for _, host := range append(fleet, settings) {
		custom = append(custom, host.Rules...)
		for _, agent := range host.Agents {
			if options.Fleet != nil {
				options.Fleet[agent.Name] = options.Fleet[agent.Name] || slices.ContainsFunc(agent.Keys, func(k declared.Key) bool { return k.Action == declared.Move })
			}
		}
	}
	slices.SortFunc(custom, func(a, b rules.Rule) int { return strings.Compare(a.Pattern, b.Pattern) })
	options.FingerprintKey, options.WorkDir, options.Now = store.Key, a.stateDir, time.Now()
	options.Rules, err = rules.New(slices.Compact(custom)...)
	return options, err
}

// loadFleet does not mind who can write the inventories, as nothing in them is run.
func loadFleet(paths []string) (fleet []declared.Settings, err error) {
	for _, path := range paths {
		// The files of one machine's inventory may not load apart, and those of several may not load together.
		if inv, _, err := inventory.Review(path, time.Now()); err == nil {
			fleet = append(fleet, settingsOf(inv))
			continue
		}
		hosts := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			hosts = nil
			for _, entry := range entries {
				name := filepath.Join(path, entry.Name())
				info, err := os.Stat(name)
				if !strings.HasPrefix(entry.Name(), ".") && (err == nil && info.IsDir() || slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))) {
					hosts = append(hosts, name)
				}
			}
		}
		if len(hosts) == 0 {
			return nil, fmt.Errorf("%q holds no inventory", path)
		}
		for _, host := range hosts {
			inv, _, err := inventory.Review(host, time.Now())
			if err != nil {
				return nil, err
			}
			fleet = append(fleet, settingsOf(inv))
		}
	}
	return fleet, nil
}
