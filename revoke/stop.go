package revoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/scan"
)

// This file stops an agent before its databases are changed, and sees to it that the agent is started again.

// planStops adds those steps, and returns the holders that they do not end. A database whose users cannot all be stopped is left to a person.
func (p *planner) planStops(ctx context.Context, holders []processWithKeys, table *procs.Table) []processWithKeys {
	var stopped []processWithKeys
	for i := range p.tasks {
		t := &p.tasks[i]
		if t.Action != Scrub {
			continue
		}
		users := p.usersOf(*t, table)
		if at := slices.IndexFunc(users, func(h processWithKeys) bool { return h.agent.Name != t.Agent || !p.canStop(h, table) }); at >= 0 {
			t.leaveByHand(fmt.Sprintf("keysweep overwrites the key only while nothing uses this database, and cannot stop pid %d (%s) or keep it from being started again. "+
				"Stop it yourself, then plan again.", users[at].PID, users[at].Process))
		} else {
			stopped = append(stopped, users...)
		}
	}
	// The agent's other holders would be ended a moment later anyway.
	var others []processWithKeys
	for _, h := range holders {
		if slices.ContainsFunc(stopped, func(user processWithKeys) bool { return user.agent.Name == h.agent.Name }) && p.othersOnly(h.copies[0]) == "" && p.canStop(h, table) {
			stopped = append(stopped, h)
		} else {
			others = append(others, h)
		}
	}
	// A parent goes first, lest it start its child again.
	slices.SortStableFunc(stopped, func(a, b processWithKeys) int { return cmp.Or(cmp.Compare(a.StartTicks, b.StartTicks), a.PID-b.PID) })
	for _, h := range stopped {
		p.addStop(ctx, h, table)
	}
	return others
}

// usersOf returns the processes that have a task's database open, and those of its agent's runtime, which can open it at any time.
func (p *planner) usersOf(t task, table *procs.Table) (users []processWithKeys) {
	var tops []int
	for _, agent := range p.seen.Result.Agents {
		if t.Agent != "" && agent.Name == t.Agent && agent.Runtime == runtimes.Titled(t.copies[0].Tool).Name {
			tops = append(tops, agent.PIDs...)
		}
	}
	ofRuntime := table.Trees(tops...)
	for _, swept := range p.seen.Result.Processes {
		live := table.ByPID[swept.PID]
		if live == nil || live.StartTicks != swept.StartTicks {
			continue
		}
		s := placeToClear{inventory.Sighting{Sighting: scan.Sighting{PID: swept.PID, Process: swept.Name, User: swept.User, Unit: swept.Unit, Container: live.Container}}, t.copies[0].row}
		if owner := p.ownerOf(s); ofRuntime[swept.PID] != nil && owner.Name == t.Agent || procs.HasOpen(swept.PID, p.Root+t.Path) {
			users = append(users, processWithKeys{task{Step: Step{PID: swept.PID, StartTicks: swept.StartTicks, Process: swept.Name}, copies: []placeToClear{s}}, owner, live})
		}
	}
	return users
}

// unitToStop is also one that only the agent's restart command names, as systemd would start a process again that had a mere signal.
func (p *planner) unitToStop(h processWithKeys, table *procs.Table) string {
	h.agent.Restart = declared.Command{}
	return p.unitOf(h, table)
}

func (p *planner) canStop(h processWithKeys, table *procs.Table) bool {
	if p.protected(h, table) != "" || p.mayBeAnotherAgents(h) {
		return false
	}
	supervised := slices.ContainsFunc(append(table.Ancestors(h.live), h.live), func(above *procs.Process) bool {
		return above.PID != 1 && supervisorAdvice(above, "", table) != "" && (p.Sweep.ProcessTree == 0 || p.seen.hasProcess(above.PID))
	})
	asRoot := h.live.UID == 0 && p.Sweep.ProcessTree == 0
	return p.unitToStop(h, table) != "" || !supervised && !asRoot && h.live.Container == table.ByPID[os.Getpid()].Container
}

// mayBeAnotherAgents reports whether only an account that agents share ties a process to its agent. The wrong one might then be started again.
func (p *planner) mayBeAnotherAgents(h processWithKeys) bool {
	s := h.copies[0].Sighting
	return !isUnitOrConfigOf(h.agent, s) && slices.ContainsFunc(p.settings.Agents, func(other declared.Agent) bool {
		return other.Name != h.agent.Name && other.Unit == "" && p.isAccountOf(other, s)
	})
}

func (p *planner) addStop(ctx context.Context, h processWithKeys, table *procs.Table) {
	stop := task{Step: Step{Action: Stop, Agent: h.agent.Name}, dir: "/"}
	if unit := p.unitToStop(h, table); unit != "" {
		stop = unitTask(Stop, "stop", h.agent.Name, unit)
	}
	starts := startsAfter(stop.Step, h.agent)
	for _, start := range starts {
		p.addRestart(h, start)
	}
	stop.Irreversible = len(starts) == 0
	i := slices.IndexFunc(p.tasks, func(t task) bool { return t.place() == stop.place() })
	if i < 0 {
		i, p.tasks = len(p.tasks), append(p.tasks, stop)
	}
	t := &p.tasks[i]
	t.copies, t.ends = append(t.copies, h.copies...), append(t.ends, journal.Process{PID: h.PID, StartTicks: h.StartTicks})
	if t.Unit == "" || leavesProcesses(ctx, t.Unit) {
		t.note("Its runtime's processes, and those of its own that hold the keys or have a database open, are sent SIGTERM, then SIGKILL if needed.")
	}
	if t.Irreversible {
		t.note(`keysweep does not start it again unless the agent has "restart" or "unit" in the inventory.`)
	}
}

// startsAfter returns what starts an agent again. Its restart command may be about another unit, or pass over one that is stopped.
func startsAfter(stop Step, agent declared.Agent) (starts []task) {
	if agent.Restart.Given() {
		starts = append(starts, restartTask(agent))
	}
	if stop.Unit != "" {
		starts = append(starts, unitTask(Restart, "start", agent.Name, stop.Unit))
	}
	return starts
}

func stopAgent(ctx context.Context, t task) error {
	if len(t.Command) > 0 {
		if err := runCommand(ctx, t.Command, t.dir); err != nil {
			return err
		}
	}
	for _, process := range t.ends {
		if _, err := procs.End(process.PID, process.StartTicks, termGrace); err != nil && !errors.Is(err, procs.ErrNoProcess) {
			return fmt.Errorf("pid %d: %w", process.PID, err)
		}
	}
	return nil
}

// starts reports whether a step starts again what another has stopped.
func (m *Machine) starts(step, stop Step) bool {
	return stop.Action == Stop && step.Action == Restart &&
		slices.ContainsFunc(startsAfter(stop, declared.SettingsOf(m.Inventory).Agent(stop.Agent)), func(start task) bool { return start.place() == step.place() })
}

// isOwed reports whether a step is to start an agent that some attempt has stopped, and that none has started since.
func (r *run) isOwed(number int) (owed bool) {
	if r.journal == nil {
		return false
	}
	for _, record := range r.journal.Records {
		switch {
		case record.Step < 1 || record.Step > len(r.plan.Steps):
		case record.Event == journal.Intent && r.starts(r.plan.Steps[number-1], r.plan.Steps[record.Step-1]):
			owed = true
		case record.Event == journal.Outcome && record.Step == number && record.Result == stepDone:
			owed = false
		}
	}
	return owed
}

// startStopped takes the owed steps among jobs, so that a run which ends early leaves no agent down.
func (r *run) startStopped(ctx context.Context, jobs []*job) (err error) {
	for _, j := range jobs {
		if r.isOwed(j.number) {
			err = errors.Join(err, r.takeAndRecord(ctx, j))
		}
	}
	return err
}
