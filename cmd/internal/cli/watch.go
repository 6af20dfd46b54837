package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/cmd/internal/monitor/watch"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/text/display"
)

func newWatchCommand(shared *sharedFlags) *cobra.Command {
	m := &monitor{sweeper: sweeper{sharedFlags: shared}}
	var interval time.Duration
	var worker bool
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Keep running, and report keys as soon as they appear",
		Long: `Run the same full sweep as "keysweep verify" at every --interval. Between sweeps,
check each file that changes and each process that starts. It prints and alerts
only when a finding is new or resolved, and runs until you stop it.`,
		Example: `  sudo keysweep watch --interval 10m`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if worker {
				return m.work(cmd)
			}
			return m.watch(cmd, interval)
		},
	}
	m.registerForReports(cmd)
	m.registerMemory(cmd)
	m.registerAlerts(cmd)
	cmd.Flags().DurationVar(&interval, "interval", 15*time.Minute, "how often to run a full sweep")
	cmd.Flags().BoolVar(&worker, workerFlag, false, "")
	cmd.Flag(workerFlag).Hidden = true
	return cmd
}

func (m *monitor) startWatch(cmd *cobra.Command, interval time.Duration) (*os.File, error) {
	if err := errors.Join(m.openChannels()); err != nil {
		return nil, err
	}
	if interval < time.Second {
		return nil, usageError{errors.New("--interval must be a second or more")}
	}
	if m.output != "" {
		return nil, usageError{withHint(errors.New("watch does not take --output, because it writes no report"), "redirect its standard output, or use --metrics")}
	}
	if err := m.prepare(cmd); err != nil {
		return nil, err
	}
	if err := m.checkInputs(); err != nil {
		return nil, err
	}
	return m.lock("watch")
}

func (m *monitor) watch(cmd *cobra.Command, interval time.Duration) error {
	lock, err := m.startWatch(cmd, interval)
	if err != nil {
		return m.announceFailure(cmd.Context(), err)
	}
	defer lock.Close()
	procs.LowerPriority()
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	poller := &procs.Poller{Dir: "/proc", Top: m.processTree}
	if m.root != "" && m.processTree == 0 {
		if poller.Dir = filepath.Join(m.root, "proc"); !procs.Live(poller.Dir) {
			poller.Dir = ""
		}
	}
	runs := make(chan alert.Run, maxUnannounced)
	go func() {
		defer close(runs)
		watch.Run(ctx, watch.Config{
			Interval: interval, Root: m.root, Inputs: []string{m.inventoryPath(), m.rules}, Processes: poller,
			Sweep: m.sweepInWorker, Warn: warn, Announce: func(run alert.Run) { runs <- run },
		})
	}()
	m.announceAll(ctx, runs, interval)
	return nil
}

const (
	maxUnannounced           = 1000
	firstRetry, slowestRetry = 5 * time.Second, 5 * time.Minute
)

// announceAll works beside the watching, which a webhook that hangs must not hold up.
func (m *monitor) announceAll(ctx context.Context, runs <-chan alert.Run, interval time.Duration) {
	var retry <-chan time.Time
	for wait, first := firstRetry, true; ; {
		var run alert.Run
		select {
		case next, open := <-runs:
			if run = next; !open {
				return
			}
		case <-retry:
			run, wait = alert.Run{Started: time.Now().UTC(), Quick: true}, min(2*wait, slowestRetry)
		}
		if m.webhook != nil && len(runs) == 0 {
			// What comes meanwhile goes in the same message, and so waits for no second turn.
			time.Sleep(m.webhook.UntilTurn())
		}
		// Any trouble with recording is a finding, and so is printed once.
		unsent, _ := m.announce(ctx, run, func(change alert.Change) (send bool) {
			if first && !run.Quick {
				first = false
				fmt.Fprintf(os.Stderr, "keysweep: watching, with %s open and a full sweep every %s\n", display.Count(change.Open, "finding"), interval)
			}
			warn(m.printChange(change))
			return len(runs) == 0
		})
		if retry = time.After(wait); unsent == 0 {
			retry, wait = nil, firstRetry
		}
	}
}

func (m *monitor) printChange(change alert.Change) (err error) {
	switch {
	case change.Empty():
	case m.format == "json":
		line, _ := json.Marshal(change) // it has nothing that cannot be marshalled
		_, err = fmt.Println(display.EscapeJSON(string(line)))
	default:
		_, err = fmt.Println(change.Time.Format(time.RFC3339), change.Message())
	}
	return err
}
