package procs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// PlatformGap says what this system shows of no process.
const PlatformGap = "on macOS, the working folders of processes and the deleted files that they hold open are not read"

// From XNU's bsd/sys/proc.h.
const (
	zombie  = 5      // SZOMB
	exiting = 0x2000 // P_WEXIT
)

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
	if err != nil {
		p.Unread = whyUnread(p.PID, err)
		return
	}
	p.takeProcArgs(block)
}

// whyUnread is nil for a process that has gone. The kernel answers EINVAL both for that and for another user's.
func whyUnread(pid int, err error) error {
	info, infoErr := unix.SysctlKinfoProc("kern.proc.pid", pid)
	switch self := os.Geteuid(); {
	case errors.Is(infoErr, unix.EIO): // x/sys's error for an empty answer
		return nil
	case infoErr != nil:
		err = infoErr
	case info.Proc.P_stat == zombie, info.Proc.P_flag&exiting != 0:
		return nil
	case self != 0 && info.Eproc.Ucred.Uid != uint32(self):
		err = unix.EACCES
	}
	return fmt.Errorf("environment and command line: %w", err)
}

// LowerPriority has this process yield the processor to others.
func LowerPriority() { _ = unix.Setpriority(unix.PRIO_PROCESS, 0, nice) }
