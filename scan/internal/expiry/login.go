package expiry

import (
	"bytes"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// ofLogin looks beside the key for a date that is plainly its own.
func ofLogin(value secret.Value, format formats.Format, field string, text []byte) Expiry {
	if field == "" || !bytes.Contains(bytes.ToLower(text), []byte("expir")) {
		return Expiry{}
	}
	name, beside := siblings(value, format, field, text)
	for i := range beside {
		beside[i].name = spaced(beside[i].name)
	}
	name = spaced(name)
	// Some tools store one lasting token as both, with the date of their next refresh.
	if !isRefresh(name) && slices.ContainsFunc(beside, func(s setting) bool { return isRefresh(s.name) && s.value == value.Reveal() }) {
		return Expiry{}
	}
	subjects := subjectsFor(name, beside)
	var lives []Expiry
	for _, s := range beside {
		switch subject, ok := subjectOf(s.name); {
		case !ok || !slices.Contains(subjects, subject):
		case s.name == "client secret expires at" && s.value == "0": // RFC 7591
			lives = append(lives, Expiry{Never: true, Source: FromLoginFile})
		default:
			lives = append(lives, until(parseDate(s.value), FromLoginFile))
		}
	}
	if lives = slices.Compact(lives); len(lives) != 1 {
		return Expiry{}
	}
	return lives[0]
}

// spaced writes "accessToken" and "ACCESS_TOKEN" as "access token".
func spaced(name string) string { return strings.Join(classify.Words(name), " ") }

var (
	expiryWords = []string{"expires", "expire", "expiry", "expiration"}
	dateWords   = []string{"at", "on", "date", "time", "timestamp", "ms", "utc", "unix", "epoch"}
)

// subjectOf returns what a date is the expiry of: "refresh token" for
// "refresh token expires at", "" for "expiry date". "expires in" is no date.
func subjectOf(name string) (subject string, ok bool) {
	words := strings.Fields(name)
	for len(words) > 0 && slices.Contains(dateWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || !slices.Contains(expiryWords, words[len(words)-1]) {
		return "", false
	}
	return strings.Join(words[:len(words)-1], " "), true
}

// subjectsFor returns the subjects under which the expiry of the key called name may stand.
func subjectsFor(name string, beside []setting) []string {
	switch {
	case isTemporaryAWS(name, beside):
		return []string{name, "", "aws", "aws credential", "aws session", "session token", "x security token"}
	case isAccessToken(name, beside):
		return []string{name, "", "token", "access"}
	case name == "client secret":
		return []string{name, "registration"} // AWS SSO
	case name == "refresh token":
		return []string{name, "refresh"}
	case name == "token", name == "":
		return nil // "token expiry" may be that of the other token beside it
	}
	return []string{name}
}

// isTemporaryAWS needs the session token, since a secret key without one lasts.
func isTemporaryAWS(name string, beside []setting) bool {
	name = strings.TrimPrefix(name, "aws ")
	has := func(wanted string) bool {
		return slices.ContainsFunc(beside, func(s setting) bool { return strings.TrimPrefix(s.name, "aws ") == wanted })
	}
	return (name == "secret access key" || name == "session token") && has("secret access key") && has("session token")
}

// isAccessToken reports whether a date that names no subject is about this key.
func isAccessToken(name string, beside []setting) bool {
	switch name {
	case "access token", "access":
		return true
	case "secret": // Azure's cache calls every token that
		return slices.Contains(beside, setting{"credential type", "AccessToken"})
	}
	if !strings.HasSuffix(name, "token") || isRefresh(name) {
		return false
	}
	var refreshable bool
	for _, s := range beside {
		switch {
		case s.name == name, s.name == "id token":
		case isRefresh(s.name):
			refreshable = refreshable || strings.HasSuffix(s.name, "token")
		case strings.HasSuffix(s.name, "token"), s.name == "access":
			return false
		}
	}
	// Without a refresh token, "GITHUB_TOKEN" and "EXPIRES" may be strangers in one file.
	return name == "token" || refreshable && name != "id token"
}

func isRefresh(name string) bool { return strings.Contains(name, "refresh") }
