package procs

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestPollerNoticesAnOldProcessThatRunsAnotherProgram(t *testing.T) {
	h := fixture.New(t)
	run := func(program, environment string) {
		_ = os.Remove(h.Path("/proc/7/exe"))
		h.Link("/proc/7/exe", program)
		h.Write("/proc/7/stat", "7 (a) S"+strings.Repeat(" 1", environmentStartField-parentField)+" "+environment)
	}
	poller := &Poller{Dir: h.Path("/proc")}
	threePolls := func() (all []int) {
		for range 3 {
			started, _ := poller.Poll()
			all = append(all, started...)
		}
		return all
	}
	if run("/bin/sh", "100 200"); len(threePolls()) > 0 {
		t.Fatal("a process that was there from the start counts as new")
	}
	if run("/bin/agent", "300 400"); !slices.Equal(threePolls(), []int{7}) {
		t.Error("the exec was not noticed once")
	}
}
