package index

import (
	"fmt"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/limits"
)

// A machine has unchanged files of one size, and a clock.
type machine struct {
	dir   string
	files int
	size  int64
	now   time.Time
}

// sweep returns the files that it had to read, and the age of the oldest read.
func (m *machine) sweep(t *testing.T, after time.Duration) (read []int, oldest time.Duration) {
	m.now = m.now.Add(after)
	x := Open(m.dir, make([]byte, 32), "/", "rules", m.now)
	search := x.Begin(nil)
	for file := range m.files {
		key := x.KeyOf(hostfs.Info{}, fmt.Sprint(file))
		entry := x.Get(key, m.size)
		if entry.Search == None {
			read, entry = append(read, file), Entry{x.Now(), search, Quiet}
		}
		x.Put(key, entry)
	}
	if err := x.Save(m.now, true); err != nil {
		t.Fatal(err)
	}
	return read, m.now.Sub(x.OldestRead())
}

func newMachine(t *testing.T, files int, size int64) *machine {
	m := &machine{t.TempDir(), files, size, time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)}
	m.sweep(t, 0)
	return m
}

func TestEachFileIsReadOnceADayAndTheWorkIsSpread(t *testing.T) {
	m, times := newMachine(t, 2400, 1000), map[int]int{}
	for hour := range 48 {
		read, oldest := m.sweep(t, time.Hour)
		if len(read) < 50 || len(read) > 150 || oldest > 24*time.Hour {
			t.Errorf("hour %d: %d files were read and the oldest read is %v old, want about 100 and a day at most", hour, len(read), oldest)
		}
		for _, file := range read {
			times[file]++
		}
	}
	for file := range m.files {
		if times[file] != 2 {
			t.Fatalf("file %d was read %d times in two days, want 2", file, times[file])
		}
	}
}

func TestTheBudgetDefersAReadButNotForEver(t *testing.T) {
	m := newMachine(t, 100, limits.RefreshedBytes/2)
	for days := 1; days <= limits.TrustedDays; days++ {
		if read, oldest := m.sweep(t, 24*time.Hour); len(read) != 2 || oldest != time.Duration(days)*24*time.Hour {
			t.Errorf("day %d: %d files were read and the oldest read is %v old, want 2 and that many days", days, len(read), oldest)
		}
	}
	if read, _ := m.sweep(t, time.Hour); len(read) < 98 {
		t.Errorf("%d files were read after a week, want all that had not been", len(read))
	}
}

func TestNothingIsTrustedAfterTheClockIsSetBack(t *testing.T) {
	if read, _ := newMachine(t, 10, 1000).sweep(t, -time.Hour); len(read) != 10 {
		t.Errorf("%d files were read, want all 10", len(read))
	}
}
