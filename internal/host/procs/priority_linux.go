package procs

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// LowerPriority has this process yield the processor and the disk to others.
// It stops short of the idle classes, in which a busy agent could starve it.
func LowerPriority() {
	const ioWhoProcess, ioBestEffortLowest = 1, 2<<13 | 7
	// Linux keeps both for each thread. The second round catches those that began during the first.
	for range 2 {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			if id, err := strconv.Atoi(thread.Name()); err == nil {
				if inverted, _ := unix.Getpriority(unix.PRIO_PROCESS, id); 20-inverted < nice {
					_ = unix.Setpriority(unix.PRIO_PROCESS, id, nice)
				}
				_, _, _ = unix.Syscall(unix.SYS_IOPRIO_SET, ioWhoProcess, uintptr(id), ioBestEffortLowest)
			}
		}
	}
}
