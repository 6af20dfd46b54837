package revoke

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file words the manual steps for processes.

const (
	pm2         = "pm2"
	supervisord = "supervisord"
)

// respawner knows, by a process's name, the supervisors that keep each child's environment and start it again.
func respawner(name string) string {
	switch {
	case strings.HasPrefix(name, "PM2 v"):
		return pm2
	case name == supervisord:
		return supervisord
	}
	return ""
}

// protected gives the manual step for a process that keysweep must not touch, or "".
func (p *planner) protected(h processWithKeys, table *procs.Table) string {
	first, self := h.copies[0], table.ByPID[os.Getpid()]
	onlyInArgv := !slices.ContainsFunc(h.copies, func(s placeToClear) bool { return s.row.Status != inventory.Misplaced || s.Source != scan.SourceArgv })
	switch {
	case h.live == nil || self == nil || h.StartTicks == 0:
		return "keysweep cannot reach this process from here. Restart it yourself."
	case h.live == self:
		return "This process is keysweep itself, which was started with the key in its environment. Start keysweep without the key."
	case h.PID == 1:
		return "This is process 1, which keysweep never restarts. " + commandFor(h.live, first.User, table)
	case slices.Contains(table.Ancestors(self), h.live), h.live.Group == self.Group && h.live.Parent == self.Parent && p.Sweep.ProcessTree == 0:
		return "keysweep was started from this process or together with it. Log out, which may end it, and check again from a new login. " + commandFor(h.live, first.User, table)
	case h.agent.Name == "" && respawner(h.live.Name) != "" && p.settings.Agent(first.row.Agent).Restart.Given():
		return "This step is needed only if the agent's restart command leaves the process running. " + commandFor(h.live, first.User, table)
	case h.agent.Name == "":
		return "This process belongs to no agent, so keysweep leaves it alone. " + commandFor(h.live, first.User, table)
	case onlyInArgv:
		return "A kept key is in this process's command line, so a restart would expose it again. Pass the key in the environment or a file instead, then restart the process."
	case first.Container != "" && !h.agent.Restart.Given() && first.Container != self.Container:
		return "This process is in a container. Take the key out of whatever creates the container, then recreate it after running: " + display.Command("docker", "rm", "--force", first.Container)
	}
	return ""
}

func commandFor(p *procs.Process, user string, table *procs.Table) string {
	switch advice := supervisorAdvice(p, user, table); {
	case p.PID == 1 && p.Name == "systemd":
		return `If "systemctl show-environment" lists the variable, first remove it with "systemctl unset-environment". If systemd still holds the key after the other steps, run: systemctl daemon-reexec`
	case p.PID == 1:
		return "Restart the machine or the container."
	case advice != "":
		return advice
	case leadsUnit(p, table):
		return "If it can be restarted, run: " + display.Command("systemctl", "restart", "--", p.Unit)
	}
	return fmt.Sprintf("If it can be ended, run: kill %d (a shell needs kill -HUP)", p.PID)
}

// supervisorAdvice is "" unless the process is itself a supervisor, whose end would take others with it.
func supervisorAdvice(p *procs.Process, user string, table *procs.Table) string {
	const keeps = "%s keeps each program's environment, even after a reload. "
	switch name := respawner(p.Name); {
	case name != "" && leadsUnit(p, table):
		return fmt.Sprintf(keeps+"To restart it and all of its programs, run: %s", name, display.Command("systemctl", "restart", "--", p.Unit))
	case name == pm2:
		// --login, since the new daemon would keep the operator's environment. pm2 save and pm2 update would write the key out again.
		return fmt.Sprintf(keeps+"Apps that were never saved must be started again from their files afterwards. Set PM2_HOME if this pm2 has its own, and run: %s", name,
			display.Command("runuser", "--login", "--shell", "/bin/sh", "--command", "pm2 kill && pm2 resurrect", "--", user))
	case name == supervisord:
		return fmt.Sprintf(keeps+"Stop it and all of its programs with this command, then start it again the way it was started: kill %d", name, p.PID)
	case p.Name == "systemd":
		return "This is a user's systemd instance. After the other steps, run: " + userSystemctl(p, user, "daemon-reexec")
	case slices.Contains([]string{"runsv", "runsvdir", "s6-supervise", "s6-svscan"}, p.Name):
		return "This process supervises others. Restart it through whatever started it."
	}
	return ""
}

func userUnitAdvice(p *procs.Process, user string) string {
	return fmt.Sprintf("This process is in a systemd user unit. Run: %s && %s", userSystemctl(p, user, "daemon-reload"), userSystemctl(p, user, "restart", "--", p.Unit))
}

// userSystemctl does without --machine, which needs a recent systemd and a bus for the user.
func userSystemctl(p *procs.Process, user string, args ...string) string {
	return display.Command(append([]string{"runuser", "-u", user, "--", "env", fmt.Sprintf("XDG_RUNTIME_DIR=/run/user/%d", p.UID), "systemctl", "--user"}, args...)...)
}

// wayOut goes on a sentence about a process that the steps have not cleared. It may be "".
func (r *run) wayOut(ctx context.Context, s inventory.Sighting) string {
	table, err := procs.List(ctx, "/proc")
	if err != nil || !r.seesLiveProcesses() || table.ByPID[s.PID] == nil {
		return ""
	}
	return ". " + commandFor(table.ByPID[s.PID], s.User, table)
}
