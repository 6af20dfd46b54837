package procs

import (
	"errors"
	"os"
	"testing"
	"time"
)

// A signal would end the test itself.
func TestEndSparesALaterProcessWithTheSameID(t *testing.T) {
	table, err := List(t.Context(), "/proc")
	if err != nil {
		t.Fatal(err)
	}
	self := table.ByPID[os.Getpid()]
	if _, err := End(self.PID, self.StartTicks-1, time.Second); !errors.Is(err, ErrNoProcess) {
		t.Fatalf("got %v, want %v", err, ErrNoProcess)
	}
}
