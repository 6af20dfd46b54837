package agents

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/text/display"
)

const (
	// runners fetch a package or an image and run it, after any of runnerVerbs.
	runners     = "npx bunx pnpx npm pnpm yarn uvx uv pipx docker podman"
	runnerVerbs = "run exec dlx x tool uvx container --"
	// Any other option of a runner is taken to have a value, which may be a secret.
	runnerSwitches = "-y --yes -q --quiet --silent --no-install --prefer-offline --offline --isolated --refresh --no-cache --frozen --bun " +
		"-i -t -it -d --interactive --tty --rm --init --privileged --read-only"
	// bridges relay a local connection to the URL that they are given.
	bridges = "mcp-remote mcp-proxy supergateway"
)

var (
	packageName = regexp.MustCompile(`^[@\w./~][\w./-]*(\[[\w,-]+\])?((:|@|==)[\w.^-]+)?(@sha256:[0-9a-f]+)?$`)
	version     = regexp.MustCompile(`[:@=\[].*`)
	// A first word can be a whole command line, an assignment or a URL.
	afterProgram = regexp.MustCompile(`(?s)[\s=:].*`)
)

// describe words the command of a server. Its subject is the bare name of what is run in the end.
func describe(argv []string, env map[string]string) (found server) {
	if c := parseCommand(argv); c.isShell() && c.program == "" && len(c.args) > 0 {
		if inner := lastCommand(c.args[0]); inner != nil {
			argv = inner
		}
	}
	if argv = unwrap(argv); len(argv) == 0 {
		return found
	}
	c := parseCommand(argv)
	program, target, rest := path.Base(afterProgram.ReplaceAllString(argv[0], "")), "", c.args
	switch {
	case among(c.name(), runners):
		program = c.name()
		target, rest = runnerTarget(c.args)
	case c.interpreter != "":
		target = c.program
	}
	found.Command, found.subject = display.MaskName(program), display.MaskName(program)
	if packageName.MatchString(target) {
		found.Command += " " + display.MaskName(target)
		found.subject = display.MaskName(version.ReplaceAllString(path.Base(target), ""))
	} else if strings.Contains(target, "://") {
		found.Command += " " + display.MaskURL(target, nil)
	}
	if among(found.subject, bridges) {
		found.URL = bridgedURL(rest, env)
	}
	return found
}

// lastCommand returns the words of the command with which a shell script ends.
func lastCommand(script string) (words []string) {
	_ = formats.Parse(formats.Shell, []byte(script), func(e formats.Entry) { // what does not parse has no words to show
		if len(e.Words) > 0 {
			words = wordsOf(e)
		}
	})
	return words
}

// unwrap takes off env and exec, with the variables that they set.
func unwrap(argv []string) []string {
	for len(argv) > 1 && (among(path.Base(argv[0]), "env exec") || strings.Contains(argv[0], "=")) && !strings.HasPrefix(argv[1], "-") {
		argv = argv[1:]
	}
	return argv
}

func runnerTarget(args []string) (target string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case among(word, runnerVerbs), among(word, runnerSwitches):
		case !strings.HasPrefix(word, "-"):
			return word, args[i+1:]
		case !strings.Contains(word, "="):
			i++
		}
	}
	return "", nil
}

func bridgedURL(args []string, env map[string]string) string {
	at := slices.IndexFunc(args, func(word string) bool {
		return strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://")
	})
	switch {
	case len(args) > 0 && strings.HasPrefix(args[0], "$"):
		return display.MaskURL(args[0], env)
	case at >= 0:
		return display.MaskURL(args[at], env)
	}
	return ""
}
