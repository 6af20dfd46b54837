// Package stores changes what an agent runtime keeps in a form of its own: Scrub overwrites
// values in a SQLite database, and Discard deletes a folder.
//
// Both are the agent's and may be hostile, so the work is done by a child process that has only
// their owner's rights. That is this same program, which the package takes over as it starts.
// It gets an open folder, and its job through a pipe. No error quotes a file.
package stores

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/keysweep/keysweep/revoke/internal/editor"
	"github.com/keysweep/keysweep/rules"
)

// The limits of one job.
const (
	// MaxSize is that of a database together with its log.
	MaxSize = 16 << 30
	// maxCell is that of a row, and of what a cell unpacks to.
	maxCell = 64 << 20
	// sqliteMemory is all that one connection can address.
	sqliteMemory = 512 << 20
	// A job has baseTime, and a second more for each bytesPerSecond.
	baseTime       = time.Minute
	bytesPerSecond = 1 << 20
)

// ErrInUse says that a process has the database open.
var ErrInUse = errors.New("a process has it open")

// A Target is a name in an open folder, and the account that owns it.
type Target struct {
	Folder   *os.File
	Name     string
	UID, GID uint32
}

// An Edit says what is to go from a database.
type Edit struct {
	Keys []editor.Key
	// Rules are the in-house rules of the sweep.
	Rules []rules.Rule
	// Tables has globs for the tables that are records. No other is changed.
	Tables []string
}

// A job is what the child is told. Without Keys, it deletes the folder Name.
type job struct {
	Name     string
	UID, GID uint32
	Keys     []plainKey
	Rules    []rules.Rule
	Tables   []string
}

// A plainKey is an editor.Key that can go through a pipe.
type plainKey struct {
	Value string
	Names []string
}

type answer struct {
	Problem string
	InUse   bool
}

// Scrub overwrites the values in the rows, compressed cells and full-text indexes of a database of
// this size, and clears its log and unused space. It works on a copy that has no name. Only once that
// has passed SQLite's integrity check and a search is it written back, in one transaction. So whenever
// it fails or is killed, the database has all of its old rows or all of its new ones.
func Scrub(ctx context.Context, database Target, size int64, edit Edit) error {
	j := job{Rules: edit.Rules, Tables: edit.Tables}
	for _, key := range edit.Keys {
		j.Keys = append(j.Keys, plainKey{key.Value.Reveal(), key.Names})
	}
	if len(j.Keys) == 0 {
		return nil
	}
	return j.run(ctx, database, baseTime+time.Duration(size/bytesPerSecond)*time.Second)
}

// Discard deletes a folder with all that is in it, and follows no link.
func Discard(ctx context.Context, folder Target) error { return job{}.run(ctx, folder, 10*baseTime) }

func (j job) run(outer context.Context, target Target, limit time.Duration) (err error) {
	ctx, cancel := context.WithTimeout(outer, limit)
	defer cancel()
	program := "/proc/self/exe" // this very program, even after an upgrade
	if runtime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return err
		}
	}
	child := exec.CommandContext(ctx, program)
	child.Args, child.Env, child.Dir, child.ExtraFiles = []string{childName}, []string{}, "/", []*os.File{target.Folder}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the operator's terminal
	input, errInput := child.StdinPipe()
	output, errOutput := child.StdoutPipe()
	if err := errors.Join(errInput, errOutput); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	j.Name, j.UID, j.GID = target.Name, target.UID, target.GID
	var a answer
	if err = gob.NewEncoder(input).Encode(j); err == nil {
		err = gob.NewDecoder(io.LimitReader(output, 1<<12)).Decode(&a)
	}
	_ = child.Process.Kill() // it has answered, or never will
	_ = child.Wait()
	switch {
	case err != nil && outer.Err() != nil:
		return outer.Err()
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("the work did not end within %s", limit)
	case err != nil:
		return errors.New("the process that worked on it crashed, or was killed")
	case a.InUse:
		return ErrInUse
	case a.Problem != "":
		return errors.New(a.Problem)
	}
	return nil
}
