package procs

import "golang.org/x/sys/unix"

func refuseDebuggers() error { return unix.PtraceDenyAttach() }
