package stores

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"github.com/keysweep/keysweep/internal/host/procs"
)

const (
	childName = "keysweep-store"
	// folderDescriptor is that of the first of a command's ExtraFiles.
	folderDescriptor = 3
)

// This is no command, so that it also works in a program that uses keysweep as a library.
func init() {
	if len(os.Args) != 1 || os.Args[0] != childName {
		return
	}
	err := work()
	a := answer{InUse: errors.Is(err, ErrInUse)}
	if err != nil {
		a.Problem = err.Error()
	}
	if gob.NewEncoder(os.Stdout).Encode(a) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func work() error {
	var j job
	if err := cmp.Or(procs.ForbidDumps(), gob.NewDecoder(os.Stdin).Decode(&j)); err != nil {
		return err
	}
	// The pipe closes when keysweep dies, and then nobody would enforce the time limit.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	debug.SetMaxStack(64 << 20)
	if err := cmp.Or(syscall.Fchdir(folderDescriptor), become(j.UID, j.GID)); err != nil {
		return fmt.Errorf("cannot act as its owner: %w", err)
	}
	if len(j.Keys) == 0 {
		return because("cannot delete all of it", os.RemoveAll(j.Name))
	}
	return j.scrub()
}

// become changes accounts here and not at the start, since an account can trace a program that was started as its own.
func become(uid, gid uint32) error {
	if int(uid) == os.Geteuid() {
		return nil
	}
	// The change of account resets what ForbidDumps has set.
	return cmp.Or(syscall.Setgroups(nil), syscall.Setgid(int(gid)), syscall.Setuid(int(uid)), procs.ForbidDumps())
}

// because words an error without SQLite's message or a path, as those can quote the agent. None stays none.
func because(problem string, err error) error {
	if code, ok := errors.AsType[sqlite3.ErrorCode](err); ok {
		err = code
	} else if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", problem, err)
}
