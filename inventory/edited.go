package inventory

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// ErrNoFiles is Load's error for a folder with no inventory in it.
var ErrNoFiles = errors.New("holds no .yaml or .yml file")

// LoadEdited is Load as it would be if the files in edited, which may be new, had those texts.
func LoadEdited(path string, edited map[string]string) (*Inventory, error) {
	return (&loader{trust: hostfs.CheckTrusted, edited: edited}).load(path)
}

func (l *loader) withNewFiles(names []string, err error) ([]string, error) {
	if len(l.edited) == 0 || err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrNoFiles) {
		return names, err
	}
	for _, name := range slices.Sorted(maps.Keys(l.edited)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (l *loader) open(name string) (io.ReadCloser, error) {
	text, edited := l.edited[name]
	if err := l.trust(name); err != nil && (!edited || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	} else if edited {
		return io.NopCloser(strings.NewReader(text)), nil
	}
	return os.Open(name)
}

// Against returns the sweep as it compares with a later version of its inventory. The machine is not read again, so it
// lacks what only that version would have had the sweep look for, such as a new agent's access. It must not be recorded.
func (s *Sweep) Against(inv *Inventory) *Sweep {
	later := *s
	later.inventory = &inv.parsed
	later.setHistory(s.history)
	return &later
}
