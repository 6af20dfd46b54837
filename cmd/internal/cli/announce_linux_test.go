package cli

import (
	"bufio"
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/keysweep/keysweep/internal/state"
)

// monitored returns a machine whose webhook does not depend on its state folder, and the flags of its job, which has run well once.
func monitored(t *testing.T) (m *machine, flags []string) {
	t.Parallel()
	m = newMachine(t, "")
	m.Must(os.Rename(m.file("state/webhook"), m.file("hook")))
	flags = []string{"--webhook-file", "hook", "--metrics", "keysweep.prom"}
	m.run(0, append([]string{"verify"}, flags...)...)
	m.failedGaugeIs("0")
	return m, flags
}

func (m *machine) failedGaugeIs(value string) {
	m.t.Helper()
	metrics, err := os.ReadFile(m.file("keysweep.prom"))
	m.Must(err)
	m.has(string(metrics), `keysweep_failed{sweep="usual"} `+value+"\n")
}

// block keeps even root from writing a file, by putting a folder that is not empty in its place.
func (m *machine) block(name string) {
	m.Must(errors.Join(os.RemoveAll(m.file(name)), os.MkdirAll(m.file(name+"/x"), 0o700)))
}

func TestAMonitorThatCannotRunSaysSoOnEveryChannel(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(m *machine, command string)
		flags []string
		says  string
	}{
		"no lock can be made":        {spoil: func(m *machine, command string) { m.block("state/" + command + ".lock") }, says: ".lock"},
		"others can write the state": {spoil: func(m *machine, _ string) { m.Must(os.Chmod(m.file("state"), 0o777)) }, says: "state folder"},
		"the state is a file": {spoil: func(m *machine, _ string) {
			m.Must(errors.Join(os.RemoveAll(m.file("state")), os.WriteFile(m.file("state"), nil, 0o600)))
		}, says: "state folder"},
		"another run has the lock": {spoil: func(m *machine, command string) {
			lock, err := state.Lock(m.file("state"), command, false)
			m.Must(err)
			m.t.Cleanup(func() { _ = lock.Close() })
		}, says: "still running"},
		"the inventory is wrong":  {spoil: func(m *machine, _ string) { m.declare("{colour: A}") }, says: "default-inventory.yaml"},
		"a token's file is gone":  {flags: []string{"--doppler-token-file", "gone"}, says: "--doppler-token-file"},
		"a flag's value is wrong": {flags: []string{"--timeout", "-1s"}, says: "--timeout"},
	} {
		for _, command := range []string{"verify", "watch"} {
			t.Run(command+"/"+name, func(t *testing.T) {
				m, flags := monitored(t)
				if c.spoil != nil {
					c.spoil(m, command)
				}
				m.has(m.run(2, append(append([]string{command}, flags...), c.flags...)...), c.says)
				m.alerted("1 new", "error: ", c.says)
				m.failedGaugeIs("1")
			})
		}
	}
}

func TestAlertsThatCannotBeSavedFailTheRun(t *testing.T) {
	m, flags := monitored(t)
	m.block("state/.alerts.json.new")
	m.plant("/home/agent/.env", "A=<GH>")
	m.has(m.run(2, append([]string{"verify"}, flags...)...), "1 unexpected", "alerts cannot be saved")
	m.alerted("2 new", "unexpected", "alerts cannot be saved")
	m.failedGaugeIs("1")
}

func TestMetricsThatCannotBeWrittenAreNotLeftSayingThatAllIsWell(t *testing.T) {
	m, flags := monitored(t)
	verify := append([]string{"verify"}, flags...)
	m.block(".keysweep.prom.new")
	m.run(2, verify...)
	m.alerted("1 new", "keysweep.prom")
	if _, err := os.Stat(m.file("keysweep.prom")); err == nil {
		t.Error("the old metrics are still there")
	}
	m.run(2, verify...)
	m.notAlerted()
	m.Must(os.RemoveAll(m.file(".keysweep.prom.new")))
	m.run(0, verify...)
	m.alerted("recovered")
	m.failedGaugeIs("0")
}

func TestMetricsThatWouldReplaceAnInputAreAnnouncedAndNotWritten(t *testing.T) {
	m, _ := monitored(t)
	m.run(2, "verify", "--webhook-file", "hook", "--metrics", "default-inventory.yaml")
	m.alerted("would overwrite")
	m.run(0, "verify", "--webhook-file", "hook")
	m.alerted("recovered")
}

func TestTheRunAfterOneThatWasKilledSaysSoBeforeItSweeps(t *testing.T) {
	m, flags := monitored(t)
	verify := append([]string{"verify"}, flags...)
	// A probe holds the run up, and says when it has come that far.
	m.Must(syscall.Mkfifo(m.file("begun"), 0o600))
	m.Must(os.WriteFile(m.file("default-inventory.yaml"), []byte("version: 1\nagents: [{name: bot, user: agent, "+acceptRoot+
		", probes: [{name: p, command: [/bin/cat, begun]}]}]"), 0o600))
	killed := m.command(append(verify, "--probe")...)
	m.Must(killed.Start())
	begun, err := os.OpenFile(m.file("begun"), os.O_WRONLY, 0)
	m.Must(errors.Join(err, killed.Process.Kill(), begun.Close()))
	_ = killed.Wait()

	m.run(0, verify...)
	m.alerted("error: the previous verify was killed")
	m.alerted("recovered")
	m.run(0, verify...)
	m.notAlerted()
}

func TestAWatchThatCannotSaveItsAlertsSaysSoOnce(t *testing.T) {
	m, flags := monitored(t)
	m.Write("/home/agent/.env", "")
	m.block("state/.alerts.json.new")
	watch := m.command(append([]string{"watch", "--interval", "1h"}, flags...)...)
	stderr, err := watch.StderrPipe()
	m.Must(errors.Join(err, watch.Start()))
	t.Cleanup(func() { _, _ = watch.Process.Kill(), watch.Wait() })
	notice, _ := bufio.NewReader(stderr).ReadString('\n')
	m.has(notice, "watching, with 1 finding open")
	m.alerted("1 new", "alerts cannot be saved")
	m.failedGaugeIs("1")

	m.plant("/home/agent/.env", "A=<GH>")
	m.alerted("1 new, 0 resolved, 2 open", "unexpected")
	m.Must(os.Rename(m.file("state/.alerts.json.new"), m.file("away")))
	m.Write("/home/agent/.env", "")
	m.alerted("recovered")
}
