package alert

import (
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/inventory"
)

// Each status is always written, so that a rule sees it go back to zero.
var findingStatuses = []inventory.Status{
	inventory.Reappeared, inventory.Mismatched, inventory.Unexpected, inventory.Pending, inventory.Misplaced, inventory.Excessive,
	inventory.Expired, inventory.Missing, statusAgent, statusAccess,
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// WriteMetrics replaces a file for node_exporter's textfile collector, or else removes it. sweep and agent tell
// apart the jobs of one machine. No text from the audited machine is in it.
func (t *Tracker) WriteMetrics(name, sweep, agent string, run Run) error {
	labels := fmt.Sprintf("sweep=%q", sweep)
	if agent != "" {
		labels += `,agent="` + labelEscapes.Replace(agent) + `"`
	}
	open := map[string]int{}
	for _, f := range t.Open {
		open[f.Status]++
	}
	var out strings.Builder
	describe := func(metric, help string) { fmt.Fprintf(&out, "# HELP %s %s\n# TYPE %[1]s gauge\n", metric, help) }
	gauge := func(metric, help string, value int64) {
		describe(metric, help)
		fmt.Fprintf(&out, "%s{%s} %d\n", metric, labels, value)
	}
	describe("keysweep_findings", "Keys, undeclared agents and access to deal with, by status.")
	for _, status := range statusesOf(sweep) {
		fmt.Fprintf(&out, "keysweep_findings{%s,status=%q} %d\n", labels, status, open[string(status)])
	}
	gauge("keysweep_revoked_keys", "Revoked keys that remain in packed copies. They are no finding.", int64(t.Revoked))
	if run.Audit != nil {
		gauge("keysweep_gateway_last_line_timestamp_seconds", "Time of the newest line in the gateway's logs.", unixOrZero(run.Audit.To))
	}
	gauge("keysweep_gaps", "Places that should have been swept but could not be read.", int64(open[statusGap]))
	gauge("keysweep_failed_probes", "Probes through the gateway that did not pass.", int64(open[statusProbe]))
	gauge("keysweep_failed", "1 if the last run ended with an error.", int64(min(open[statusError], 1)))
	gauge("keysweep_unsent_alerts", "Alerts that have not yet been delivered to the webhook.", int64(len(t.Outbox)))
	gauge("keysweep_last_run_timestamp_seconds", "When the last run began.", unixOrZero(run.Started))
	gauge("keysweep_last_complete_timestamp_seconds", "Start time of the last sweep that finished; 0 if none has.", unixOrZero(t.LastComplete))
	err := state.Replace(name, []byte(out.String()), 0o644)
	if err != nil {
		_ = syscall.Unlink(name) // it would go on saying that nothing has failed, and on a full disk this makes room
	}
	return err
}

func unixOrZero(at time.Time) int64 { return max(at.Unix(), 0) }
