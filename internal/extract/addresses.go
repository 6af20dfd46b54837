package extract

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/lazy"
	"github.com/keysweep/keysweep/internal/looks"
)

// This file knows what goes with a secret that is a part of a URL or a connection string.

var (
	// In each, the first group is what goes with the secret.
	beforePassword = lazy.Regexp(`\w://[^\s/"']+(:)$`)
	beforeLogin    = lazy.Regexp(`\w://(:?)$`)
	afterLogin     = lazy.Regexp(`^((?::(?:[^\s@]?|x-oauth-basic|api_token))?@)[\w$\[{%]`)
	afterDSNLogin  = lazy.Regexp(`^@(?:tcp|unix)\(`)
	beforeQuery    = lazy.Regexp(`\w://[^\s"']*([?&][\w.-]+=)$`)
	afterQuery     = lazy.Regexp(`^(?:(&)[\w.%\[\]-]+=|[#\s"']|$)`)
	beforeSetting  = lazy.Regexp(`(?i)(?:^|["']|([; ]+))((?:password|pwd|accountkey|sharedaccesskey|secret|token) *= *)$`)
	afterSetting   = lazy.Regexp(`^(?:([; ]+)[A-Za-z][\w ]*=|;? *(?:["']|$))`)
	addressSetting = lazy.Regexp(`(?i)(?:^|[;"' ])(?:server|host|hostaddr|data source|endpoint|accountname|dsn|driver) *=|\bjdbc:|\w://[^\s;]*;`)

	// A server listens there, and would let anyone in once its login had gone.
	everyAddress = lazy.Regexp(`^[^@]*@(?:0\.0\.0\.0|\[::\])`)
	// Nothing tells "db:5432,app:password" from a user "db" with a longer password.
	portAndLogin = lazy.Regexp(`^\d{2,5},.*:`)
)

// addressCut returns what to delete from text so that the secret at a span goes and its address stays. name is what text is called.
func addressCut(name, text string, secret formats.Span) (cut formats.Span, ok bool) {
	const reach = 1024
	before, after := text[max(secret.Start-reach, 0):secret.Start], text[secret.End:min(secret.End+reach, len(text))]
	if !strings.HasSuffix(before, " ") && strings.LastIndexAny(before, ":/=") != len(before)-1 {
		return cut, false
	}
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	with := func(lead, tail string) (formats.Span, bool) {
		return formats.Span{Start: secret.Start - len(lead), End: secret.End + len(tail)}, true
	}
	if strings.HasSuffix(before, ":") && afterDSNLogin().MatchString(after) {
		return with(":", "")
	}
	if tail := afterLogin().FindStringSubmatch(after); tail != nil && !everyAddress().MatchString(after) && !portAndLogin().MatchString(text[secret.Start:secret.End]) {
		if lead := beforeLogin().FindStringSubmatch(before); lead != nil {
			return with(lead[1], tail[1])
		}
		if tail[1] == "@" && beforePassword().MatchString(before) {
			return with(":", "")
		}
	}
	if !strings.HasSuffix(strings.TrimRight(before, " "), "=") {
		return cut, false
	}
	if lead, tail := beforeQuery().FindStringSubmatch(before), afterQuery().FindStringSubmatch(after); lead != nil && tail != nil {
		if lead[1][0] == '?' && tail[1] != "" {
			return with(lead[1][1:], tail[1])
		}
		return with(lead[1], "")
	}
	lead, tail := beforeSetting().FindStringSubmatch(before), afterSetting().FindStringSubmatch(after)
	switch {
	case lead == nil || tail == nil || !addressSetting().MatchString(name+"="+before+after) && !addressSetting().MatchString(before+after):
		return cut, false
	case lead[1] == "":
		return with(lead[2], tail[1])
	}
	return with(lead[1]+lead[2], "")
}

var (
	urlParts     = lazy.Regexp(`^[\w+.:-]+://([^\s/@:]+@)?[^\s/?;@]*([/?;][^\s@]*)?$`)
	dsnWithUser  = lazy.Regexp(`^[\w.-]+@(?:tcp|unix)\(`)
	secretInList = lazy.Regexp(`(?i)(?:pass|pwd|key|secret|token|sig)\w* *=`)
)

// isOnlyAnAddress reports whether a value is a URL or a connection string in which nothing could be a secret.
func isOnlyAnAddress(value string) bool {
	if secretInList().MatchString(value) {
		return false
	}
	url := urlParts().FindStringSubmatch(value)
	if url == nil {
		return dsnWithUser().MatchString(value) || addressSetting().MatchString(value) && !strings.Contains(value, "@")
	}
	// Without a user, the path may be what lets one in, as a webhook's does.
	return url[1] != "" || !slices.ContainsFunc(strings.Split(url[2], "/"), looks.Unguessable)
}
