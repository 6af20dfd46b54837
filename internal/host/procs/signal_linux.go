package procs

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// End sends TERM to the process that has this id and start, and KILL if it outlasts
// grace. It never reaches another that has been given the id. It returns ErrNoProcess if that has gone.
func End(pid int, startTicks uint64, grace time.Duration) (killed bool, err error) {
	fd, err := unix.PidfdOpen(pid, 0)
	if errors.Is(err, unix.ESRCH) {
		return false, ErrNoProcess
	} else if err != nil {
		return false, fmt.Errorf("pidfd_open: %w", err)
	}
	defer unix.Close(fd) //nolint:errcheck // nothing was written
	if _, field := parseStat(readText("/proc/"+strconv.Itoa(pid), "stat")); field(startField) != startTicks {
		return false, ErrNoProcess
	}
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGKILL} {
		if err := unix.PidfdSendSignal(fd, signal, nil, 0); err != nil && !errors.Is(err, unix.ESRCH) {
			return false, err
		}
		for deadline := time.Now().Add(grace); time.Now().Before(deadline); {
			if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(time.Until(deadline).Milliseconds())+1); ready > 0 {
				return signal == unix.SIGKILL, nil
			}
		}
	}
	return true, errors.New("it has outlasted KILL, as one that waits on a dead mount does")
}
