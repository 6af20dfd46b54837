package procs

import (
	"errors"

	"golang.org/x/sys/unix"
)

// ForbidDumps lasts until the process ends. A program that it starts can be dumped
// and traced as usual, and inherits only a soft limit of zero, which it may raise.
func ForbidDumps() error {
	var core unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_CORE, &core)
	if err == nil {
		err = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Max: core.Max})
	}
	return errors.Join(err, refuseDebuggers())
}
