package procs

import "golang.org/x/sys/unix"

// refuseDebuggers also stops a core that is piped to a program, which the limit does not.
func refuseDebuggers() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

// KeepDumpsForbidden runs change, and then forbids dumps again if they were forbidden: when
// a thread changes its user, the kernel goes back to fs.suid_dumpable.
func KeepDumpsForbidden(change func() error) error {
	if dumpable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0); err == nil && dumpable == 0 {
		defer func() { _ = refuseDebuggers() }() // Forbid has reported a refusal
	}
	return change()
}
