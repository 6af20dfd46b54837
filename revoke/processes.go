package revoke

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/scan"
)

// This file decides what becomes of each process. Only an agent's own is ever
// touched, since an agent can push a value into any process that it wants ended.

// A processWithKeys is a process with values that are to go.
type processWithKeys struct {
	task
	agent declared.Agent
	// live is nil if the process is not one of this machine's, or has ended.
	live *procs.Process
}

func (p *planner) planProcesses(ctx context.Context, toClear []placeToClear) error {
	toClear = slices.DeleteFunc(slices.Clone(toClear), func(s placeToClear) bool { return isFile(s.Sighting) })
	table := &procs.Table{}
	if (len(toClear) > 0 || slices.ContainsFunc(p.tasks, func(t task) bool { return t.Action == Scrub })) && p.seesLiveProcesses() {
		var err error
		if table, err = procs.List(ctx, "/proc"); err != nil {
			return err
		}
	}
	var holders []processWithKeys
	for _, copies := range groupBy(toClear, func(s placeToClear) int { return s.PID }) {
		h := processWithKeys{task{Step: Step{PID: copies[0].PID, Process: copies[0].Process}, copies: copies}, p.ownerOf(copies[0]), table.ByPID[copies[0].PID]}
		if i := slices.IndexFunc(p.seen.Result.Processes, func(swept scan.Process) bool { return swept.PID == h.PID }); i >= 0 {
			h.StartTicks = p.seen.Result.Processes[i].StartTicks
		}
		if len(table.ByPID) == 0 || h.live != nil && h.live.StartTicks == h.StartTicks {
			holders = append(holders, h)
		}
	}
	// A parent goes first, lest it start its child again.
	slices.SortStableFunc(holders, func(a, b processWithKeys) int { return cmp.Compare(a.StartTicks, b.StartTicks) })
	for _, h := range p.planStops(ctx, holders, table) {
		p.planHolder(ctx, h, table)
	}
	if p.hasSystemd() && slices.ContainsFunc(p.tasks, func(t task) bool {
		return t.Action == Restart && t.Unit != "" || t.changesFile() && t.copies[0].Format == string(formats.Unit)
	}) {
		p.tasks = append(p.tasks, reloadTask())
	}
	return nil
}

func (m *Machine) seesLiveProcesses() bool { return m.Sweep.Root == "" || m.Sweep.ProcessTree != 0 }

func (p *planner) planHolder(ctx context.Context, h processWithKeys, table *procs.Table) {
	// An agent with no account has no process that is known to be its own, and can still be restarted.
	if agent := p.settings.Agent(h.copies[0].row.Agent); h.agent.Name == "" && agent.User+agent.Unit == "" && agent.Restart.Given() {
		p.addRestart(h, restartTask(agent))
	}
	surest := h.copies[max(slices.IndexFunc(h.copies, func(s placeToClear) bool { return p.othersOnly(s) == "" }), 0)]
	if instruction := cmp.Or(p.othersOnly(surest), p.protected(h, table)); instruction != "" {
		p.addManual(h, instruction)
		return
	}
	unit, asRoot := p.unitOf(h, table), h.live.UID == 0 && p.Sweep.ProcessTree == 0
	if parent := table.ByPID[h.live.Parent]; parent != nil {
		h.respawner = respawner(parent.Name)
	}
	switch supervises := supervisorAdvice(h.live, h.copies[0].User, table); {
	case h.agent.Restart.Given():
		if restart := p.addRestart(h, restartTask(h.agent)); supervises != "" {
			restart.note("The restart command must restart pid %d itself, not only the programs that it supervises.", h.PID)
		} else if unit == "" && !asRoot {
			p.addSignal(h, "Only if the process is still running after the restart, and has started no new process.")
		}
	case unit != "":
		// try-restart, so that a unit which someone has stopped meanwhile stays so.
		p.addRestart(h, unitTask(Restart, "try-restart", h.agent.Name, unit))
		if !asRoot && leavesProcesses(ctx, unit) {
			p.addSignal(h, "Only if the process is still running after the restart, which the unit's KillMode allows.")
		}
	case supervises != "":
		p.addManual(h, supervises)
	case p.hasSystemd() && underUserManager(h.live, table):
		p.addManual(h, userUnitAdvice(h.live, h.copies[0].User))
	case p.manualSupervisor(h, table) != nil:
		p.addManual(h, fmt.Sprintf("If restarted alone, this process would get the key again from pid %d. The step for that pid restarts this one too.", p.manualSupervisor(h, table).PID))
	case asRoot:
		p.addManual(h, "This process runs as root and may be a system service, so keysweep leaves it alone. "+commandFor(h.live, h.copies[0].User, table))
	case h.respawner != "":
		p.addSignal(h, fmt.Sprintf("The process is sent SIGTERM, then SIGKILL if needed, and %s must start it again.", h.respawner))
	default:
		p.addSignal(h, `The process is sent SIGTERM, then SIGKILL if needed. keysweep does not start it again unless the agent has "restart" or "unit" in the inventory.`)
	}
}

func restartTask(agent declared.Agent) task {
	return task{Step: Step{Action: Restart, Agent: agent.Name, Command: agent.Restart.Words}, dir: agent.Restart.Dir}
}

func (p *planner) addRestart(h processWithKeys, restart task) *task {
	i := slices.IndexFunc(p.tasks, func(t task) bool { return t.Action == Restart && t.place() == restart.place() })
	if i < 0 {
		i, p.tasks = len(p.tasks), append(p.tasks, restart)
	}
	t := &p.tasks[i]
	t.copies, t.respawner = append(t.copies, h.copies...), cmp.Or(t.respawner, h.respawner)
	t.note("This restarts pid %d (%s).", h.PID, h.Process)
	return t
}

func (p *planner) addSignal(h processWithKeys, note string) {
	h.Action, h.Agent, h.Irreversible, h.Notes = Signal, h.agent.Name, true, []string{note}
	p.tasks = append(p.tasks, h.task)
}

func (p *planner) addManual(h processWithKeys, instruction string) {
	h.Action, h.Agent, h.Notes = Manual, h.agent.Name, []string{instruction}
	p.tasks = append(p.tasks, h.task)
}

// manualSupervisor returns the supervisor above h that a person is to restart, or nil.
func (p *planner) manualSupervisor(h processWithKeys, table *procs.Table) *procs.Process {
	for _, above := range table.Ancestors(h.live) {
		if respawner(above.Name) != "" && slices.ContainsFunc(p.tasks, func(t task) bool { return t.Action == Manual && t.PID == above.PID && t.Path == "" }) {
			return above
		}
	}
	return nil
}
