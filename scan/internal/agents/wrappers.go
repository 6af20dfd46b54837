package agents

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
)

const (
	// What these start is a container, which is found while it runs.
	containerTools = "docker docker-compose podman"
	// switchers run a command as another account.
	switchers = "sudo runuser su setpriv gosu su-exec"
)

// behindWrappers finds the runtime that a unit's command starts in the end, as in
// "doppler run -- claude". user is set if a wrapper on the way changes the account.
// whole is false if there are too many wrappers to tell.
// It reads past wrappers such as "doppler run --", "sh -c", npx and "sudo -u", but not into a script.
func behindWrappers(argv []string) (c command, user string, whole bool) {
	for range limits.Wrappers + 1 {
		argv = unwrap(argv)
		if c = parseCommand(argv); len(argv) == 0 || c.runtime() != nil || among(c.name(), containerTools) {
			return c, user, true
		}
		switch end := slices.Index(c.args, "--"); {
		case c.isShell() && c.program == "" && len(c.args) > 0:
			argv = lastCommand(c.args[0])
		case among(c.name(), switchers):
			user, argv = switchedTo(c)
		case among(c.name(), runners):
			target, rest := runnerTarget(c.args)
			argv = append([]string{programOfPackage(target)}, rest...)
		case end >= 0:
			argv = c.args[end+1:]
		default:
			argv = lastCommand(c.value("--command"))
		}
	}
	return c, user, len(argv) == 0
}

// switchedTo returns the account and the command that one of the switchers is given.
func switchedTo(c command) (user string, argv []string) {
	takesName := !among(c.name(), "sudo setpriv")
	for args := c.args; len(args) > 0; args = args[1:] {
		switch option, value, joined := strings.Cut(args[0], "="); {
		case among(option, "-u --user --reuid -c --command -g --group --regid --groups -s --shell"):
			if !joined && len(args) > 1 {
				args = args[1:]
				value = args[0]
			}
			if among(option, "-u --user --reuid") {
				user = value
			} else if among(option, "-c --command") {
				argv = lastCommand(value)
			}
		case strings.HasPrefix(option, "-"):
		case takesName && user == "":
			user, _, _ = strings.Cut(option, ":")
		default:
			return user, args
		}
	}
	return user, argv
}

// programOfPackage gives a path by which a package that a runner fetches is recognised.
func programOfPackage(target string) string {
	if at := strings.LastIndex(target, "@"); at > 0 {
		target = target[:at]
	}
	if slices.ContainsFunc(runtimes.All(), func(rt *runtimes.Profile) bool { return rt.NPM != "" && rt.NPM == target }) {
		return path.Join("/node_modules", target, "bin")
	}
	return target
}
