package schedule

import (
	"testing"
	"time"
)

func TestAStepThatKeepsFailingGivesUpAndSaysWhy(t *testing.T) {
	step := Step{Command: []string{"sh", "-c", "echo refused >&2; exit 5"}, RetryFor: 100 * time.Millisecond}
	if output, err := step.Run(t.Context()); err == nil || string(output) != "refused\n" {
		t.Errorf("got %q, %v", output, err)
	}
}
