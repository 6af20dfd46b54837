package scan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/hostfs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/naming"
	"github.com/keysweep/keysweep/internal/places"
)

// An omission is a reason why a folder within a working folder was read only in part.
type omission int

const (
	belowReach omission = iota
	largeExtra
	tooManyExtras
)

type partialFolder struct {
	hostfs.ID
	omission
}

func isConfig(file places.File) bool {
	base := path.Base(file.Name)
	return file.Path != "" || strings.HasPrefix(base, ".") || strings.Contains(base, "config") ||
		slices.Contains([]string{".pem", ".db", ".sqlite", ".sqlite3", ".db-wal", ".sqlite-wal"}, path.Ext(base)) ||
		formats.Detect(file.Name, nil) != "" || naming.Classify(strings.TrimSuffix(base, ".txt")) != naming.None
}

// takesExtra decides on a file of a working folder that is no config.
func (w walk) takesExtra(dir *hostfs.File, name string, info hostfs.Info) bool {
	switch {
	case places.InSystem(name):
	case info.Size > limits.SmallFile:
		w.leaveOut(dir, largeExtra)
	case *w.extras == limits.WorkdirExtras:
		w.leaveOut(dir, tooManyExtras)
	default:
		*w.extras++
		return true
	}
	return false
}

// leaveOut only takes note, as a later walk may still read all of dir.
func (w walk) leaveOut(dir *hostfs.File, why omission) {
	where := Gap{Path: dir.Path, PID: w.view.holder.PID}
	switch {
	case !w.pass.first() || w.Changes != nil: // a look at changes leaves the rest to a whole sweep
		return
	case why == tooManyExtras:
		where.Path = w.top
	case places.Vast(dir.Path) || places.InSystem(dir.Path): // every daemon works in "/"
		return
	}
	w.pass.partial[partialFolder{dir.ID, why}] = where
}

// reportOmissions is for the end of the first pass.
func (s *sweep) reportOmissions() {
	var skipped []string
	for folder, where := range s.pass.partial {
		switch {
		case s.pass.walkedWhole(folder.ID):
		case folder.omission == tooManyExtras:
			where.Reason = fmt.Sprintf("a working folder with more than %d files besides its configs; the rest were not read", limits.WorkdirExtras)
			s.tally.gap(where)
		case folder.omission == largeExtra || s.pass.depths[folderVisit{ID: folder.ID}] == 0:
			skipped = append(skipped, where.Path)
		}
	}
	slices.Sort(skipped)
	for _, name := range slices.Compact(skipped) {
		s.skip(skippedWorkdir, name)
	}
}
