package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/revoke"
)

// held returns a machine on which a holder in this role has a key to delete. The test goes on in parallel.
func held(t *testing.T, role string) (m *machine, pid int) {
	t.Parallel()
	m = newMachine(t, deleteNotion)
	m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	m.Must(errors.Join(syscall.Mkfifo(m.file("restart"), 0o600), syscall.Mkfifo(m.file("restart-done"), 0o600)))
	return m, m.order(order{Args: []string{"holder", m.Path(dotenv), role, m.work}})
}

func (m *machine) declareRestart(program string, args ...string) {
	program, err := exec.LookPath(program)
	m.Must(err)
	words, _ := json.Marshal(append([]string{program}, args...))
	m.Must(os.WriteFile(m.file("default-inventory.yaml"),
		fmt.Appendf(nil, "version: 1\nagents: [{name: bot, user: agent, restart: %s, %s, keys: [%s]}]", words, acceptRoot, deleteNotion), 0o600))
}

func (m *machine) revokeNow(code int, args ...string) string {
	m.t.Helper()
	return m.run(code, append([]string{"revoke", "--yes", "--no-undo", "--settle", "0"}, args...)...)
}

func (m *machine) gotTerm() bool {
	_, err := os.Stat(m.file("term"))
	return err == nil
}

// running is false for a process that has ended, and that the nursery has not waited for.
func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func (m *machine) childOf(parent int) int {
	m.t.Helper()
	table, err := procs.List(m.t.Context(), "/proc")
	m.Must(errors.Join(err, table.KeepTree(parent)))
	for pid := range table.ByPID {
		if pid != parent {
			return pid
		}
	}
	m.t.Fatal("it has no child")
	return 0
}

func TestAHolderGetsTermAndThenKill(t *testing.T) {
	t.Parallel()
	for role, killed := range map[string]bool{"polite": false, "stubborn": true} {
		t.Run(role, func(t *testing.T) {
			m, agent := held(t, role)
			bystander := m.order(order{Args: []string{"holder"}})
			output := m.revokeNow(0)
			m.has(output, fmt.Sprintf("done      End pid %d ", agent))
			if !m.gotTerm() || running(agent) || !running(bystander) || strings.Contains(output, "sent SIGKILL") != killed {
				t.Fatalf("got TERM: %v, running: %v, bystander running: %v:\n%s", m.gotTerm(), running(agent), running(bystander), output)
			}
			m.silent()
		})
	}
}

func TestASavedPlanDoesNotSignalALaterProcessWithTheSameID(t *testing.T) {
	m, agent := held(t, "polite")
	m.run(0, "plan", "-o", "plan.json")
	plan, err := revoke.LoadPlan(m.file("plan.json"))
	m.Must(err)
	// An id cannot be had again on demand, so the plan is made to be about an earlier process.
	plan.Steps[slices.IndexFunc(plan.Steps, func(s revoke.Step) bool { return s.Action == revoke.Signal })].StartTicks--
	saved, _ := json.Marshal(plan)
	m.Must(os.WriteFile(m.file("plan.json"), saved, 0o600))

	m.has(m.revokeNow(1, "plan.json"), fmt.Sprintf("unneeded  End pid %d ", agent), fmt.Sprintf("stopped: NOTION_API_TOKEN of bot is still in pid %d ", agent))
	if m.gotTerm() || !running(agent) {
		t.Fatal("it was signalled")
	}
}

func TestAHolderThatIsNoAgentsIsLeftToAPerson(t *testing.T) {
	m, other := held(t, "polite")
	m.Write("/etc/passwd", fmt.Sprintf("agent:x:70001:70001::/home/agent:/bin/sh\ndeploy:x:%d:%d::/home/deploy:/bin/sh\n", os.Getuid(), os.Getgid()))
	m.has(m.revokeNow(1), fmt.Sprintf("manual    BY HAND: deal with NOTION_API_TOKEN in pid %d ", other), "This process belongs to no agent", "incomplete: some steps must be done by hand")
	if m.gotTerm() || !running(other) {
		t.Fatal("it was signalled")
	}
	m.order(order{End: other})
	m.silent()
}

func TestAGuessableValueInAnothersProcessMayBeItsOwn(t *testing.T) {
	t.Parallel()
	const setting = "NOTION_API_TOKEN=sunflower"
	m := newMachine(t, deleteNotion)
	m.Write(dotenv, setting+"\n")
	m.Write("/etc/passwd", fmt.Sprintf("agent:x:70001:70001::/home/agent:/bin/sh\ndeploy:x:%d:%d::/home/deploy:/bin/sh\n", os.Getuid(), os.Getgid()))
	other := m.order(order{Args: []string{"holder"}, Env: []string{setting}})
	m.has(m.revokeNow(1), fmt.Sprintf("BY HAND: deal with NOTION_API_TOKEN in pid %d ", other), "If it is a copy, restart the process without it")
	if !running(other) {
		t.Fatal("it was signalled")
	}
}

func TestTheRestartCommandIsUsed(t *testing.T) {
	m, parent := held(t, "parent")
	m.declareRestart("holder", "", "restarter", m.work)
	old := m.childOf(parent)
	m.has(m.revokeNow(0), "done      Restart bot", fmt.Sprintf("unneeded  End pid %d ", old))
	if running(old) || !running(m.childOf(parent)) {
		t.Fatal("the agent was not started anew")
	}
	m.silent()
}

func TestAHolderThatTheRestartLeavesIsEnded(t *testing.T) {
	m, agent := held(t, "polite")
	m.declareRestart("holder")
	m.has(m.revokeNow(0), "done      Restart bot", fmt.Sprintf("done      End pid %d ", agent))
	m.silent()
}

func TestARestartThatFailsStopsTheRun(t *testing.T) {
	m, agent := held(t, "polite")
	m.declareRestart("keysweep", "no-such-command")
	m.has(m.revokeNow(1), "stopped: step 2: the command ended with exit status 2")
	if m.gotTerm() || !running(agent) {
		t.Fatal("the agent was ended, with nothing to start it again")
	}
}

func TestARespawnThatInheritsTheKeyFailsTheRun(t *testing.T) {
	m, parent := held(t, "exporter")
	m.declareRestart("holder", "", "restarter", m.work)
	output := m.revokeNow(1)
	m.has(output, "it may be the supervisor, and was left running",
		fmt.Sprintf("stopped: NOTION_API_TOKEN of bot is in pid %d (holder), a new process that got it from the parent process holder (pid %d)", m.childOf(parent), parent))
}

func TestARespawnThatReadsTheKeyAgainFailsTheRun(t *testing.T) {
	m, parent := held(t, "parent")
	m.declareRestart("holder", "", "restarter", m.work)
	m.Must(os.WriteFile(m.file("template"), []byte("NOTION_API_TOKEN="+m.secrets[0]), 0o600))
	output := m.revokeNow(1)
	m.has(output, fmt.Sprintf("is still in %q, or has been written there again", dotenv),
		fmt.Sprintf("stopped: NOTION_API_TOKEN of bot is in pid %d (holder), a new process that got it from %q", m.childOf(parent), dotenv))
}

func TestAnAgentThatIsNotBackAfterItsRestartFailsTheRun(t *testing.T) {
	m, _ := held(t, "polite")
	m.declareRestart("holder")
	m.has(m.revokeNow(1, "--settle", "20ms"), "stopped: bot has not stayed up after step 2: its account has no new process")
}

func TestAHolderOfAShortValueIsFollowedToItsEnd(t *testing.T) {
	t.Parallel()
	m := newMachine(t, deleteNotion)
	m.Write(dotenv, "NOTION_API_TOKEN=Zq7"+mint.Opaque(10)+"\n")
	agent := m.order(order{Args: []string{"holder", m.Path(dotenv), "polite", m.work}})
	m.declareRestart("keysweep", "no-such-command")
	m.has(m.revokeNow(1), "stopped: step 2")
	m.has(m.revokeNow(1), "Resuming it", "stopped: step 2")
	m.declareRestart("holder")
	if m.has(m.revokeNow(0), fmt.Sprintf("done      End pid %d ", agent)); running(agent) {
		t.Fatal("it has outlived the run")
	}
}
