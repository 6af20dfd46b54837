package looks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/lazy"
	"github.com/keysweep/keysweep/internal/secret"
)

// maxLogins bounds the work, as each search may read to the text's end. The last login is taken to reach that far.
const maxLogins = 16

// userAndColon takes the password's first characters too, to tell it from a port.
const userAndColon = `[^/\s:@\[]*:(?:\d+[^\d/@\s]|[^\d@\s])`

var (
	// After the slashes a lone user is a login too, as it can be a token. People leave "@", "/" and
	// spaces in a password unescaped. A file's path has one slash where the URL had two.
	loginInURL = lazy.Regexp(`(?:(?:^|[^/])//|\bhttps?:/)(` +
		userAndColon + `[^/\n]*(?:/\S*[^/\s])?|` + userAndColon + `[^@\s]*|[^/\s]+)@`)
	loginInEscapedURL = lazy.Regexp(`(?i)%2F%2F((?:[^%/\s]|%[^2]|%2[^F])+)%40`)
	// A setting's name ends at the first "=", which can be in the password.
	loginCutShort = lazy.Regexp(`^//(` + userAndColon + `[^@]*)$`)
	loginAlone    = lazy.Regexp(`([^\s/:@."'=,(\[]*:[^\s/]+)@`)
	// notAHost is what follows the "@" in a package's, an image's or a systemd unit's name.
	notAHost = lazy.Regexp(`^(?:$|[\s/]|v?\d+\.\d+\.\d+(?:$|[^\d.])|sha\d+:|[^\s/]*\.(?:service|socket|timer)(?:\.d)?(?:$|[^\w.-]))`)
)

// Logins returns the start and end of each "user:password" that stands before a host in text, whatever
// it looks like. They are in no order and may overlap. With no "//" before it, a login needs its colon
// and has no slash, so that node_modules/@scope and user@1000.service are none.
func Logins(text string) (spans [][2]int) {
	if !strings.ContainsAny(text, "@%") && !strings.HasPrefix(text, "//") {
		return nil
	}
	for _, login := range []*regexp.Regexp{loginInURL(), loginInEscapedURL(), loginCutShort()} {
		for i, at := range login.FindAllStringSubmatchIndex(text, maxLogins) {
			if i == maxLogins-1 {
				at[3] = len(text)
			}
			spans = append(spans, [2]int{at[2], at[3]})
		}
	}
	for _, at := range loginAlone().FindAllStringSubmatchIndex(text, -1) {
		if !notAHost().MatchString(text[at[1]:]) {
			spans = append(spans, [2]int{at[2], at[3]})
		}
	}
	return spans
}

// WithoutLogins returns text with its Logins left out.
func WithoutLogins(text string) string { return Without(text, Logins(text)) }

// Without puts one marker in place of each stretch of text that spans cover.
func Without(text string, spans [][2]int) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	hiddenTo := -1
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b [2]int) int { return a[0] - b[0] }) {
		if span[0] > hiddenTo {
			out.WriteString(text[max(hiddenTo, 0):span[0]] + secret.Redacted)
		}
		hiddenTo = max(hiddenTo, min(span[1], len(text)))
	}
	return out.String() + text[hiddenTo:]
}
