package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke"
)

func newVerifyCommand(shared *sharedFlags) *cobra.Command {
	m := &monitor{sweeper: sweeper{sharedFlags: shared}}
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that the machine still matches the inventory and no key is back",
		Long: `Sweep this machine, including process memory, and compare the result with the
inventory and with the ledger of removed keys.

It is meant to run from cron or a timer; see "keysweep schedule". It prints nothing
when all is well, unless you give --format or --output. It runs at low priority,
and exits with 2 if the previous verify is still running.`,
		Example: `  sudo keysweep verify
  sudo keysweep verify --metrics /var/lib/prometheus/node-exporter/keysweep.prom`,
		Args: cobra.NoArgs,
		RunE: m.verify,
	}
	m.registerForTables(cmd)
	m.registerAlerts(cmd)
	return cmd
}

func (m *monitor) verify(cmd *cobra.Command, _ []string) error {
	metricsErr, webhookErr := m.openChannels()
	lock, err := m.startVerify(cmd)
	if err != nil {
		return m.announceFailure(cmd.Context(), errors.Join(err, metricsErr, webhookErr))
	}
	defer lock.Close()
	procs.LowerPriority()
	run := alert.Run{Started: time.Now().UTC()}
	ctx, stop := untilSignalled(cmd.Context())
	m.recallFindings()
	run.Report, run.Err = m.sweep(ctx)
	// A channel that cannot be used is an error, and no reason not to sweep.
	run.Err = errors.Join(run.Err, metricsErr, webhookErr)
	warn(lock.Truncate(0))
	stop()
	_, trouble := m.announce(cmd.Context(), run, sendAtOnce)
	if run.Err = errors.Join(run.Err, trouble); run.Report == nil {
		return run.Err
	}
	installed, _ := m.installedInventory() // finalize says so if it does not load
	reminders := revoke.Reminders(m.stateDir, hasApproval(m.swept) || hasApproval(installed), time.Now())
	next := nextCommands{flags: givenFlags(cmd, sameMachineFlags...)}
	for i := range reminders {
		reminders[i] = next.withFlags(reminders[i])
	}
	run.Report.Notes = append(run.Report.Notes, reminders...)
	if run.Report.Verdict == inventory.Clean && !cmd.Flag("format").Changed && m.output == "" {
		m.mention(reminders)
		return run.Err
	}
	// Opened last, so that a full disk does not keep the alert from going out.
	out, err := m.openOutput(m.rules, m.webhookFile)
	if err == nil {
		defer out.discard()
		err = m.print(cmd, out, run.Report)
	}
	return exitFor(run.Report.Verdict, errors.Join(err, run.Err))
}

// startVerify returns the lock, whose file is not empty while a sweep runs. A sweep that is
// killed, as for want of memory, cannot say so, and the next may fare no better. So that one tells first.
func (m *monitor) startVerify(cmd *cobra.Command) (*os.File, error) {
	if err := m.prepare(cmd); err != nil {
		return nil, err
	}
	lock, err := m.lock("verify")
	if err != nil {
		return nil, err
	}
	if info, err := lock.Stat(); err == nil && info.Size() > 0 {
		warn(m.announceFailure(cmd.Context(), errors.New("the previous verify was killed or crashed before it finished its sweep")))
	}
	warn(lock.Truncate(1)) // which needs no room on the disk
	return lock, nil
}

// mention breaks the silence of a clean run, but for cron only once a day, as cron mails all that is printed.
func (m *monitor) mention(reminders []string) {
	marker := filepath.Join(m.stateDir, "reminded")
	if info, err := os.Stat(marker); len(reminders) == 0 || err == nil && time.Since(info.ModTime()) < 24*time.Hour && !isTerminal(os.Stderr) {
		return
	}
	for _, reminder := range reminders {
		fmt.Fprintln(os.Stderr, "keysweep: note:", display.Escape(reminder))
	}
	warn(os.WriteFile(marker, nil, 0o600))
}
