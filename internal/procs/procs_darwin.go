package procs

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// Limits names what this system does not show of a process.
var Limits = []string{
	"on macOS, deleted files that are still open, working folders, and the environment of system programs",
}

const zombie = 5 // SZOMB

// Live reports whether procDir stands for this machine's own processes.
func Live(procDir string) bool { return procDir == "/proc" }

// list asks the kernel directly: without cgo, gopsutil runs ps and has no environment.
func list(_ context.Context, procDir string) (*Table, error) {
	if !Live(procDir) {
		return nil, errors.New("a proc folder can be read only on Linux")
	}
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	table := &Table{ByPID: map[int]*Process{}}
	for _, info := range all {
		if pid := int(info.Proc.P_pid); pid != 0 && info.Proc.P_stat != zombie {
			table.ByPID[pid] = &Process{
				PID: pid, Parent: int(info.Eproc.Ppid), Group: int(info.Eproc.Pgid), Name: unix.ByteSliceToString(info.Proc.P_comm[:]),
				UID: info.Eproc.Pcred.P_ruid, Started: time.Unix(info.Proc.P_starttime.Sec, 0).UTC(),
			}
		}
	}
	return table, nil
}

// Inspect reads p's command line and environment.
func Inspect(_ context.Context, _, _ string, p *Process) {
	block, err := unix.SysctlRaw("kern.procargs2", p.PID)
	if err != nil && !errors.Is(unix.Kill(p.PID, 0), unix.ESRCH) {
		p.Unread = "environment and command line: permission denied"
	}
	p.task = p.PID
	p.Argv, p.Env = splitProcArgs(block)
	p.Cwd = p.Getenv("PWD")
}

// LowerPriority has this process yield the processor to others.
func LowerPriority() { _ = unix.Setpriority(unix.PRIO_PROCESS, 0, Nice) }
