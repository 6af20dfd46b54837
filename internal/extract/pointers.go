package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// An Extent says how much of a path is read.
type Extent int

// The reaches.
const (
	OneFile   Extent = iota
	SmallFile        // a file that may be a program or data, and is read only if it is small
	Workdir          // the config files in a folder and a little below
	Tree             // a file, or a folder with all that is under it
)

// A Pointer is a path that a source names. It may be relative or a glob, and
// starts with "~" for the home of whoever the source belongs to.
type Pointer struct {
	Path   string
	Extent Extent
	// Usual is the path that it stands in for, such as ".kube/config".
	Usual  string
	Format formats.Format
	// Bare is the name of the secret that is the whole file.
	Bare string
}

// byOption is keyed by a field's or an option's name, in lower case and without punctuation.
var byOption = map[string]Pointer{
	"environmentfile": {Format: formats.Dotenv}, "envfile": {Format: formats.Dotenv}, "dotenvconfigpath": {Format: formats.Dotenv},
	"dotenvpath": {Format: formats.Dotenv}, "envfileifexists": {Format: formats.Dotenv},
	"kubeconfig": {Usual: ".kube/config"}, "configdir": {Extent: Workdir}, "configuration": {}, "config": {Extent: Workdir}, "configfile": {},
	"configpath": {Extent: Workdir}, "mcpconfig": {}, "settings": {}, "fallback": {}, "netrcfile": {Usual: ".netrc"},
	"defaultsfile": {Usual: ".my.cnf"}, "defaultsextrafile": {Usual: ".my.cnf"}, "userconfig": {Usual: ".npmrc"},
	"include": {Extent: SmallFile}, "includedir": {Extent: Workdir},
	"secretidfilepath": {Bare: "approle_secret"}, "awswebidentitytokenfile": {Bare: "token"},
}

// byLauncherOption holds the names that are common, and point only in a unit or the like.
var byLauncherOption = map[string]Pointer{
	"workingdirectory": {Extent: Workdir}, "directory": {Extent: Workdir}, "cwd": {Extent: Workdir}, "pmcwd": {Extent: Workdir},
	"stdoutlogfile": {}, "stderrlogfile": {}, "standardoutpath": {}, "standarderrorpath": {}, "pmoutlogpath": {}, "pmerrlogpath": {},
}

func optionKey(name string) string { return strings.Join(classify.Words(name), "") }

func (r *entryReader) pointerInEntry(e formats.Entry) {
	if e.Variable && len(e.Value) <= maxVariable && len(r.variables) < limits.Pointers && strings.Contains(e.Value, "/") || e.Value == formats.Substituted {
		if r.variables == nil {
			r.variables = map[string]string{}
		}
		r.variables[e.Name] = r.expand(e.Value)
	}
	if r.pointerInSubstitution(e) {
		return
	}
	if usual, moves := places.MovedBy(e.Name); moves {
		for _, each := range strings.Split(e.Value, ":") {
			r.point(Pointer{Extent: Tree, Usual: usual}, each)
		}
		return
	}
	if !strings.ContainsAny(e.Value, "/.") || len(e.Value) > limits.PathSize {
		return
	}
	within := func(block string) bool {
		return len(e.Path) > 1 && strings.Contains(strings.ToLower(formats.Field(e.Path[:len(e.Path)-1])), block)
	}
	id, after, _ := strings.Cut(e.Value, ":")
	switch {
	case e.Name == "LoadCredential":
		r.point(Pointer{Bare: id}, after)
	case e.Name == "LoadCredentialEncrypted":
		r.point(Pointer{Extent: Tree, Usual: "credstore.encrypted/sealed"}, after)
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
	case e.Name == "command" && path.IsAbs(e.Value):
		r.pointAtProgram(e.Value)
	default:
		r.pointerByName(e.Name, e.Value)
	}
}

// pointerByName reads a field or an option whose name says that its value is a path.
func (r *entryReader) pointerByName(name, value string) {
	key := optionKey(name)
	pointer, known := byOption[key]
	if !known && r.launches {
		pointer, known = byLauncherOption[key]
	}
	secretName, ofSecret := classify.SecretFile(name)
	switch {
	case known || strings.HasSuffix(key, "envfile"):
		r.point(pointer, strings.TrimPrefix(value, "-")) // systemd's mark of an optional file
	case key == "dataroot":
		r.point(Pointer{}, value+"/containers/*/config.v2.json")
	case ofSecret && (secretName != name || classify.IsPath(value)):
		r.point(Pointer{Bare: secretName, Extent: SmallFile}, value)
	case r.launches && path.IsAbs(value) && formats.Detect(value, nil) != "":
		r.point(Pointer{Extent: SmallFile}, value)
	}
}

func (r *entryReader) pointerInWord(e formats.Entry, listName string, c *command) {
	switch {
	case e.Variable || len(e.Value) > limits.PathSize || r.pointerInSubstitution(e):
	case slices.Contains(sourcing, c.previous):
		r.point(Pointer{Format: formats.Shell}, e.Value)
	case c.previous == "cd" && r.launches:
		r.changeTo(r.expand(e.Value))
		r.point(Pointer{Extent: Workdir}, e.Value)
	case c.previous == "cd" && r.file.Format == formats.Shell:
		r.changeTo(r.expand(e.Value))
		r.addFolder(r.latestFolder)
	case e.Name == "--config-dir" && c.runs("doppler"):
		r.point(Pointer{Extent: Tree, Usual: ".doppler"}, e.Value)
	case strings.ContainsAny(e.Value, "/."):
		r.pointerByName(cmp.Or(e.Name, listName), e.Value)
		if r.launches || listName == "args" && path.IsAbs(e.Value) {
			r.pointAtProgram(strings.TrimLeft(e.Value, "-@+!"))
		}
	}
}

// sourcing lists the commands of shells and of direnv that read a file of variables.
var sourcing = []string{"source", ".", "dotenv", "dotenv_if_exists", "source_env", "source_env_if_exists"}

// pointAtProgram takes a word of a command for a script, which may load the .env beside it.
func (r *entryReader) pointAtProgram(word string) {
	if strings.ContainsAny(word, " \n") {
		return
	}
	r.point(Pointer{Extent: SmallFile}, word)
	if slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh"}, path.Ext(word)) {
		r.point(Pointer{Extent: SmallFile}, path.Join(path.Dir(word), ".env"))
	}
}

// pointerInSubstitution follows TOKEN=$(cat file) and export $(cat file).
func (r *entryReader) pointerInSubstitution(e formats.Entry) bool {
	file, ok := strings.CutPrefix(e.Value, "$(<")
	if file = strings.TrimSuffix(file, ")"); ok && classify.Name(e.Name) != classify.None {
		r.point(Pointer{Extent: SmallFile, Bare: e.Name}, file)
	} else if ok && e.Name == "" {
		r.point(Pointer{Extent: SmallFile}, file)
	}
	return ok
}
