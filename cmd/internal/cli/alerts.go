package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/alert"
	"github.com/keysweep/keysweep/internal/hostfs"
	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/internal/trust"
	"github.com/keysweep/keysweep/rules"
)

// A monitor is a sweeper that runs unattended, and so tells people what has changed.
type monitor struct {
	sweeper
	webhookFile, metrics string
	remind               time.Duration
	webhook              *alert.Webhook
}

func (m *monitor) registerAlerts(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&m.webhookFile, "webhook-file", "", "`FILE` with the address of a Slack-style webhook (else $KEYSWEEP_WEBHOOK, else \"webhook\" in the state folder)")
	flags.DurationVar(&m.remind, "remind", 24*time.Hour, "repeat an alert that is still open after this long; 0 for never")
	flags.StringVar(&m.metrics, "metrics", "", "write metrics for node_exporter's textfile collector to `FILE`")
}

func (m *monitor) prepare(cmd *cobra.Command) error {
	if err := m.sweeper.prepare(cmd); err != nil {
		return err
	}
	if m.remind < 0 {
		return errors.New("--remind cannot be negative")
	}
	if err := errors.Join(m.makeStateDir(), m.refuseOverwrite("--metrics", m.metrics, m.rules, m.webhookFile)); err != nil {
		return err
	}
	m.options.Memory = true
	return m.loadWebhook()
}

// loadWebhook takes no address as a flag, since every user can read a command line.
func (m *monitor) loadWebhook() (err error) {
	address, file := rules.NewValue(os.Getenv("KEYSWEEP_WEBHOOK")), m.webhookFile
	if _, err := os.Lstat(filepath.Join(m.stateDir, "webhook")); err == nil && file == "" && address.Reveal() == "" {
		file = filepath.Join(m.stateDir, "webhook")
	}
	if file != "" {
		if err = trust.Check(file); err == nil {
			address, err = readValueFile(file, "the webhook's file")
		}
	}
	if err != nil || address.Reveal() == "" {
		return err
	}
	m.own(address, file)
	m.webhook, err = alert.NewWebhook(address)
	return err
}

// sweepName tells apart the jobs that one machine may have.
func (m *monitor) sweepName() string {
	if m.options.Deep {
		return "deep"
	}
	return "usual"
}

// lock keeps runs from piling up. The caller holds it until it exits.
func (m *monitor) lock(command string) (*os.File, error) {
	lock, err := state.Lock(m.stateDir, command+"-"+m.sweepName(), false)
	if errors.Is(err, state.ErrLocked) {
		return nil, fmt.Errorf("another %s is still running with this state folder, so this one did not start", command)
	}
	return lock, err
}

// announce records a run and sends what it calls for. Its troubles are warnings, lest they hide the verdict.
func (m *monitor) announce(run alert.Run) (change alert.Change) {
	host, _ := os.Hostname()
	if run.Report != nil {
		host = cmp.Or(run.Report.Host, host)
	}
	if run.Err != nil {
		run.Err = errors.New(looks.WithoutRandomRuns(run.Err.Error()))
	}
	job := strings.TrimSpace(strings.Join([]string{m.sweepName(), hostfs.RootName(m.root), m.agent}, " "))
	warn(alert.WithTracker(m.stateDir, job, func(t *alert.Tracker) {
		change = t.Update(run, host)
		if m.webhook != nil {
			t.Queue(change, m.remind)
			// A signal that ends the sweep does not end the alert about it.
			warn(m.webhook.Flush(context.Background(), t))
		}
		if m.metrics != "" {
			warn(t.WriteMetrics(m.metrics, m.sweepName(), run))
		}
	}))
	return change
}
