package state

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var runIDForm = regexp.MustCompile(`^\d{8}-\d{6}-\d{3}$`)

// NewRunID returns an id that no run has. The caller holds the lock.
func NewRunID(stateDir string, now time.Time) string {
	id := strings.Replace(now.UTC().Format("20060102-150405.000"), ".", "-", 1)
	if _, err := os.Lstat(RunDir(stateDir, id)); err == nil {
		return NewRunID(stateDir, now.Add(time.Millisecond))
	}
	return id
}

// IsRunID reports whether text has the form of a run's id.
func IsRunID(text string) bool { return runIDForm.MatchString(text) }

// RunDir is the folder of a run's journal and undo files.
func RunDir(stateDir, id string) string { return filepath.Join(stateDir, "runs", id) }
