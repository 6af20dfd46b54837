package procs

import (
	"os"
	"slices"
	"testing"
)

func TestInspectReadsThisProcess(t *testing.T) {
	p := &Process{PID: os.Getpid()}
	Inspect(t.Context(), "/proc", "", p)
	if !slices.Equal(p.Argv, os.Args) || p.Getenv("PATH") != os.Getenv("PATH") || p.Unread != nil {
		t.Errorf("got %q, the path %q and the gap %q", p.Argv, p.Getenv("PATH"), p.Unread)
	}
}

func TestAProcessThatHasGoneIsNoGap(t *testing.T) {
	p := &Process{PID: 100_000} // above PID_MAX
	if Inspect(t.Context(), "/proc", "", p); p.Unread != nil {
		t.Errorf("got the gap %q", p.Unread)
	}
}
