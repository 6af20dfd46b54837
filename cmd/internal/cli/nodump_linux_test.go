package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// Both commands wait for a secret on standard input.
func TestNoCommandOrWorkerLeavesACore(t *testing.T) {
	noCore := regexp.MustCompile(`Max core file size +0 `)
	for _, args := range []string{"fingerprint", "watch --worker --root ."} {
		h := fixture.New(t)
		cmd := exec.Command("/bin/sh", "-c", `ulimit -S -c "$(ulimit -H -c)"; echo; exec keysweep `+args)
		cmd.Dir, cmd.Env = h.Root, []string{"PATH=" + os.Getenv("PATH"), "GOTRACEBACK=crash"}
		input, err := cmd.StdinPipe()
		h.Must(err)
		output, err := cmd.StdoutPipe()
		h.Must(err)
		h.Must(cmd.Start())
		_, err = output.Read(make([]byte, 1))
		h.Must(err)
		var limits []byte
		for tries := 0; tries < 3000 && !noCore.Match(limits); tries++ {
			time.Sleep(10 * time.Millisecond)
			limits, _ = os.ReadFile(fmt.Sprintf("/proc/%d/limits", cmd.Process.Pid))
		}
		h.Must(cmd.Process.Signal(syscall.SIGABRT))
		_, _ = cmd.Wait(), input.Close()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); !noCore.Match(limits) || !status.Signaled() || status.CoreDump() {
			t.Errorf("%s: %v, with the limits\n%s", args, cmd.ProcessState, limits)
		}
	}
}
