package extract

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file knows what goes with a secret that is a part of a URL or a connection string.

var (
	// The groups are the rest of a login, and the password in that.
	afterLogin    = lazy.Regexp(`^((?::([^\s@]*))?@)(?:[\w$\[{%])`)
	serverSetting = lazy.Regexp(`(?i)(?:^|[;"'])\s*(?:server|host|data source|endpoint|accountname|dsn|driver) *=|\bjdbc:|://[^\s;]*;`)
	// Nothing tells "db:5432,app:password" from a user "db" with a longer password.
	portAndLogin  = lazy.Regexp(`^\d{2,5},.*:`)
	secretSetting = lazy.Regexp(`(?i)(?:pass|pwd|key|secret|token|sig)\w* *= *[^\s;&#]|:[^\s/@]+@`)
)

// addressCut reports whether the secret at a span is a part of a client's address. cut, unless it is empty, is what
// to delete so that the address stays. name is what text is called.
func addressCut(name, text string, secret origin.Span) (cut origin.Span, ok bool) {
	const reach = 512
	before, after := text[max(secret.Start-reach, 0):secret.Start], text[secret.End:min(secret.End+reach, len(text))]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	// A server listens there, and would let anyone in once its secret had gone.
	if line := before + after; strings.Contains(line, "0.0.0.0") || strings.Contains(line, "[::]") {
		return cut, false
	}
	_, inURL, isURL := strings.Cut(before[strings.LastIndexAny(before, " \t\"'")+1:], "://")
	if login := afterLogin().FindStringSubmatch(after); login != nil && classify.IsNoPassword(login[2]) && !portAndLogin().MatchString(text[secret.Start:secret.End]) {
		switch {
		case isURL && (inURL == "" || inURL == ":"):
			return origin.Span{Start: secret.Start - len(inURL), End: secret.End + len(login[1])}, true
		case login[1] == "@" && strings.HasSuffix(before, ":") && (isURL && !strings.Contains(inURL, "/") || classify.HasDriverHost(after)):
			return origin.Span{Start: secret.Start - 1, End: secret.End}, true
		}
	}
	setting, assigned := strings.CutSuffix(before, "=")
	from := strings.LastIndexAny(setting, "?&;\"' ") + 1
	setting, endsAt := setting[from:], func(ends string) bool { return after == "" || strings.IndexByte(ends, after[0]) >= 0 }
	switch {
	case !assigned: // without a step of its path, a URL would be another
		return cut, isURL && strings.HasSuffix(inURL, "/")
	case isURL && strings.ContainsAny(inURL, "?&"):
		return secret, endsAt("&# \t\"'")
	case classify.IsEnvName(setting) && setting != "PWD": // a variable before a command
		return cut, false
	case setting == "password" && endsAt(" \"'") && strings.Contains(name+"="+before+after, "dbname="):
		return cut, true // PostgreSQL would take the next setting for the value of an empty one
	}
	inList := strings.HasSuffix(strings.TrimRight(before[:from], " "), ";") || strings.HasPrefix(after, ";")
	return secret, inList && endsAt(";\"'") && (serverSetting().MatchString(before+after) || serverSetting().MatchString(name+"="))
}

// isOnlyAnAddress reports whether a value is a URL or a connection string in which nothing could be a secret.
func isOnlyAnAddress(value string) bool {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(":/@?&=;,. ", r) })
	return (strings.Contains(value, "://") || classify.HasDriverHost(value) || serverSetting().MatchString(value)) &&
		!secretSetting().MatchString(value) && !slices.ContainsFunc(parts, classify.IsRandom)
}
