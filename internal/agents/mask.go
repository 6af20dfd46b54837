package agents

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/display"
	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	maxNameWidth = 200
	maxPathWidth = 1000
)

var (
	// Tokens have dashes and underscores, so those do not end a run.
	tokenRun = regexp.MustCompile(`[\w+=-]{16,}`)
	plainRun = regexp.MustCompile(`[A-Za-z0-9]{20,}`)
	// reference matches ${NAME}, ${NAME:-default}, ${env:NAME}, {env:NAME} and $NAME.
	reference = regexp.MustCompile(`(?:\$\{(?:env:)?|\{env:)(\w+)(?::-([^}]*))?\}|\$(\w+)`)
	// To Node.js a backslash ends the host, so what follows one must not be taken for it.
	urlParts    = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+]{0,15})://([^/\\?#]*)([^\\?#;&]*)`)
	hostAndPort = regexp.MustCompile(`^([\w.${}-]+|\[[0-9A-Fa-f:.]+\])(:(\d{1,5}|\$\{\w+\}))?$`)
)

func redactIf(secretLike func(string) bool) func(string) string {
	return func(run string) string {
		if secretLike(run) {
			return secret.Redacted
		}
		return run
	}
}

// maskPath leaves the names that a person would give a file, so that it can still be found.
func maskPath(name string) string {
	name = tokenRun.ReplaceAllStringFunc(name, redactIf(func(run string) bool {
		return looks.Random(run) && (looks.Mixed(run) || plainRun.MatchString(run))
	}))
	return display.Shorten(looks.WithoutRandomRuns(name), maxPathWidth)
}

func maskName(name string) string {
	name = tokenRun.ReplaceAllStringFunc(name, redactIf(func(run string) bool {
		return looks.Random(run) || looks.HasDigit(plainRun.FindString(run))
	}))
	return display.Shorten(looks.WithoutLogins(name), maxNameWidth)
}

// Address returns the scheme, host, port and path of a URL, with whatever could be a
// secret masked. Pass a URL through it before comparing it with a Server's.
func Address(url string) string { return address(url, nil) }

// address fills in the variables that say where the server is. Those in the path may
// hold a key, so they stay as names, as do those that env lacks.
func address(url string, env map[string]string) string {
	expand := func(text string, env map[string]string, useDefault bool) string {
		return reference.ReplaceAllStringFunc(text, func(written string) string {
			parts := reference.FindStringSubmatch(written)
			name := parts[1] + parts[3]
			if !useDefault {
				parts[2] = ""
			}
			return cmp.Or(env[name], parts[2], "${"+name+"}")
		})
	}
	url = strings.TrimSpace(url)
	unknown := secret.Redacted
	if at := reference.FindStringIndex(url); at != nil && at[0] == 0 {
		unknown = maskName(expand(url[:at[1]], nil, false))
		url = expand(url[:at[1]], env, true) + url[at[1]:]
	}
	parts := urlParts.FindStringSubmatch(url)
	if parts == nil {
		return unknown
	}
	scheme, host := strings.ToLower(parts[1])+"://", expand(parts[2][strings.LastIndex(parts[2], "@")+1:], env, true)
	if !hostAndPort.MatchString(host) { // such as the start of a password that has a slash
		return scheme + secret.Redacted
	}
	steps := strings.Split(expand(parts[3], nil, false), "/")
	for i, step := range steps {
		if looks.Unguessable(step) && !reference.MatchString(step) || strings.ContainsAny(step, "=:") {
			steps[i] = secret.Redacted
		}
	}
	return scheme + maskPath(host) + maskName(strings.Join(steps, "/"))
}
