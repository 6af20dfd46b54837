package procs

import (
	"os"
	"testing"
)

func TestInspectReadsTheProgram(t *testing.T) {
	p := &Process{PID: os.Getpid()}
	Inspect(t.Context(), "/proc", "", p)
	if want, err := os.Executable(); err != nil || p.Exe != want {
		t.Errorf("got %q, want %q (%v)", p.Exe, want, err)
	}
}
