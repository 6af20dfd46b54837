//go:build crashtest

package journal

import (
	"os"
	"strconv"
	"syscall"
)

var pointsLeft, _ = strconv.Atoi(os.Getenv("KEYSWEEP_CRASH_AT"))

// crashPoint lets a test kill keysweep just before or just after any one record.
func crashPoint() {
	if pointsLeft--; pointsLeft == 0 {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
