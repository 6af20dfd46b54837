package revoke

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/revoke/internal/editor"
	"github.com/keysweep/keysweep/scan"
)

// This file finds the other files that would get an empty value if a variable were taken out.

var (
	composeName = regexp.MustCompile(`(?i)^(?:[\w.-]+[-.])?compose(?:[-.][\w.-]+)?\.ya?ml$`)
	unitFolders = []string{"/etc/systemd/system", "/run/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system", "/etc/systemd/user", "/usr/lib/systemd/user"}
	nameInText  = regexp.MustCompile(`\w+`)
)

// dependents are the variables of a file that other files need.
type dependents struct {
	*fileEditor
	used map[string]bool
	// all says that any of them may be needed.
	all bool
}

// usedElsewhere returns whether a variable of a file is needed by a unit that it serves, or by a Compose file or a script near it.
// Only .sh scripts and Compose files in the same folder and the one above are looked at.
func (e *fileEditor) usedElsewhere(s scan.Sighting) func(variable string) bool {
	found := sync.OnceValue(func() *dependents {
		d := &dependents{fileEditor: e, used: map[string]bool{}}
		for _, name := range append([]string{s.Path}, s.Aliases...) {
			d.lookIn(path.Dir(name), path.Base(name))
			d.lookIn(path.Dir(path.Dir(name)), path.Join(path.Base(path.Dir(name)), path.Base(name)))
		}
		for _, unit := range e.unitFiles(s) {
			maps.Copy(d.used, editor.VariablesUsedIn(d.read(unit)))
		}
		return d
	})
	return func(variable string) bool { return found().all || found().used[variable] }
}

// lookIn takes the file's path from folder.
func (d *dependents) lookIn(folder, file string) {
	for _, script := range d.filesIn(folder, func(name string) bool { return path.Ext(name) == ".sh" }) {
		if text := d.read(script); strings.Contains(text, file) {
			maps.Copy(d.used, editor.VariablesUsedIn(text))
		}
	}
	for _, compose := range d.filesIn(folder, composeName.MatchString) {
		text := d.read(compose)
		loads, isBeside := strings.Contains(text, file), file == path.Base(file)
		if !loads && !isBeside {
			continue
		}
		// A service gets each variable of an env_file, and one that is only named under "environment".
		d.all = d.all || loads && strings.Contains(text, "env_file")
		for _, word := range nameInText.FindAllString(text, -1) {
			d.used[word] = true
		}
	}
}

func (d *dependents) read(name string) string {
	text, err := d.files.ReadFile(name, formats.MaxSize)
	d.all = d.all || err != nil
	return string(text)
}

// unitFiles returns the files of the units that a file serves, with their drop-ins.
func (e *fileEditor) unitFiles(s scan.Sighting) (names []string) {
	units, folders := s.ForUnits, slices.Clone(unitFolders)
	if len(units) == 0 {
		return nil
	}
	accounts, _ := e.files.Accounts() // the sweep has a gap for it
	for _, account := range accounts {
		if slices.Contains(s.ForUsers, account.Name) {
			folders = append(folders, path.Join(account.Home, ".config/systemd/user"))
		}
	}
	for _, folder := range folders {
		names = append(names, e.filesIn(folder, func(name string) bool { return slices.Contains(units, name) })...)
		for _, unit := range units {
			names = append(names, e.filesIn(path.Join(folder, unit+".d"), func(name string) bool { return path.Ext(name) == ".conf" })...)
		}
	}
	return names
}

// filesIn returns the regular files of a folder whose names are wanted. A folder that cannot be listed is a gap of the sweep's.
func (e *fileEditor) filesIn(folder string, wanted func(name string) bool) (names []string) {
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
