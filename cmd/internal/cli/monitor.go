package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/rules"
)

// A monitor is a sweeper that runs unattended, and so tells people what has changed.
type monitor struct {
	sweeper
	webhookFile, metrics string
	remind               time.Duration
	// audited describes the logs, if the job is an audit of the gateway's and no sweep.
	audited string

	// openChannels sets these.
	hasMetrics bool
	webhook    *alert.Webhook
	alerts     alert.Store
}

func (m *monitor) registerAlerts(cmd *cobra.Command) {
	m.unattended = true
	flags := cmd.Flags()
	flags.BoolVar(&m.probe, "probe", false, "also run the inventory's gateway probes; denial probes run only if marked harmless")
	flags.BoolVar(&m.online, "online", false, "also ask Kubernetes clusters and Doppler what the kept keys are allowed to do")
	m.registerChannels(cmd)
}

func (m *monitor) registerChannels(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&m.webhookFile, "webhook-file", "", "send alerts to the Slack-style webhook whose URL is in `FILE` (default $KEYSWEEP_WEBHOOK, then the file \"webhook\" in the state folder)")
	flags.DurationVar(&m.remind, "remind", 24*time.Hour, "repeat an unresolved alert after this much time; 0 means never")
	flags.StringVar(&m.metrics, "metrics", "", "write Prometheus metrics to `FILE`, for node_exporter's textfile collector")
}

func (m *monitor) prepare(cmd *cobra.Command) error {
	if err := m.checkFlags(cmd); err != nil {
		return usageError{err}
	}
	if m.remind < 0 {
		return usageError{errors.New("--remind cannot be negative")}
	}
	if err := m.sweeper.prepare(cmd); err != nil {
		return err
	}
	return m.makeStateDir()
}

// loadWebhook takes no address as a flag, since every user can read a command line.
func (m *monitor) loadWebhook() (err error) {
	address, file := rules.NewValue(os.Getenv("KEYSWEEP_WEBHOOK")), m.webhookFile
	if _, err := os.Lstat(m.defaultWebhookFile()); err == nil && m.stateDir != "" && file == "" && address.Reveal() == "" {
		file = m.defaultWebhookFile()
	}
	if file != "" {
		if err = hostfs.CheckTrusted(file); err == nil {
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
	if m.audited != "" {
		return alert.GatewayAudit
	}
	if m.options.Deep {
		return "deep"
	}
	return "usual"
}

// job names all that makes one job's findings or audience differ from another's,
// so that a run by hand neither swallows nor ends the alerts of a scheduled one.
func (m *monitor) job() string {
	webhook := hostfs.Absolute(m.webhookFile)
	if webhook == "" && os.Getenv("KEYSWEEP_WEBHOOK") != "" {
		webhook = "$KEYSWEEP_WEBHOOK"
	}
	parts := []string{m.sweepName(), hostfs.Absolute(m.root), m.agent, hostfs.Absolute(m.inventoryPath()), hostfs.Absolute(m.rules), webhook}
	if m.audited != "" {
		parts = append(parts, m.audited)
	}
	if m.probe {
		parts = append(parts, "probe")
	}
	if m.options.SkipMemory && m.options.Changes == nil {
		parts = append(parts, "no-memory")
	}
	if m.online {
		parts = append(parts, "online")
	}
	return strings.Join(parts, "|")
}

// suffix tells apart the files of jobs that can run side by side.
func (m *monitor) suffix() (suffix string) {
	if m.options.Deep {
		suffix = "-deep"
	}
	if m.agent != "" {
		suffix += "-" + strings.Join(classify.Words(m.agent), "-")
	}
	return suffix
}

// lock keeps runs from piling up. The caller holds it until it exits.
func (m *monitor) lock(command string) (*os.File, error) {
	lock, err := state.Lock(m.stateDir, command+m.suffix(), false)
	if errors.Is(err, state.ErrLocked) {
		return nil, usageError{fmt.Errorf("another %s is still running with this state folder, so this one did not start", command)}
	}
	return lock, stateError(err)
}

// recallFindings has the next sweep read the files of open findings, to which no pointer may lead any more.
func (m *monitor) recallFindings() {
	open := alert.Peek(m.stateDir, m.job())
	declared.GuideOf(&m.options).Revisit, m.inDoubt = open.Files(), open.LosesSightOfKey
}

// checkInputs fails now for what would make every sweep fail.
func (m *monitor) checkInputs() error {
	inv, err := m.loadInventory()
	if err == nil && m.probe {
		_, err = m.agentsToProbe(inv, nil)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(m.metrics)); err != nil {
		return fmt.Errorf("--metrics: %w", err)
	}
	if _, err := os.Stat(m.root); err != nil && m.root != "" {
		return fmt.Errorf("--root: %w", err)
	}
	_, store, err := m.sweepOptions()
	if err == nil {
		_, err = store.Load()
	}
	return err
}
