package alert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/keysweep/keysweep/internal/state"
)

const formatVersion = 1

type stored struct {
	Version int `json:"version"`
	// Jobs that sweep different things have different findings.
	Jobs map[string]*Tracker `json:"jobs"`
}

func pathIn(dir string) string { return filepath.Join(dir, "alerts.json") }

// Peek returns a copy of a job's tracker, or an empty one. WithTracker reports any trouble.
func Peek(dir, job string) *Tracker {
	var file stored
	data, _ := os.ReadFile(pathIn(dir))
	_ = json.Unmarshal(data, &file)
	return cmp.Or(file.Jobs[job], &Tracker{})
}

// WithTracker calls use, under a lock, with the tracker of one job in the state
// folder dir, and saves it. It calls use even if it returns an error: trouble
// with the state folder must not stop an alert, which is then at worst a repeat.
func WithTracker(dir, job string, use func(*Tracker)) error {
	lock, lockErr := state.Lock(dir, "alerts", true)
	if lockErr == nil {
		defer lock.Close()
	}
	name := pathIn(dir)
	var file stored
	data, readErr := os.ReadFile(name)
	if errors.Is(readErr, fs.ErrNotExist) {
		readErr = nil
	} else if readErr == nil && (json.Unmarshal(data, &file) != nil || file.Version < formatVersion) {
		file, readErr = stored{}, fmt.Errorf("%q was damaged, so open findings count as new", name)
	}
	if file.Version > formatVersion {
		use(&Tracker{})
		return fmt.Errorf("%q has version %d, from a later keysweep; upgrade this one", name, file.Version)
	}
	if file.Version = formatVersion; file.Jobs == nil {
		file.Jobs = map[string]*Tracker{}
	}
	if file.Jobs[job] == nil {
		file.Jobs[job] = &Tracker{}
	}
	if use(file.Jobs[job]); lockErr != nil {
		return lockErr
	}
	data, _ = json.MarshalIndent(file, "", "  ") // it has nothing that cannot be marshalled
	return errors.Join(readErr, state.Replace(name, append(data, '\n'), 0o600))
}
