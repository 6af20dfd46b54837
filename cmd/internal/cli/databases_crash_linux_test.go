//go:build thirdparty

// This needs no other program. It is behind the tag because it builds keysweep.

package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each round kills keysweep just before or just after one more record of its journal, until a run outlives them all.
func TestAnAgentThatAKilledRunHasStoppedIsStartedByTheNext(t *testing.T) {
	program := filepath.Join(t.TempDir(), "keysweep")
	if output, err := exec.Command("go", "build", "-tags", "crashtest", "-o", program, "../../keysweep").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	point := 0
	for killed := true; killed && !t.Failed(); {
		point++
		t.Run(fmt.Sprint("point ", point), func(t *testing.T) {
			m, agent := connected(t)
			m.run(0, "plan", "-o", "plan.json")
			first := m.command("revoke", "plan.json", "--yes", "--no-undo", "--settle", "0", "--state-dir", "state", "-i", "default-inventory.yaml")
			first.Path, first.Env = program, []string{fmt.Sprint("KEYSWEEP_CRASH_AT=", point)}
			output, _ := first.CombinedOutput()
			if killed = first.ProcessState.ExitCode() == -1; !killed && !first.ProcessState.Success() {
				t.Fatalf("%s", output)
			}
			m.revokeNow(0, "plan.json")
			if starts := m.starts(); running(agent) || !strings.HasPrefix(starts, "scrubbed=true\n") {
				t.Fatalf("agent running: %v, starts: %q", running(agent), starts)
			}
			m.silent()
		})
	}
	const steps, pointsInAStep = 4, 4
	if point < steps*pointsInAStep {
		t.Errorf("it ended at point %d", point)
	}
}
