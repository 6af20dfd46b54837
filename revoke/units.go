package revoke

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/revoke/internal/journal"
)

// This file has what a run needs to know of systemd.

// hasSystemd is false under a root, as the systemd that we could reach is another machine's.
func (m *Machine) hasSystemd() bool {
	_, err := os.Stat("/run/systemd/system")
	return m.Sweep.Root == "" && err == nil
}

func reloadTask() task {
	return task{Step: Step{Action: Reload, Command: []string{"systemctl", "daemon-reload"}}, dir: "/"}
}

func unitTask(action Action, verb, agent, unit string) task {
	return task{Step: Step{Action: action, Agent: agent, Unit: unit, Command: []string{"systemctl", verb, "--", unit}}, dir: "/"}
}

func underUserManager(p *procs.Process, table *procs.Table) bool {
	return p.Unit != "" && slices.ContainsFunc(table.Ancestors(p), func(above *procs.Process) bool {
		return above.Name == "systemd" && above.PID != 1 && above.Unit == ""
	})
}

// leadsUnit reports whether p is the oldest of a system unit. Restarting one such as cron's or sshd's ends no other.
func leadsUnit(p *procs.Process, table *procs.Table) bool {
	return p.Unit != "" && !underUserManager(p, table) && !slices.ContainsFunc(table.Sorted(), func(other *procs.Process) bool {
		return other.Unit == p.Unit && (other.StartTicks < p.StartTicks || other.PID == p.Parent)
	})
}

// unitOf returns the system unit to restart: the agent's own, or one that runs nothing but its account's processes.
func (p *planner) unitOf(h processWithKeys, table *procs.Table) string {
	unit := h.live.Unit
	if unit == "" || !p.hasSystemd() || underUserManager(h.live, table) || unit == table.ByPID[os.Getpid()].Unit || unit != h.copies[0].Unit {
		return ""
	}
	shared := h.live.UID == 0 || slices.ContainsFunc(table.Sorted(), func(other *procs.Process) bool { return other.Unit == unit && other.UID != h.live.UID })
	if unit != h.agent.Unit && (shared || h.agent.Restart.Given()) {
		return ""
	}
	return unit
}

// showUnit returns no property if systemd does not answer. It asks only for those that can hold no value.
func showUnit(ctx context.Context, unit string) map[string]string {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	words := []string{"systemctl", "show", "--property=KillMode,ActiveState,Result,NRestarts,Type,TriggeredBy", "--", unit}
	output, _ := outbound.CommandOutput(ctx, declared.Command{Words: words, Dir: "/"}, nil, 1<<16)
	properties := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		properties[name] = value
	}
	return properties
}

func leavesProcesses(ctx context.Context, unit string) bool {
	return slices.Contains([]string{"process", "none"}, showUnit(ctx, unit)["KillMode"])
}

// unitsRunning catches an agent that cannot start without a key that has gone.
func (r *run) unitsRunning(ctx context.Context) error {
	for i, step := range r.plan.Steps {
		if step.Action != Restart || step.Unit == "" || !r.hasSystemd() || !r.journal.Has(journal.Intent, i+1) {
			continue
		}
		unit := showUnit(ctx, step.Unit)
		finishedJob := unit["ActiveState"] == "inactive" && unit["Result"] == "success" && (unit["Type"] == "oneshot" || unit["TriggeredBy"] != "")
		// One that crashes over and over is active most of the time. Our restart set its count to zero.
		crashed := r.took(i+1) && unit["NRestarts"] != "" && unit["NRestarts"] != "0"
		if crashed || unit["ActiveState"] != "active" && !finishedJob {
			return fmt.Errorf("%s has not stayed up after its restart; see: %s", step.Unit, display.Command("journalctl", "-u", step.Unit))
		}
	}
	return nil
}
