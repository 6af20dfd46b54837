package classify

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/text/lazy"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// MaxLogins bounds the work, as each search may read to the text's end. The last login is taken to reach that far.
const MaxLogins = 16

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

// Logins returns the span of each "user:password" that stands before a host in text, whatever
// it looks like. They are in no order and may overlap. With no "//" before it, a login needs its colon
// and has no slash, so that node_modules/@scope and user@1000.service are none.
func Logins(text string) (spans []origin.Span) {
	if !strings.ContainsAny(text, "@%") && !strings.HasPrefix(text, "//") {
		return nil
	}
	for _, login := range []*regexp.Regexp{loginInURL(), loginInEscapedURL(), loginCutShort()} {
		for i, at := range login.FindAllStringSubmatchIndex(text, MaxLogins) {
			if i == MaxLogins-1 {
				at[3] = len(text)
			}
			spans = append(spans, origin.Span{Start: at[2], End: at[3]})
		}
	}
	for _, at := range loginAlone().FindAllStringSubmatchIndex(text, -1) {
		if !notAHost().MatchString(text[at[1]:]) {
			spans = append(spans, origin.Span{Start: at[2], End: at[3]})
		}
	}
	return spans
}

// IsNoPassword reports whether password only fills its place, in a login whose user is the secret.
func IsNoPassword(password string) bool {
	return len(password) <= 1 || password == "x-oauth-basic" || password == "api_token"
}

// HasDriverHost reports whether text has a host as Go's MySQL driver writes one after a login.
func HasDriverHost(text string) bool {
	return strings.Contains(text, "@tcp(") || strings.Contains(text, "@unix(")
}
