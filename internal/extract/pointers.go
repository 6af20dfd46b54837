package extract

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/naming"
	"github.com/keysweep/keysweep/internal/places"
)

// A Reach says how much of a path is read.
type Reach int

// The reaches.
const (
	OneFile   Reach = iota
	SmallFile       // a file that may be a program or data, and is read only if it is small
	Workdir         // the config files in a folder and a little below
	Tree            // a file, or a folder with all that is under it
)

// A Pointer is a path that a source names. It may be relative or a glob, and
// starts with "~" for the home of whoever the source belongs to.
type Pointer struct {
	Path  string
	Reach Reach
	// Usual is the path that it stands in for, such as ".kube/config".
	Usual  string
	Format formats.Format
	// Bare is the name of the secret that is the whole file.
	Bare string
}

const maxPointers = 1000

// byOption is keyed by a field's or an option's name, in lower case and without punctuation.
var byOption = map[string]Pointer{
	"environmentfile": {Format: formats.Dotenv}, "envfile": {Format: formats.Dotenv}, "dotenvconfigpath": {Format: formats.Dotenv},
	"dotenvpath": {Format: formats.Dotenv}, "envfileifexists": {Format: formats.Dotenv},
	"kubeconfig": {Usual: ".kube/config"}, "configdir": {Reach: Workdir}, "configuration": {}, "config": {Reach: Workdir}, "configfile": {},
	"configpath": {Reach: Workdir}, "mcpconfig": {}, "settings": {}, "fallback": {}, "netrcfile": {Usual: ".netrc"},
	"defaultsfile": {Usual: ".my.cnf"}, "defaultsextrafile": {Usual: ".my.cnf"}, "userconfig": {Usual: ".npmrc"},
	"include": {Reach: SmallFile}, "includedir": {Reach: Workdir},
	"secretidfilepath": {Bare: "approle_secret"}, "awswebidentitytokenfile": {Bare: "token"},
}

// byLauncherOption holds the names that are common, and point only in a unit or the like.
var byLauncherOption = map[string]Pointer{
	"workingdirectory": {Reach: Workdir}, "directory": {Reach: Workdir}, "cwd": {Reach: Workdir}, "pmcwd": {Reach: Workdir},
	"stdoutlogfile": {}, "stderrlogfile": {}, "standardoutpath": {}, "standarderrorpath": {}, "pmoutlogpath": {}, "pmerrlogpath": {},
}

func optionKey(name string) string { return strings.Join(naming.Words(name), "") }

func (r *reading) pointerInEntry(e formats.Entry) {
	if e.Variable && len(e.Value) <= maxPath && len(r.variables) < maxPointers && strings.Contains(e.Value, "/") || e.Value == substituted {
		if r.variables == nil {
			r.variables = map[string]string{}
		}
		r.variables[e.Name] = r.expand(e.Value)
	}
	if usual, moves := places.MovedBy(e.Name); moves {
		for _, each := range strings.Split(e.Value, ":") {
			r.point(Pointer{Reach: Tree, Usual: usual}, each)
		}
		return
	}
	if !strings.ContainsAny(e.Value, "/.") || len(e.Value) > maxPath {
		return
	}
	within := func(block string) bool {
		return len(e.Path) > 1 && strings.Contains(strings.ToLower(formats.Field(e.Path[:len(e.Path)-1])), block)
	}
	id, after, _ := strings.Cut(e.Value, ":")
	switch {
	case e.Name == "LoadCredential":
		r.point(Pointer{Bare: id}, after)
	case (e.Name == "StandardOutput" || e.Name == "StandardError") && after != "":
		r.point(Pointer{}, after)
	case e.Name == "path" && within("sink"): // Vault Agent's
		r.point(Pointer{Usual: ".vault-token"}, e.Value)
	case e.Name == "destination" && within("template"):
		r.point(Pointer{}, e.Value)
	case e.Name == "path" && within("env_file"):
		r.point(Pointer{Format: formats.Dotenv}, e.Value)
	case e.Name == "file" && within("secrets"): // Compose's
		r.point(Pointer{Bare: e.Path[len(e.Path)-2]}, e.Value)
	case (e.Name == "path" || e.Name == "files") && within("include"): // git's and supervisord's
		for _, each := range strings.Fields(e.Value) {
			r.point(Pointer{Format: formats.INI}, each)
		}
	case e.Name == "helper" && strings.HasPrefix(e.Value, "store"): // git's
		_, file, _ := strings.Cut(e.Value, "--file")
		r.point(Pointer{Usual: ".git-credentials"}, strings.TrimLeft(file, "= "))
	default:
		r.pointerByName(e.Name, e.Value)
	}
}

// pointerByName reads a field or an option whose name says that its value is a path.
func (r *reading) pointerByName(name, value string) {
	key := optionKey(name)
	pointer, known := byOption[key]
	if !known && r.launches {
		pointer, known = byLauncherOption[key]
	}
	secretName, ofSecret := naming.SecretFile(name)
	switch {
	case known || strings.HasSuffix(key, "envfile"):
		r.point(pointer, strings.TrimPrefix(value, "-")) // systemd's mark of an optional file
	case key == "dataroot":
		r.point(Pointer{}, value+"/containers/*/config.v2.json")
	case ofSecret && (secretName != name || looks.Path(value)):
		r.point(Pointer{Bare: secretName, Reach: SmallFile}, value)
	case r.launches && path.IsAbs(value) && formats.Detect(value, nil) != "":
		r.point(Pointer{Reach: SmallFile}, value)
	}
}

func (r *reading) pointerInWord(e formats.Entry, listName string, c *command) {
	switch {
	case c.previous == "source" || c.previous == ".":
		r.point(Pointer{Format: formats.Shell}, e.Value)
	case e.Variable || len(e.Value) > maxPath:
	case c.previous == "cd" && r.launches:
		r.point(Pointer{Reach: Workdir}, e.Value)
	case e.Name == "--config-dir" && c.runs("doppler"):
		r.point(Pointer{Reach: Tree, Usual: ".doppler"}, e.Value)
	case strings.ContainsAny(e.Value, "/."):
		r.pointerByName(cmp.Or(e.Name, listName), e.Value)
		if r.launches && !strings.ContainsAny(e.Value, " \n") {
			r.point(Pointer{Reach: SmallFile}, strings.TrimLeft(e.Value, "-@+!"))
		}
	}
}

const (
	maxPath = 1024
	// substituted is how a parser writes a command substitution.
	substituted = "$(...)"
)

func (r *reading) point(pointer Pointer, written string) {
	pointer.Path = r.expand(written)
	usable := pointer.Path != "" && len(pointer.Path) <= maxPath && !strings.ContainsAny(pointer.Path, "$\n") && !strings.Contains(pointer.Path, "://")
	if usable && !r.file.Sample && len(r.haul.Pointers) < maxPointers {
		r.haul.Pointers = append(r.haul.Pointers, pointer)
	}
}

// expand fills in the variables that are known, and leaves a "$" for the others.
func (r *reading) expand(written string) string {
	// At the start of a path, a substitution is nearly always the script's own folder.
	for _, prefix := range []struct{ written, meant string }{{substituted, "."}, {"%(here)s", "."}, {"${workspaceFolder}", ".."}, {"%h", "~"}} {
		if rest, ok := strings.CutPrefix(written, prefix.written); ok {
			written = prefix.meant + rest
		}
	}
	return os.Expand(strings.ReplaceAll(written, "%i", "*"), func(name string) string {
		name, fallback, _ := strings.Cut(name, ":-")
		switch value := r.variables[name]; {
		case value != "" && len(value) <= maxPath:
			return value
		case name == "HOME":
			return "~"
		case fallback != "":
			return strings.Replace(fallback, "$HOME", "~", 1)
		}
		return "$"
	})
}
