package display

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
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

// MaskPath leaves the names that a person would give a file, so that it can still be found.
func MaskPath(name string) string {
	name = tokenRun.ReplaceAllStringFunc(name, redactIf(func(run string) bool {
		return classify.IsRandom(run) && (classify.IsMixed(run) || plainRun.MatchString(run))
	}))
	return Shorten(WithoutRandomRuns(name), maxPathWidth)
}

// MaskName is stricter than MaskPath, since a name need not be found again.
func MaskName(name string) string {
	name = tokenRun.ReplaceAllStringFunc(name, redactIf(func(run string) bool {
		return classify.IsRandom(run) || classify.HasDigit(plainRun.FindString(run))
	}))
	return Shorten(withoutLogins(name), maxNameWidth)
}

// MaskURL returns the scheme, host, port and path of a URL, with whatever could be a
// secret masked. It fills in the variables that say where the server is. Those in the path may
// hold a key, so they stay as names, as do those that env lacks.
func MaskURL(url string, env map[string]string) string {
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
		unknown = MaskName(expand(url[:at[1]], nil, false))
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
		if classify.IsUnguessable(step) && !reference.MatchString(step) || strings.ContainsAny(step, "=:") {
			steps[i] = secret.Redacted
		}
	}
	return scheme + MaskPath(host) + MaskName(strings.Join(steps, "/"))
}

// withoutLogins returns text with its Logins left out.
func withoutLogins(text string) string { return Without(text, classify.Logins(text)) }

// Without puts one marker in place of each stretch of text that spans cover.
func Without(text string, spans []origin.Span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	hiddenTo := -1
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b origin.Span) int { return a.Start - b.Start }) {
		if span.Start > hiddenTo {
			out.WriteString(text[max(hiddenTo, 0):span.Start] + secret.Redacted)
		}
		hiddenTo = max(hiddenTo, min(span.End, len(text)))
	}
	return out.String() + text[hiddenTo:]
}

var longRun = regexp.MustCompile(`[A-Za-z0-9+]{20,}`)

// WithoutRandomRuns returns text with anything that could be a secret left out: long random runs, and Logins.
func WithoutRandomRuns(text string) string {
	return longRun.ReplaceAllStringFunc(withoutLogins(text), func(run string) string {
		if classify.IsRandom(run) {
			return secret.Redacted
		}
		return run
	})
}

// NameHoldsValue reports whether what was given as a key's name seems to carry the key too.
func NameHoldsValue(name string) bool {
	return strings.Contains(name, "=") || WithoutRandomRuns(name) != name
}
