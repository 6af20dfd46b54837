package rules

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

var endsAuthority = byteSet(" \t\r\n\x00\"'`<>/\\")

// hostWithSettings starts an address with no login, whose "@" is in a setting, as in "db:1433;user=app@db;password=…".
var hostWithSettings = lazy.Regexp(`^[\w.-]*(?::\d{2,5})?[;?](?i:[a-z]{3}[a-z ]*)=`)

// urlLogin reads the "user:password@" after the "://" at offset at.
func (r *textReader) urlLogin(at int) {
	start := at + len(cueURL)
	end, last := start, -1
	for limit := min(start+limits.ValueSize, len(r.text)); end < limit && r.text[end] >= ' ' && !endsAuthority[r.text[end]]; end++ {
		if r.text[end] == '@' {
			last = end // people leave an @ in a password unescaped
		} else if last >= 0 && (r.text[end] == '?' || r.text[end] == ',') {
			break
		}
	}
	if last < 0 && end < len(r.text) && r.text[end] == '/' {
		last = slashedLogin(r.text, start, end)
		end = max(end, last+1)
	}
	if last < 0 || hostWithSettings().Match(r.text[start:last]) {
		return
	}
	login := classify.WithoutHosts(string(r.text[start:last]), string(r.text[last+1:min(last+maxName, len(r.text))]))
	start = last - len(login)
	user, password, hasPassword := strings.Cut(login, ":")
	host, _, _ := strings.Cut(string(r.text[last+1:end]), ":")
	name := nameBefore(r.text, schemeStart(r.text, at))
	// A "?" or "#" before the colon ends the host.
	if !hasPassword && userIsPublic(string(r.text[schemeStart(r.text, at):at]), name, host) || strings.ContainsAny(user, "?#") || isNoPasswordLogin(r.text[schemeStart(r.text, at):at], user) {
		return
	}
	c := secretOfLogin(cmp.Or(name, host), start, user, password)
	if decoded, err := url.PathUnescape(password); err == nil && decoded != password {
		password, c.encoding = decoded, "percent"
	}
	r.addLogin(c, user, password)
}

// secretOfLogin returns the span of the secret in a login that starts at an offset.
func secretOfLogin(name string, start int, user, password string) candidate {
	if classify.IsNoPassword(password) {
		return candidate{name: name, start: start, end: start + len(user)}
	}
	start += len(user) + len(":")
	return candidate{name: name, start: start, end: start + len(password)}
}

// isNoPasswordLogin knows the logins whose secret other rules find: Salesforce's has three parts, and in Agent Vault's a vault's name follows the token.
func isNoPasswordLogin(scheme []byte, user string) bool {
	return string(scheme) == "force" || strings.HasPrefix(user, "av_agt_") || strings.HasPrefix(user, "av_sess_")
}

// userIsPublic knows a Sentry DSN, and the schemes that put a server's public key there.
func userIsPublic(scheme, name, host string) bool {
	return strings.Contains(strings.ToLower(name+host), "sentry") || strings.HasSuffix(name, "_DSN") || slices.Contains([]string{"smp", "enode", "enrtree"}, scheme)
}

// slashedLogin returns the offset of the "@" after a base64 password whose
// slashes were left unescaped, the first at offset slash; or -1.
func slashedLogin(text []byte, start, slash int) int {
	_, first, ok := bytes.Cut(text[start:slash], []byte(":"))
	if isPort := len(first) > 0 && len(bytes.Trim(first, "0123456789")) == 0; !ok || isPort {
		return -1
	}
	near := text[slash:min(slash+maxName, len(text))]
	end := slash + len(near) - len(bytes.TrimLeft(near, base64Chars+"="))
	if end < len(text) && text[end] == '@' && classify.IsUnguessable(string(text[slash-len(first):end])) {
		return end
	}
	return -1
}

func schemeStart(text []byte, at int) int {
	for at = nameStart(text, at); at > 0 && text[at-1] == '+'; { // as in mongodb+srv
		at = nameStart(text, at-1)
	}
	return at
}

// curlLogin reads the "user:password" after curl's -u, which spans text[flag:end].
func (r *textReader) curlLogin(flag, end int) {
	if end >= len(r.text) || r.text[end] != ' ' && r.text[end] != '=' {
		return
	}
	from, to, _ := r.valueAt(end+1, &endsPassword)
	user, password, _ := strings.Cut(string(r.text[from:to]), ":")
	if bytes.Contains(r.text[max(0, flag-4*maxName):flag], []byte("curl")) {
		r.addLogin(secretOfLogin("curl --user", from, user, password), user, password)
	}
}

var mysqlCommand = regexp.MustCompile(`\b(?:mysql|mariadb)(?:dump|admin)?(?: +-[^\s|;&]*(?: [^\s|;&-][^\s|;&]*)?)*$`)

// mysqlPassword reads what is joined to the -p at text[flag:end].
func (r *textReader) mysqlPassword(flag, end int) {
	if before := r.text[max(0, flag-maxName):flag]; (bytes.Contains(before, []byte("mysql")) || bytes.Contains(before, []byte("mariadb"))) && mysqlCommand.Match(before) {
		from, to, _ := r.valueAt(end, &endsPassword)
		if c, ok := named("password", classify.Password, string(r.text[from:to]), InText); ok {
			c.start, c.end = from, to
			r.found = append(r.found, c)
		}
	}
}

func (r *textReader) addLogin(c candidate, user, password string) {
	if c, ok := loginSecret(c, user, password, r.settingOf(password)); ok {
		r.found = append(r.found, c)
	}
}
