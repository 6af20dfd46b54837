package alert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/state"
)

// A sweep that was cut short, or could not read a finding's file or process, does not end that finding.
// The files of open findings are read again even if nothing points at them any more. Runs that differ in
// --deep, --agent, --probe, --online, root, inventory or webhook keep their findings apart, so that a run
// by hand takes no alert from cron's.

const (
	formatVersion = 1
	// lockPatience outlasts a run that is sending a full outbox, but not one that is stuck.
	lockPatience, lockPoll = 2 * time.Minute, 50 * time.Millisecond
)

type stored struct {
	Version int `json:"version"`
	// Jobs that sweep different things have different findings.
	Jobs map[string]*Tracker `json:"jobs"`
}

func pathIn(dir string) string { return filepath.Join(dir, "alerts.json") }

// Peek returns a copy of a job's tracker, or an empty one. A Store reports any trouble.
func Peek(dir, job string) *Tracker {
	var file stored
	data, _ := os.ReadFile(pathIn(dir))
	_ = json.Unmarshal(data, &file)
	return cmp.Or(file.Jobs[job], &Tracker{})
}

// A Store keeps the tracker of one job in the state folder Dir. Trouble with that folder must not
// stop an alert, so a Store always gives a tracker, and keeps in memory the one that it could not save.
type Store struct {
	Dir, Job string

	lock *os.File
	file stored
	// trouble is why nothing can be saved until the next Open.
	trouble error
	unsaved *Tracker
}

// Open locks and reads the store, until Close. Its error is a warning: what keeps it from working comes from Save.
func (s *Store) Open() (warning error) {
	s.file = stored{}
	// A folder that others can write is not even read.
	if s.trouble = state.MakeDir(s.Dir); s.trouble != nil {
		return nil
	}
	s.lock, s.trouble = lockAlerts(s.Dir)
	name := pathIn(s.Dir)
	data, err := os.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case json.Unmarshal(data, &s.file) != nil || s.file.Version < formatVersion:
		s.file = stored{}
		return fmt.Errorf("%q was damaged, so findings that were already open will be alerted again as new", name)
	case s.file.Version > formatVersion:
		s.trouble = fmt.Errorf("%q has version %d, written by a newer keysweep; upgrade keysweep", name, s.file.Version)
		s.file = stored{}
	}
	return nil
}

func lockAlerts(dir string) (*os.File, error) {
	for giveUp := time.Now().Add(lockPatience); time.Now().Before(giveUp); time.Sleep(lockPoll) {
		if lock, err := state.Lock(dir, "alerts", false); !errors.Is(err, state.ErrLocked) {
			return lock, err
		}
	}
	return nil, fmt.Errorf("another keysweep process has held the lock on the alerts for %s", lockPatience)
}

// Close releases the lock.
func (s *Store) Close() {
	if s.lock != nil {
		_ = s.lock.Close() // nothing was written to it
	}
}

// Tracker returns a copy of the job's tracker.
func (s *Store) Tracker() *Tracker { return cmp.Or(s.unsaved, s.file.Jobs[s.Job], &Tracker{}).Copy() }

// Copy returns a tracker that can be updated without changing t.
func (t Tracker) Copy() *Tracker {
	t.Open, t.Outbox = slices.Clone(t.Open), slices.Clone(t.Outbox)
	return &t
}

// Save replaces the job's tracker.
func (s *Store) Save(t *Tracker) error {
	err := s.trouble
	if err == nil {
		if s.file.Version = formatVersion; s.file.Jobs == nil {
			s.file.Jobs = map[string]*Tracker{}
		}
		s.file.Jobs[s.Job] = t
		data, _ := json.MarshalIndent(s.file, "", "  ") // it has nothing that cannot be marshalled
		err = state.Replace(pathIn(s.Dir), append(data, '\n'), 0o600)
	}
	if err != nil {
		s.unsaved = t
		return fmt.Errorf("the open alerts cannot be saved: %w", err)
	}
	s.unsaved = nil
	return nil
}
