// Package procs reads what live processes hold: their environment, command
// line and deleted files, and the view of the disk that they have.
package procs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// nice is the priority that LowerPriority sets.
const nice = 10

// A Process is a snapshot of one process.
type Process struct {
	PID, Parent int
	// Group is its process group, which the commands of a pipeline share.
	Group   int
	Name    string
	UID     uint32
	Started time.Time
	// StartTicks tells it from a later one with its id. It is zero on macOS.
	StartTicks uint64
	// Pages is how much memory it has in use. It is zero on macOS.
	Pages uint64
	// Unit is its systemd unit, and Container the short id of its container.
	Unit, Container string
	Env, Argv       []string
	Cwd             string
	// Exe is the path of its program, where the system gives one.
	Exe string
	// Deleted lists the files without a name that it holds open.
	Deleted []OpenFile
	// View is set if its root or its mounts are not those of the machine.
	View *View
	// Unread says what could not be read, and why.
	Unread error
	// Twin says that it is another keysweep of our own account, which shows only its command line.
	Twin bool
	// task is the thread through which it is read.
	task int
}

// Format keeps the environment and command line out of anything printed.
func (p Process) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "process %d", p.PID) }

// Getenv returns the value of a variable in the process's environment.
func (p *Process) Getenv(name string) string {
	for _, pair := range p.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// An OpenFile is reached through Link. Name is the path that it had.
type OpenFile struct{ Link, Name string }

// A View is the file tree of a container, a chroot or a mount namespace.
type View struct {
	// ID is the same for all processes that share the view.
	ID string
	// Root is a path of this machine that leads to the view's "/".
	Root   string
	Mounts []string
}

// ErrNoProcess says that a process which was asked for does not exist.
var ErrNoProcess = errors.New("no such process")

// A Table is the processes that could be listed.
type Table struct {
	ByPID map[int]*Process
	// Hidden says why there may be processes that are not listed.
	Hidden string
}

// List reads what anyone may know of the processes under procDir: who they are
// and who started them. Inspect reads the rest.
func List(ctx context.Context, procDir string) (*Table, error) { return list(ctx, procDir) }

// Sorted returns the processes in the order of their ids.
func (t *Table) Sorted() []*Process {
	all := make([]*Process, 0, len(t.ByPID))
	for _, p := range t.ByPID {
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b *Process) int { return a.PID - b.PID })
	return all
}

// KeepTree drops every process but top and its descendants.
func (t *Table) KeepTree(top int) error {
	if t.ByPID[top] == nil {
		return ErrNoProcess
	}
	t.ByPID, t.Hidden = t.Trees(top), ""
	return nil
}

// Trees returns the processes tops and their descendants, by id.
func (t *Table) Trees(tops ...int) map[int]*Process {
	var queue []*Process
	for _, top := range tops {
		if p := t.ByPID[top]; p != nil {
			queue = append(queue, p)
		}
	}
	children := map[int][]*Process{}
	for _, p := range t.ByPID {
		children[p.Parent] = append(children[p.Parent], p)
	}
	kept := map[int]*Process{}
	for ; len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; kept[p.PID] == nil {
			kept[p.PID] = p
			queue = append(queue, children[p.PID]...)
		}
	}
	return kept
}

// Ancestors returns p's parent, its parent, and so on.
func (t *Table) Ancestors(p *Process) []*Process {
	const deepest = 64 // ids are reused, so a snapshot can hold a loop
	var line []*Process
	for p = t.ByPID[p.Parent]; p != nil && len(line) < deepest; p = t.ByPID[p.Parent] {
		line = append(line, p)
	}
	return line
}
