package ledger

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
)

var (
	noon  = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	entry = Declaration{Agent: "bot", Name: "A_TOKEN", Action: "delete"}
)

func addKey(s Store) error {
	return s.Update(func(l *Ledger) { l.Retire(Key{Fingerprint: fmt.Sprint(len(l.Keys)), Declaration: entry}, false, noon) })
}

// With LEDGER_DIR set, the test binary adds keys for ever, and prints a line for each.
func TestMain(m *testing.M) {
	dir := os.Getenv("LEDGER_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	if os.Getenv("LEDGER_DISK_FILLS") != "" {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2000, Max: 2000})
	}
	for addKey(Store{dir, []byte("key")}) == nil {
		fmt.Println()
	}
}

func newStore(t *testing.T) Store {
	s := Store{t.TempDir(), []byte("key")}
	if err := os.Chmod(s.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return s
}

func keysIn(t *testing.T, s Store) int {
	t.Helper()
	l, err := s.Load()
	if err != nil {
		t.Fatal(err)
	}
	return len(l.Keys)
}

func writer(s Store, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append([]string{"LEDGER_DIR=" + s.Dir}, env...)
	return cmd
}

func TestAKilledWriterLosesNothingThatItHadWritten(t *testing.T) {
	s := newStore(t)
	for round := range 20 {
		before, cmd := keysIn(t, s), writer(s)
		lines, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("the writer did not start")
		}
		_, _ = bufio.NewReader(lines).ReadString('\n')
		time.Sleep(time.Duration(round) * 150 * time.Microsecond) // to stop it at different points
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if after := keysIn(t, s); after <= before {
			t.Fatalf("%d keys, and %d before", after, before)
		}
	}
}

func TestAWriteThatRunsOutOfSpaceLeavesTheLedgerAsItWas(t *testing.T) {
	s := newStore(t)
	lines, err := writer(s, "LEDGER_DISK_FILLS=1").Output()
	files, _ := os.ReadDir(s.Dir)
	if err != nil || len(lines) == 0 || keysIn(t, s) != len(lines) || len(files) != 3 {
		t.Errorf("%d keys after %d writes, in %v: %v", keysIn(t, s), len(lines), files, err)
	}
}

func TestWritersTakeTurns(t *testing.T) {
	s := newStore(t)
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { _ = addKey(s) })
	}
	if group.Wait(); keysIn(t, s) != 20 {
		t.Errorf("%d keys", keysIn(t, s))
	}
}

func TestAnUnusableLedgerIsAnErrorAndIsLeftAlone(t *testing.T) {
	s := newStore(t)
	if err := addKey(s); err != nil {
		t.Fatal(err)
	}
	good, _ := os.ReadFile(s.Path())
	edit := func(old, replacement string) string { return strings.Replace(string(good), old, replacement, 1) }
	for content, want := range map[string]string{
		"": "damaged", "{}": "damaged", "null": "damaged", string(good[:len(good)/2]): "damaged", edit("A_TOKEN", "B_TOKEN"): "damaged",
		edit(`"version": 1`, `"version": 2`): "newer keysweep", edit(secret.KeyID(s.Key), "other"): "another fingerprint key",
	} {
		_ = os.WriteFile(s.Path(), []byte(content), 0o600)
		err := addKey(s)
		if after, _ := os.ReadFile(s.Path()); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(after, []byte(content)) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	_ = os.WriteFile(s.Path(), []byte("\ufeff"+strings.ReplaceAll(string(good), "\n", "\r\n")), 0o600)
	if keysIn(t, s) != 1 {
		t.Error("a copy by way of Windows lost its key")
	}
}

func TestOnlyAConclusiveSweepOfTheSameRootSinceThenSeesAKeyGone(t *testing.T) {
	var l Ledger
	l.Observe(Observation{Started: noon, ToRemove: []Key{{Fingerprint: "a", Declaration: entry}}})
	later, gone := noon.Add(time.Hour), []Declaration{entry}
	for _, o := range []Observation{
		{Started: later, Gone: gone},
		{Started: later, Gone: gone, Conclusive: true, Root: "/mnt/image"},
		{Started: noon.Add(-time.Second), Gone: gone, Conclusive: true},
		{Started: later, Conclusive: true, Present: map[string]bool{"a": true}},
	} {
		if l.Observe(o); !l.Key("a").Removed.IsZero() || l.Name(entry, "") != nil {
			t.Fatalf("recorded as gone by %+v", o)
		}
	}
	l.Observe(Observation{Started: later, Gone: gone, Conclusive: true})
	l.Observe(Observation{Started: later, Kept: map[string]bool{"a": true}})
	if !l.Key("a").Removed.Equal(later) || l.Name(entry, "") == nil {
		t.Errorf("got %+v", l.Keys[0])
	}
	if l.Forget("a"); len(l.Keys)+len(l.Names) != 0 {
		t.Errorf("got %+v", l)
	}
}
