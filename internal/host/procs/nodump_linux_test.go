package procs

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestForbidHoldsForThisProcessAndLittleOfItPassesOn(t *testing.T) {
	var before unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_CORE, &before); err != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: before.Max, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	limits := func() string {
		// Only a dumpable process can read its own environment without root.
		output, err := exec.Command("/bin/sh", "-c", "true </proc/self/environ && ulimit -S -c && ulimit -H -c").Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	hard := strings.Fields(limits())[1]
	if err := ForbidDumps(); err != nil {
		t.Fatal(err)
	}
	// This does what a change of user does where fs.suid_dumpable is 1.
	if err := KeepDumpsForbidden(func() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) }); err != nil {
		t.Fatal(err)
	}
	if dumpable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0); dumpable != 0 || err != nil {
		t.Errorf("dumpable: %d, %v", dumpable, err)
	}
	if got, want := limits(), fmt.Sprintf("0\n%s\n", hard); got != want {
		t.Errorf("a child's limits are %q, want %q", got, want)
	}
}
