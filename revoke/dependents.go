package revoke

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/scrub"
	"github.com/keysweep/keysweep/scan"
)

// This file finds the other files that would get an empty value if a variable were taken out.

var (
	composeName = regexp.MustCompile(`(?i)^(?:[\w.-]+[-.])?compose(?:[-.][\w.-]+)?\.ya?ml$`)
	unitFolders = []string{"/etc/systemd/system", "/run/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}
	nameInText  = regexp.MustCompile(`\w+`)
)

// usedElsewhere returns whether a Compose file beside a file, or a unit that it serves, needs a variable of it.
func (e *editor) usedElsewhere(s scan.Sighting) func(variable string) bool {
	uses := sync.OnceValues(func() (used map[string]bool, all bool) {
		used = map[string]bool{}
		read := func(name string) string {
			text, err := e.files.ReadFile(name, formats.MaxSize)
			all = all || err != nil || len(text) == formats.MaxSize
			return string(text)
		}
		for _, name := range append([]string{s.Path}, s.Aliases...) {
			for _, compose := range e.filesIn(path.Dir(name), composeName.MatchString) {
				text := read(compose)
				// A service gets each variable of an env_file, and one that is only named under "environment".
				all = all || strings.Contains(text, "env_file") && strings.Contains(text, path.Base(name))
				for _, word := range nameInText.FindAllString(text, -1) {
					used[word] = true
				}
			}
		}
		for _, name := range e.unitFiles(s.ForUnits) {
			for variable := range scrub.VariablesUsedIn(read(name)) {
				used[variable] = true
			}
		}
		return used, all
	})
	return func(variable string) bool {
		used, all := uses()
		return all || used[variable]
	}
}

// unitFiles returns the files of the system's units, with their drop-ins.
func (e *editor) unitFiles(units []string) (names []string) {
	if len(units) == 0 {
		return nil
	}
	for _, folder := range unitFolders {
		names = append(names, e.filesIn(folder, func(name string) bool { return slices.Contains(units, name) })...)
		for _, unit := range units {
			names = append(names, e.filesIn(path.Join(folder, unit+".d"), func(name string) bool { return path.Ext(name) == ".conf" })...)
		}
	}
	return names
}

// filesIn returns the regular files of a folder whose names are wanted. A folder that cannot be listed is a gap of the sweep's.
func (e *editor) filesIn(folder string, wanted func(name string) bool) (names []string) {
	dir, err := e.files.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	_ = dir.List(func(name string) bool {
		if wanted(name) {
			if _, info, err := e.files.Stat(path.Join(folder, name)); err == nil && info.IsRegular() {
				names = append(names, path.Join(folder, name))
			}
		}
		return true
	})
	return names
}
