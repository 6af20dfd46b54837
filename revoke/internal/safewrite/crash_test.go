package safewrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

const childRole = "REWRITE_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childRole) == "" {
		os.Exit(m.Run())
	}
	grace = 0
	dir, operation, when, meddle := os.Args[1], os.Args[2], os.Args[3], os.Args[4] == "true"
	count := 0
	reached = func(now step) {
		if meddle && now == checked {
			if err := errors.Join(os.WriteFile(dir+"/saved", []byte(added), 0o644), os.Rename(dir+"/saved", dir+target)); err != nil {
				panic(err)
			}
		}
		if count++; when == string(now) || when == strconv.Itoa(count) {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	if err := perform(dir, operation); err != nil {
		panic(err)
	}
	syscall.Exit(0) // os.Exit would sleep under the race detector
}

// perform is a caller that can be run again: it passes over what is done, or is no longer as planned.
func perform(dir, operation string) error {
	root, err := OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if operation == "create" {
		meta := Meta{UID: uint32(os.Getuid()), GID: uint32(os.Getgid()), Mode: 0o600}
		meta.Folder = Folder{meta.UID, hostfs.IDOf(dir + folder).Inode}
		return except(root.Create(target, meta, []byte(original)), fs.ErrExist)
	}
	f, err := root.Open(target)
	if err != nil {
		return except(err, fs.ErrNotExist)
	}
	return errors.Join(except(operations[operation](f), ErrChanged), f.Close())
}

func except(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

// killed runs an operation in a child that kills itself at a step, given by
// name or by count, and reports whether it got that far. With meddle, a file is
// saved over the target just before the swap.
func (h *host) killed(operation string, when any, meddle bool) bool {
	child := exec.Command(os.Args[0], h.Root, operation, fmt.Sprint(when), strconv.FormatBool(meddle))
	child.Env = []string{childRole + "=1"}
	output, err := child.CombinedOutput()
	if err != nil && (child.ProcessState == nil || child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL) {
		h.t.Fatalf("%v: %s", err, output)
	}
	return err != nil
}

func TestKilledAtEachStepAndRunAgain(t *testing.T) {
	const absent = ""
	for operation, c := range map[string]struct {
		whole []string // the last is the finished state
		steps int
	}{
		"replace":   {[]string{original, edited}, 10},
		"remove":    {[]string{original, absent}, 7},
		"create":    {[]string{absent, original}, 8},
		"overwrite": {[]string{original, "KEPT=lantern\nGONE=******-tree-91\n", blanked}, 5},
	} {
		t.Run(operation, func(t *testing.T) {
			for count := 1; count <= c.steps+1; count++ {
				h := newHost(t)
				if operation == "create" {
					h.Must(os.Remove(h.Path(target)))
				}
				if h.killed(operation, count, false) != (count <= c.steps) {
					t.Fatalf("there are not %d steps", c.steps)
				}
				if got := h.entries(folder)[".env"]; !slices.Contains(c.whole, got) {
					t.Errorf("killed at step %d, the file holds %q", count, got)
				}
				h.Must(perform(h.Root, operation))
				if finished := c.whole[len(c.whole)-1]; finished == absent {
					h.wantEntries(folder, nil)
				} else {
					h.wantOnly(finished)
				}
			}
		})
	}
}

func TestAnEditCaughtInAKilledSwapIsPutBack(t *testing.T) {
	for _, operation := range []string{"replace", "remove"} {
		for _, moment := range []step{checked, swapped, swappingBack, swappedBack, slotCleared, noteCleared} {
			h := newHost(t)
			if !h.killed(operation, moment, true) {
				t.Fatalf("%s never reached %q", operation, moment)
			}
			h.open(target)
			h.wantOnly(added)
		}
	}
}

func TestAKilledClearingUpIsFinishedToo(t *testing.T) {
	h := newHost(t)
	h.killed("replace", swapped, true)
	for _, moment := range []step{swappingBack, swappedBack, waited, slotCleared, noteCleared} {
		if !h.killed("replace", moment, false) {
			t.Fatalf("never reached %q", moment)
		}
	}
	h.open(target)
	h.wantOnly(added)
}

func TestEditsSinceAKillAreKept(t *testing.T) {
	h := newHost(t)
	h.killed("replace", swapped, false)
	h.append(added)
	h.open(target)
	h.wantOnly(edited + added)

	h = newHost(t)
	h.killed("replace", swapped, true)
	h.append("LATER=1\n")
	_, err := h.root.Open(target)
	h.wantConflict(err, edited+"LATER=1\n", added)
	h.open(target)
}

func TestATornNoteMeansThatNothingWasSwapped(t *testing.T) {
	h := newHost(t)
	h.killed("replace", noted, false)
	h.Must(os.Truncate(h.Path(h.stagePath()+"/"+targetTag+"note~"), 20))
	h.open(target)
	h.wantOnly(original)
}
