package procs

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const roleVariable = "KEYSWEEP_TEST_ROLE"

func inRole(name, role string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe")
	cmd.Args, cmd.Env, cmd.Dir = []string{name, "-test.run=^TestOurOwnProcessesAreNoGaps$"}, []string{roleVariable + "=" + role}, "/"
	return cmd
}

func TestOurOwnProcessesAreNoGaps(t *testing.T) {
	role := os.Getenv(roleVariable)
	if role == "" {
		if output, err := inRole("keysweep", "reader").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	const nobody = 65534
	if os.Getuid() == 0 && (syscall.Setgid(nobody) != nil || syscall.Setuid(nobody) != nil) || ForbidDumps() != nil {
		t.Fatal("cannot become an ordinary keysweep")
	}
	if role == "idler" {
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	self, twin, other := inspected(t.Context(), os.Getpid()), inspected(t.Context(), idler(t, "keysweep")), inspected(t.Context(), idler(t, "agent"))
	if self.Unread != nil || self.Twin || self.Getenv(roleVariable) != role || self.Cwd != "/" || !SameProgram("/proc", self) {
		t.Errorf("this process: the gap %q, in %q", self.Unread, self.Cwd)
	}
	if twin.Unread != nil || !twin.Twin || len(twin.Argv) != 2 || !SameProgram("/proc", twin) {
		t.Errorf("another keysweep: the gap %q, the arguments %q", twin.Unread, twin.Argv)
	}
	if gapcode.Of(other.Unread) != gapcode.PermissionDenied || other.Twin {
		t.Errorf("another program: the gap %q", other.Unread)
	}
}

func idler(t *testing.T, name string) (pid int) {
	cmd := inRole(name, "idler")
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if inputErr != nil || outputErr != nil || cmd.Start() != nil {
		t.Fatal("cannot start a process")
	}
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return cmd.Process.Pid
}

func inspected(ctx context.Context, pid int) *Process {
	p := &Process{PID: pid, UID: uint32(os.Getuid())}
	Inspect(ctx, "/proc", "", p)
	return p
}
