// Package runtimes has one profile, in one file, for each agent runtime. It is only data:
// package places takes the files from it, and the search for agents takes the rest.
//
// Each profile has a sample in scan/testdata/runtimes, against which one shared test checks it.
package runtimes

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/keysweep/keysweep/internal/formats"
)

// A Profile is all that is known of a runtime. Fields that hold several names have spaces between them.
type Profile struct {
	// Name is its word in reports, and Title what its makers call it.
	Name, Title string

	// Programs are its names as a program, a script or a Python module. The first is the one that people type.
	Programs string
	// Confirm tells it from other programs of those names.
	Confirm func(Command) bool
	// SharedName is for a name that other programs run under with the same arguments, or with none.
	// A process of that name counts if Confirm accepts it, or if its home has the runtime's State.
	SharedName bool
	// NPM is its package, and CodePaths has parts of other paths at which only its code lies.
	NPM, CodePaths string
	// State lists the files in a home that show it to be installed.
	State string

	// Settings and ServerLists say where its configs are, strongest first. Without ServerLists,
	// the MCP servers are in the settings. Each is one of:
	//
	//	--flag            each value of the flag; "--flag..." takes all words up to the next flag
	//	./name            in the working folder
	//	.../name          there, and in each folder above it
	//	/name             where only an administrator writes
	//	${VAR:-~/a}/name  as in a shell; nothing if there is neither value nor default
	Settings, ServerLists []string
	// ServersAt is the setting that holds the MCP servers. Dots part the keys of a setting, unless it is in quotes.
	ServersAt string
	// DisabledBy has the flags and settings that list the servers which are not to be used.
	DisabledBy string
	// Connect, if set, says how it is given the gateway as one of those servers.
	Connect func(Gateway) Setup

	// Of PromptSwitches, the first that is set decides, unless one of PromptGuards matches.
	PromptSwitches, PromptGuards []Toggle
	// OffByDefault is what to say if none is set and the runtime then does not ask.
	OffByDefault string

	// Files are its files and folders. The first that matches a path describes it.
	Files []File
	// RecordTables has globs for the tables of its databases that are mere records, so that revoke may overwrite a key in them.
	RecordTables string
	// Disposable is where it keeps git repositories that it can run without.
	Disposable Store
	// Folder is set for a runtime that keeps each further setup beside that folder, as FOLDER-NAME.
	Folder string
	// OwnTokens are passed over, and Needs are proposed as keys to keep.
	OwnTokens []OwnToken
	Needs     []Need
	// InstalledCode has the ends of the paths of folders where it keeps copies of its own program.
	InstalledCode string
	// Upward lists the files with keys that it looks for in each folder above its working one.
	Upward string
	// LoginIsForModel says that its login files hold nothing but its model's key, and those of MCP servers.
	LoginIsForModel bool
	// ModelKeyAt has the starts of the fields in its other files that hold its model's key.
	ModelKeyAt string
}

// A Store is a folder that revoke may delete. Path is a glob for the end of its path, and Loss says what goes with it.
type Store struct{ Path, Loss string }

// Program is the name by which people know its processes.
func (p *Profile) Program() string {
	first, _, _ := strings.Cut(p.Programs, " ")
	return first
}

// IsRecordTable reports whether a table of its databases is a transcript or a log, whether or not revoke may change it.
func (p *Profile) IsRecordTable(table string) bool {
	return p.Name != "" && strings.Contains(table, "transcript") ||
		slices.ContainsFunc(strings.Fields(p.RecordTables), func(glob string) bool { return doublestar.MatchUnvalidated(glob, table) })
}

// A File is a runtime's file or folder. Its fields are those of places.Place, which explains them.
type File struct {
	Path, MovedBy, Role string
	Format              formats.Format
	Secrets, Bare, Kind string
	Sealed, OwnCopy     bool
}

// The roles of a File.
const (
	config     = "config"
	login      = "login"
	cache      = "cache"
	history    = "history"
	transcript = "transcript"
	log        = "log"
	backup     = "backup"
)

// A Toggle is a flag, a variable or a setting that bears on confirmation prompts.
type Toggle struct {
	Flag, Variable, Setting string
	// Values are those that match. A flag without any matches by being given.
	Values string
	// Managed limits a setting to the files that the agent cannot write.
	Managed bool
}

const yes = "true 1 yes on"

// A Command is a command line, seen past its interpreter.
type Command struct {
	// Interpreter, such as "node" or "python", is empty for a compiled program. Name has no folder.
	Interpreter, Name string
	Args              []string
}

func (c Command) startsWith(subcommands string) bool {
	return len(c.Args) > 0 && slices.Contains(strings.Fields(subcommands), c.Args[0])
}

func (c Command) hasFlag(flags string) bool {
	return slices.ContainsFunc(c.Args, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(strings.Fields(flags), name)
	})
}

var all []*Profile

func add(profile Profile) *Profile {
	all = append(all, &profile)
	slices.SortFunc(all, func(a, b *Profile) int { return strings.Compare(a.Name, b.Name) })
	return &profile
}

// All returns the profiles by name. Of two that match a program or a file, the first counts.
func All() []*Profile { return all }

// Named returns the profile with that Name, which is empty if there is none.
func Named(name string) *Profile {
	if at := slices.IndexFunc(all, func(p *Profile) bool { return p.Name == name }); at >= 0 {
		return all[at]
	}
	return &Profile{}
}

// Titled returns the profile of a tool, which is empty if the tool is no runtime.
func Titled(title string) *Profile {
	if at := slices.IndexFunc(all, func(p *Profile) bool { return p.Title == title }); at >= 0 {
		return all[at]
	}
	return &Profile{}
}

// Upward returns the Upward files of all runtimes.
func Upward() (names []string) {
	for _, profile := range all {
		names = append(names, strings.Fields(profile.Upward)...)
	}
	return names
}

// InUsualFolder returns the path that a file in a runtime's FOLDER-NAME would have in its Folder, or else "".
func InUsualFolder(name string) string {
	for _, profile := range all {
		if profile.Folder == "" {
			continue
		}
		above, rest, _ := strings.Cut(name, "/"+profile.Folder+"-")
		if _, below, ok := strings.Cut(rest, "/"); ok {
			return above + "/" + profile.Folder + "/" + below
		}
	}
	return ""
}
