package revoke

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/host/procs"
)

// This file watches what starts once processes have been restarted or ended.

const (
	// startPatience is how many times Settle a supervisor may take to start a program.
	startPatience = 5
	startPoll     = 100 * time.Millisecond
)

// A program is a process, and what tells the next run of it from the others.
type program struct {
	pid int
	// supervisor is empty unless its parent is a pm2 or a supervisord.
	supervisor string
	uid        uint32
	// name is empty if the process has overwritten its environment. The agent chooses it, so it is never shown.
	name string
}

func (p program) restartOf(old program) bool {
	return p.uid == old.uid && (old.supervisor == "" || p.supervisor == old.supervisor && (old.name == "" || p.name == old.name))
}

func (j *job) endsProcesses() bool { return j.step.Action == Restart || j.step.Action == Signal }

// programs is empty for a run that ends no process, as nothing then respawns.
func (r *run) programs(ctx context.Context) (programs []program) {
	if !r.seesLiveProcesses() || !slices.ContainsFunc(r.jobs, (*job).endsProcesses) {
		return nil
	}
	table, err := procs.List(ctx, "/proc")
	if err != nil || r.Sweep.ProcessTree != 0 && table.KeepTree(r.Sweep.ProcessTree) != nil {
		return nil
	}
	for _, p := range table.Sorted() {
		if parent := table.ByPID[p.Parent]; parent != nil && respawner(parent.Name) != "" {
			procs.Inspect(ctx, "/proc", "", p)
			programs = append(programs, program{p.PID, respawner(parent.Name), p.UID, cmp.Or(p.Getenv("SUPERVISOR_PROCESS_NAME"), p.Getenv("name"))})
		} else if p.PID != os.Getpid() {
			programs = append(programs, program{pid: p.PID, uid: p.UID})
		}
	}
	return programs
}

// settle waits for what respawns, given the programs that ran before the first step. It
// catches an agent that its supervisor cannot keep running, which no exit code of pm2's shows.
func (r *run) settle(ctx context.Context, before []program) error {
	jobs := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return !r.took(j.number) || !j.endsProcesses() })
	if len(jobs) == 0 || r.Settle == 0 {
		return nil
	}
	// A restart of the supervisor returns before that has started anything.
	early := r.programs(ctx)
	for deadline := time.Now().Add(startPatience * r.Settle); r.firstDown(jobs, before, early) != nil && time.Now().Before(deadline) && ctx.Err() == nil; {
		pause(ctx, startPoll)
		early = r.programs(ctx)
	}
	pause(ctx, r.Settle)
	// In a loop of crashes there is always a new process, and never the same one.
	wasRunning := map[int]bool{}
	for _, p := range early {
		wasRunning[p.pid] = true
	}
	lasting := slices.DeleteFunc(r.programs(ctx), func(p program) bool { return !wasRunning[p.pid] })
	switch j := r.firstDown(jobs, before, lasting); {
	case j == nil:
		return nil
	case j.task.respawner == "":
		return fmt.Errorf("%s has not stayed up after step %d: its account has no new process; see its log", j.step.Agent, j.number)
	default:
		return fmt.Errorf("%s has not stayed up under %s after step %d; see its log", j.step.Agent, j.task.respawner, j.number)
	}
}

// firstDown returns the first job that was about a program which is not running, or nil.
func (r *run) firstDown(jobs []*job, before, running []program) *job {
	for _, j := range jobs {
		for _, old := range before {
			held := slices.ContainsFunc(j.task.copies, func(s placeToClear) bool { return s.PID == old.pid })
			// systemd is asked about a unit, and a bare signal starts nothing.
			due := old.supervisor != "" || j.step.Action == Restart && j.step.Unit == "" && !slices.Contains(running, old)
			if held && due && !slices.ContainsFunc(running, func(p program) bool { return p.restartOf(old) && (old.supervisor != "" || !r.swept(p.pid)) }) {
				return j
			}
		}
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// took reports whether this attempt has carried a step out.
func (r *run) took(number int) bool {
	return slices.ContainsFunc(r.Steps, func(s StepOutcome) bool { return s.Step == number && s.Result == stepDone })
}

func (r *run) hasNewChild(ctx context.Context, pid int) bool {
	table, err := procs.List(ctx, "/proc")
	return err != nil || slices.ContainsFunc(table.Sorted(), func(p *procs.Process) bool { return p.Parent == pid && !r.swept(p.PID) })
}

// hasEnded reports whether the process of a step is known to have gone.
func (r *run) hasEnded(ctx context.Context, step Step) bool {
	if step.StartTicks == 0 || !r.seesLiveProcesses() {
		return false
	}
	table, err := procs.List(ctx, "/proc")
	return err == nil && (table.ByPID[step.PID] == nil || table.ByPID[step.PID].StartTicks != step.StartTicks)
}

// swept reports whether a process was there before the first step.
func (r *run) swept(pid int) bool { return r.fresh.seen.hasProcess(pid) }
