package watch

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// A simulation drives a queue by a clock of its own. A look takes as long as it costs.
type simulation struct {
	*queue
	now time.Time
	// costs has what a file adds to the cost of starting a worker.
	costs   map[string]time.Duration
	spent   time.Duration
	running map[*look]time.Time
	// read has the start of each file's last look.
	read map[string]time.Time
}

const (
	workerCost = 30 * time.Millisecond
	anHour     = int(time.Hour / tick)
)

func simulate(h *fixture.Host, costs map[string]time.Duration) *simulation {
	return &simulation{queue: newQueue(h.Path("/")), now: time.Unix(1e9, 0), costs: costs, running: map[*look]time.Time{}, read: map[string]time.Time{}}
}

func (s *simulation) costOf(l *look) time.Duration {
	cost := workerCost
	for _, name := range l.Paths {
		cost += s.costs[name]
	}
	return cost
}

func (s *simulation) tick(names ...string) {
	s.now = s.now.Add(tick)
	for l, end := range s.running {
		if !end.After(s.now) {
			s.done(l, s.costOf(l), s.costOf(l), end)
			delete(s.running, l)
		}
	}
	changed := map[string]bool{}
	for _, name := range names {
		changed[name] = true
	}
	s.add(changed, nil, s.now)
	for _, l := range s.take(s.now) {
		s.running[l], s.spent = s.now.Add(s.costOf(l)), s.spent+s.costOf(l)
		for _, name := range l.Paths {
			s.read[name] = s.now
		}
	}
}

func TestABusyFileIsReadInTimeAndCostsLittle(t *testing.T) {
	for name, c := range map[string]struct {
		size int
		cost time.Duration
	}{
		"a log":                        {100, 0},
		"a large database":             {2 * smallFile, 3 * time.Second},
		"a small file that is so slow": {100, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			h := fixture.New(t)
			h.Write("/a/busy", strings.Repeat("x", c.size))
			h.Write("/a/other", "x")
			s := simulate(h, map[string]time.Duration{"/a/busy": c.cost})
			others, longest := time.Duration(0), costRatio*(c.cost+workerCost)+c.cost+2*tick
			for i := range anHour {
				if i%97 != 96 {
					s.tick("/a/busy")
				} else if s.tick("/a/busy", "/a/other"); !s.read["/a/other"].Equal(s.now) {
					t.Fatalf("tick %d: the other file was not read at once", i)
				} else {
					others += workerCost
				}
				if waited := s.now.Sub(s.read["/a/busy"]); waited > longest {
					t.Fatalf("tick %d: the busy file has waited %s, want at most %s", i, waited, longest)
				}
			}
			if most := time.Hour/costRatio + credit + c.cost + workerCost; s.spent-others > most {
				t.Errorf("an hour of changes: got a cost of %s, want at most %s", s.spent-others, most)
			}
			for lastChange := s.now; s.read["/a/busy"].Before(lastChange); s.tick() {
				if s.now.Sub(lastChange) > longest {
					t.Fatal("the last change was never read")
				}
			}
		})
	}
}

func TestTemporaryFilesCostLittleThoughEachHasANewName(t *testing.T) {
	h := fixture.New(t)
	s := simulate(h, nil)
	name := func(i int) string { return fmt.Sprint("/a/tmp", i) }
	h.Write(name(0), "x")
	for i := range anHour / 6 {
		h.Must(os.Rename(h.Path(name(i)), h.Path(name(i+1))))
		s.tick(name(i), name(i+1))
	}
	if most := 10*time.Minute/costRatio + 2*credit; s.spent > most {
		t.Errorf("ten minutes: got a cost of %s, want at most %s", s.spent, most)
	}
	for range settle/tick + 1 {
		s.tick()
	}
	if s.read[name(anHour/6)].IsZero() {
		t.Errorf("the file that stayed was not read within %s", settle)
	}
}

func TestAFilePaysForTheFullSweepsThatItCallsFor(t *testing.T) {
	const cost = 5 * time.Second
	q, now, sweeps := newQueue(""), time.Unix(1e9, 0), 0
	for i := range anHour {
		now = now.Add(tick)
		q.askForSweep("/busy")
		if payers := q.payers(now); len(payers) > 0 {
			q.swept(payers, cost, now)
			sweeps++
		} else if i < 2 {
			t.Errorf("sweep %d had to wait, want the first two at once", i+1)
		}
	}
	if want := 2 + int(time.Hour/costRatio/cost); sweeps != want {
		t.Errorf("an hour: got %d sweeps, want %d", sweeps, want)
	}
	if q.askForSweep("/other"); !slices.Equal(q.payers(now), []string{"/other"}) {
		t.Errorf("got the payers %q, want the other file, with no wait", q.payers(now))
	}
}

func TestOnlyAnAppendIsReadFromTheOldEnd(t *testing.T) {
	before := strings.Repeat("a line of a log\n", smallFile/8)
	for name, c := range map[string]struct {
		after string
		want  int64
	}{
		"appended":            {before + "more", int64(len(before)) - limits.Overlap},
		"rewritten and grown": {"more" + before, 0},
		"changed in place":    {"more" + before[4:], 0},
	} {
		t.Run(name, func(t *testing.T) {
			h, sizes, got := fixture.New(t), readSizes{}, int64(0)
			for _, content := range []string{before, c.after} {
				h.Write("/log", content)
				info, err := os.Lstat(h.Path("/log"))
				h.Must(err)
				got = sizes.unreadFrom(h.Path("/log"), info)
			}
			if got != c.want {
				t.Errorf("got the offset %d, want %d", got, c.want)
			}
		})
	}
}
