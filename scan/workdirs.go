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

func isConfig(file places.File) bool {
	base := path.Base(file.Name)
	return file.Path != "" || strings.HasPrefix(base, ".") || strings.Contains(base, "config") ||
		slices.Contains([]string{".pem", ".db", ".sqlite", ".sqlite3", ".db-wal", ".sqlite-wal"}, path.Ext(base)) ||
		formats.Detect(file.Name, nil) != "" || classify.Name(strings.TrimSuffix(base, ".txt")) != classify.None
}

// takesExtra decides on a file of a working folder that is no config. One that it leaves is read with the rest of the disk.
func (w walk) takesExtra(name string, info hostfs.Info) bool {
	if info.Size > limits.SmallFile || places.InSystem(name) {
		return false
	}
	*w.extras++
	return w.Changes == nil || *w.extras <= limits.QuickExtras
}
