package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A partialFolder lies within a working folder, and has something that was not read.
type partialFolder struct {
	hostfs.ID
	// forDepth says that this is a folder, which a walk from further down may still enter.
	forDepth bool
}

func isConfig(file places.File) bool {
	base := path.Base(file.Name)
	return file.Path != "" || strings.HasPrefix(base, ".") || strings.Contains(base, "config") ||
		slices.Contains([]string{".pem", ".db", ".sqlite", ".sqlite3", ".db-wal", ".sqlite-wal"}, path.Ext(base)) ||
		formats.Detect(file.Name, nil) != "" || classify.Name(strings.TrimSuffix(base, ".txt")) != classify.None
}

// takesExtra decides on a file of a working folder that is no config.
func (w walk) takesExtra(dir *hostfs.File, name string, info hostfs.Info) bool {
	if info.Size > limits.SmallFile && !w.Deep || places.InSystem(name) {
		w.leaveOut(dir, false)
		return false
	}
	*w.extras++
	return w.Changes == nil || *w.extras <= limits.QuickExtras
}

// leaveOut only takes note, as a later walk may still read all of dir. Every daemon works in "/", which is not worth a note.
func (w walk) leaveOut(dir *hostfs.File, forDepth bool) {
	if w.pass.first() && !places.IsSystemTree(dir.Path) {
		w.pass.partial[partialFolder{dir.ID, forDepth}] = dir.Path
	}
}

// countPartialFolders is for the end of the first pass.
func (s *sweep) countPartialFolders() {
	var names []string
	for folder, name := range s.pass.partial {
		if !s.pass.walkedWhole(folder.ID) && (!folder.forDepth || s.pass.depths[folderVisit{ID: folder.ID}] == 0) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s.skip(skippedWorkdir, name)
	}
}
