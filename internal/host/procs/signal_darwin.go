package procs

import (
	"errors"
	"time"
)

// End ends nothing on macOS, which cannot bind a signal to one process.
func End(int, uint64, time.Duration) (killed bool, err error) { return false, errors.ErrUnsupported }
