package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/text/display"
)

// This file tells a monitor's channels, the webhook and the metrics, how a run went.

// openChannels comes before all else, so that whatever fails later can be announced. One channel's error leaves the other open.
func (m *monitor) openChannels() (metricsErr, webhookErr error) {
	_ = m.settleStateDir() // prepare reports it
	metricsErr = m.refuseOverwrite("--metrics", m.metrics, m.rules, m.webhookFile)
	m.hasMetrics = m.metrics != "" && metricsErr == nil
	m.alerts = alert.Store{Dir: m.stateDir, Job: m.job()}
	return metricsErr, m.loadWebhook()
}

// A usageError is an error that may say nothing of the scheduled job: a wrong flag, or a run on top of another.
type usageError struct{ error }

func (s usageError) Unwrap() error { return s.error }

// announceFailure tells of an error that left no sweep, and returns it. A person at a terminal is left to see their own mistake.
func (m *monitor) announceFailure(ctx context.Context, err error) error {
	if _, misused := errors.AsType[usageError](err); !misused || !isTerminal(os.Stderr) {
		_, trouble := m.announce(ctx, alert.Run{Started: time.Now().UTC(), Err: err}, sendAtOnce)
		warn(trouble)
	}
	return err
}

func sendAtOnce(alert.Change) bool { return true }

// announce records a run, tells changed of it, and sends what it calls for if changed agrees.
// It returns how many messages are unsent, and any trouble with recording, which it has announced too.
func (m *monitor) announce(ctx context.Context, run alert.Run, changed func(alert.Change) (send bool)) (unsent int, trouble error) {
	warn(m.alerts.Open())
	defer m.alerts.Close()
	before := m.alerts.Tracker()
	t, change := m.track(before, run)
	// Metrics that say that nothing failed must wait until that is known.
	if trouble = m.alerts.Save(t); trouble == nil {
		trouble = m.writeMetrics(t, run)
	}
	recordAgain := func() { trouble = cmp.Or(trouble, m.alerts.Save(t), m.writeMetrics(t, run)) }
	if trouble != nil {
		run.Err = errors.Join(run.Err, trouble)
		t, change = m.track(before, run)
		recordAgain()
	}
	if changed(change) && m.webhook != nil {
		pending := len(t.Outbox)
		if warn(m.webhook.Flush(ctx, t)); len(t.Outbox) != pending {
			recordAgain()
		}
	}
	return len(t.Outbox), trouble
}

// track returns what a run makes of a tracker, and leaves that as it was.
func (m *monitor) track(before *alert.Tracker, run alert.Run) (*alert.Tracker, alert.Change) {
	host := m.host()
	if run.Report != nil {
		host = cmp.Or(run.Report.Host, host)
	}
	if run.Err != nil {
		run.Err = errors.New(display.WithoutRandomRuns(run.Err.Error()))
	}
	t := before.Copy()
	change := t.Update(run, host)
	if m.webhook != nil {
		t.Queue(change, m.remind)
	}
	return t, change
}

func (m *monitor) writeMetrics(t *alert.Tracker, run alert.Run) error {
	if !m.hasMetrics {
		return nil
	}
	return t.WriteMetrics(m.metrics, m.sweepName(), m.agent, run)
}
