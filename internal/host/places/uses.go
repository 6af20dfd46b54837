package places

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// This file says how a file is used, which decides what may be changed in it.

// IsStream reports whether a program may be appending to a file of this role.
func IsStream(role string) bool { return role == History || role == Transcript || role == Log }

// IsRecord reports whether a file is one that only people read: a history, a transcript, a log or a note.
func (f File) IsRecord() bool { return IsStream(f.Role) || f.isNote() }

// InRecordTable reports whether a field is in a transcript or a log that a runtime keeps in a database, perhaps beside its logins.
// A database has no format, and its fields start with their table.
func InRecordTable(tool, format, field string) bool {
	table, _, _ := strings.Cut(field, ".")
	return format == "" && runtimes.Titled(tool).IsRecordTable(table)
}

// noteWords show that plain text is for people. Programs read ".txt" files too, such as a list of users with their passwords.
var noteWords = strings.Fields("note notes todo readme memo scratch log logs out output transcript chat debug paste")

func (f File) isNote() bool {
	if f.Format != "" || f.Bare != "" || f.Role != "" && f.Role != Other {
		return false
	}
	switch strings.ToLower(path.Ext(f.Name)) {
	case ".md", ".markdown", ".rst", ".org", ".adoc":
		return true
	case ".txt":
		return slices.ContainsFunc(classify.Words(path.Base(f.Name)), func(word string) bool { return slices.Contains(noteWords, word) })
	}
	return slices.Contains([]string{"note", "notes", "readme", "todo"}, strings.ToLower(path.Base(f.Name)))
}

// IsStartUp reports whether a shell loads the file when it starts.
func (f File) IsStartUp() bool {
	if f.Format == formats.Fish {
		return MatchesAny([]string{"/**/fish/{config.fish,fish_variables,conf.d/*}", "/**/.{cshrc,tcshrc}"}, f.Name)
	}
	return f.Format == formats.Shell && formats.IsShellStartUp(f.Name)
}

// IsSystemStartUp reports whether each account's login or shell loads the file at name.
func IsSystemStartUp(name string) bool {
	return MatchesAny([]string{
		"/etc/{environment,profile,bashrc,bash.bashrc,zshenv,zshrc,zprofile}", "/etc/{environment.d,profile.d,zsh}/*", "/etc/fish/{config.fish,conf.d/*}",
	}, name)
}

// IsInstalledCode reports whether an installer has put the file at name there. exists tells whether there is something at a path.
func IsInstalledCode(name string, exists func(name string) bool) bool {
	for dir := path.Dir(name); dir != "/" && dir != "."; dir = path.Dir(dir) {
		has := func(entry string) bool { return exists(path.Join(dir, entry)) }
		if SkippedDir(dir, has, func(entry string) bool { return exists(path.Join(path.Dir(dir), entry)) }) == InstalledCode {
			return true
		}
	}
	return false
}

// IsKindOfPlace reports whether a secret may have this kind only because of the file that it is in.
func IsKindOfPlace(kind string) bool {
	return slices.ContainsFunc(table, func(p Place) bool { return p.Kind == kind })
}
