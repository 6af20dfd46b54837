package procs

import (
	"strings"
	"testing"
)

func TestPlaceInCgroups(t *testing.T) {
	id := strings.Repeat("ab", 32)
	for cgroups, want := range map[string][2]string{
		"0::/system.slice/bot.service\n":                                   {"bot.service", ""},
		"0::/user.slice/user@1000.service/app.slice/bot.service\n":         {"bot.service", ""},
		"0::/user.slice/user@1000.service/init.scope\n":                    {"", ""},
		"0::/system.slice/docker-" + id + ".scope\n":                       {"", id[:12]},
		"4:cpu:/docker/" + id + "\n1:name=systemd:/system.slice/a.service": {"a.service", id[:12]},
	} {
		if unit, container := placeInCgroups(cgroups); [2]string{unit, container} != want {
			t.Errorf("%q: got %q and %q", cgroups, unit, container)
		}
	}
}

func TestSupervisorAndTree(t *testing.T) {
	table := &Table{ByPID: map[int]*Process{
		1: {PID: 1, Name: "init"}, 2: {PID: 2, Parent: 1, Name: "tmux: server"}, 3: {PID: 3, Parent: 2, Name: "bash"}, 4: {PID: 4, Parent: 3},
		5: {PID: 5, Parent: 1, Unit: "bot.service"}, 6: {PID: 6, Parent: 7, Name: "a"}, 7: {PID: 7, Parent: 6, Name: "b"},
	}}
	for pid, want := range map[int]string{1: "", 4: "tmux (pid 2)", 5: "systemd", 6: "b (pid 7)"} {
		if got := table.Supervisor(table.ByPID[pid]); got != want {
			t.Errorf("process %d: got %q, want %q", pid, got, want)
		}
	}
	if err := table.KeepTree(2); err != nil || len(table.ByPID) != 3 || table.KeepTree(5) == nil {
		t.Errorf("got %v, %v", table.ByPID, err)
	}
}
