package agents

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
)

const (
	shells       = "sh bash dash zsh ash ksh fish"
	interpreters = "node nodejs bun deno python ruby java php " + shells
	// These options of interpreters take the next word, which is thus not the script.
	interpreterOptions = "-r --require --import --loader --env-file -X -W -o -cp -classpath"
)

// A command is a command line, seen past its interpreter.
type command struct {
	// interpreter has no folder or version, and is empty for a compiled program.
	interpreter string
	// program is a program, a script or a module. It is empty for a prompt and for inline code.
	program string
	module  bool
	args    []string
	// exe is the file that the kernel runs, if that is known.
	exe string
}

// among reports whether word is in a list that has spaces between its words.
func among(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// argvOf undoes a title, with which a process such as "npm exec x" overwrites its command line.
func argvOf(p *procs.Process) []string {
	argv := p.Argv
	for len(argv) > 0 && argv[len(argv)-1] == "" {
		argv = argv[:len(argv)-1]
	}
	switch {
	case len(argv) == 0:
		return []string{p.Name}
	case len(argv) == 1 && !path.IsAbs(argv[0]):
		return strings.Fields(argv[0])
	}
	return argv
}

func commandOf(p *procs.Process) command {
	c := parseCommand(argvOf(p))
	c.exe = p.Exe
	return c
}

func parseCommand(argv []string) command {
	if len(argv) == 0 {
		return command{}
	}
	name := strings.ToLower(strings.Trim(path.Base(argv[0]), "-0123456789."))
	if !among(name, interpreters) {
		return command{program: argv[0], args: argv[1:]}
	}
	c := command{interpreter: strings.TrimSuffix(name, "js")}
	for i := 1; i < len(argv); i++ {
		switch word := argv[i]; {
		case c.takesCode(word):
			c.args = argv[i+1:]
			return c
		case word == "-m":
			c.module = name == "python"
		case among(word, interpreterOptions):
			i++
		case word == "run" && among(name, "bun deno"):
		case !strings.HasPrefix(word, "-"):
			c.program, c.args = word, argv[i+1:]
			return c
		}
	}
	return c
}

// takesCode reports whether option tells the interpreter that inline code follows.
func (c command) takesCode(option string) bool {
	if c.isShell() {
		return strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.Contains(option, "c")
	}
	return among(option, "-c -e -p --eval --print -")
}

func (c command) isShell() bool { return among(c.interpreter, shells) }

func (c command) name() string { return c.program[strings.LastIndex(c.program, "/")+1:] }

// runtime goes by the program alone: an argument names what `vim` or `grep` works
// on, and a variable such as CLAUDECODE passes to every child.
func (c command) runtime() *runtimes.Profile {
	return c.runtimeGiven(func(*runtimes.Profile) bool { return false })
}

// runtimeGiven also takes a shared name for that of a runtime which hasState.
func (c command) runtimeGiven(hasState func(*runtimes.Profile) bool) *runtimes.Profile {
	if len(c.args) == 1 && among(c.args[0], "--version --help -h") {
		return nil
	}
	for _, rt := range runtimes.All() {
		if among(c.name(), rt.Programs) && (c.confirms(rt) || rt.SharedName && hasState(rt)) ||
			rt.NPM != "" && c.liesIn("/node_modules/"+rt.NPM+"/") || c.liesIn(rt.CodePaths) {
			return rt
		}
	}
	return nil
}

func (c command) confirms(rt *runtimes.Profile) bool {
	if rt.Confirm == nil {
		return !rt.SharedName
	}
	// A script that sets its title takes its interpreter off the command line.
	interpreter := cmp.Or(c.interpreter, parseCommand([]string{c.exe}).interpreter)
	return rt.Confirm(runtimes.Command{Interpreter: interpreter, Name: c.name(), Args: c.options()})
}

// liesIn reports whether the program's path has any of parts.
func (c command) liesIn(parts string) bool {
	for part := range strings.FieldsSeq(parts) {
		if strings.Contains("/"+c.program, part) || strings.Contains(c.exe, part) {
			return true
		}
	}
	return false
}

// options are the arguments up to "--".
func (c command) options() []string {
	if end := slices.Index(c.args, "--"); end >= 0 {
		return c.args[:end]
	}
	return c.args
}

// flag returns the first of names that is given, and not as false.
func (c command) flag(names string) string {
	for _, word := range c.options() {
		if name, value, _ := strings.Cut(word, "="); among(name, names) && value != "false" {
			return name
		}
	}
	return ""
}

// values returns what is given for any of names, the last and strongest first.
// If names ends in "...", a flag takes all the words up to the next one.
func (c command) values(names string) (values []string) {
	names, several := strings.CutSuffix(names, "...")
	taking := false
	for _, word := range c.options() {
		name, value, joined := strings.Cut(word, "=")
		switch named := among(name, names); {
		case named && joined:
			values, taking = append(values, value), false
		case strings.HasPrefix(word, "-"):
			taking = named
		case taking:
			values, taking = append(values, word), several
		}
	}
	slices.Reverse(values)
	return values
}

func (c command) value(names string) string {
	if values := c.values(names); len(values) > 0 {
		return values[0]
	}
	return ""
}
