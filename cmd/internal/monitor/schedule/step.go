package schedule

import (
	"context"
	"os/exec"
	"time"
)

// A Step is a command that puts a job's files into effect.
type Step struct {
	Command []string
	// Optional says that it fails when there is nothing for it to do.
	Optional bool
	RetryFor time.Duration
}

// Run returns the output and the error of the last try.
func (s Step) Run(ctx context.Context) ([]byte, error) {
	const pause = 500 * time.Millisecond
	for giveUp := time.Now().Add(s.RetryFor); ; time.Sleep(pause) {
		output, err := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...).CombinedOutput()
		if err == nil || ctx.Err() != nil || !time.Now().Before(giveUp) {
			return output, err
		}
	}
}
