package procs

import (
	"strings"
	"testing"
)

// A process chooses its name, and in a delegated cgroup its path.
func FuzzStatAndCgroup(f *testing.F) {
	f.Add("a) S 1 (b", "0::/user.slice/user@1.service/a.service\n1:name=systemd:/docker/"+strings.Repeat("0a", 32))
	f.Fuzz(func(t *testing.T, name, cgroups string) {
		got, field := parseStat("7 (" + name + ") S 42" + strings.Repeat(" 0", 17) + " 99\n")
		if got != name || field(parentField) != 42 || field(startField) != 99 {
			t.Errorf("got %q, the parent %d and the start %d", got, field(parentField), field(startField))
		}
		if unit, container := placeInCgroups(cgroups); strings.ContainsAny(unit, "/\n") || !strings.Contains(cgroups, container) {
			t.Errorf("got %q and %q", unit, container)
		}
	})
}

func FuzzProcArgs(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00/bin/a\x00\x00a\x00b\x00A=1\x00\x00"))
	f.Fuzz(func(t *testing.T, block []byte) {
		var p Process
		p.takeProcArgs(block)
		for _, text := range append(p.Argv, p.Env...) {
			if !strings.Contains(string(block), text) || strings.Contains(text, "\x00") {
				t.Errorf("got %q", text)
			}
		}
	})
}
