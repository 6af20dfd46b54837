package scrub

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/naming"
)

// This file tells what is nothing but a credential from what only has one in it.

var (
	authScheme      = regexp.MustCompile(`(?i)^(?:bearer|basic|token|bot|api-?key|key|oauth) +`)
	urlLogin        = regexp.MustCompile(`^[A-Za-z][\w+.:-]*://([^\s]+)@([^\s@]*)$`)
	assignment      = regexp.MustCompile(`^([A-Za-z_][\w.-]*)=`)
	listOfVariables = regexp.MustCompile(`(?i)(?:env|envs|environment|vars|variables)$`)
	listOfKeys      = regexp.MustCompile(`(?i)(?:key|token|secret|password)s$`)
	toStandard      = strings.NewReplacer("-", "+", "_", "/", "=", "")
	withoutSpace    = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", `\r`, "", `\n`, "").Replace
)

// isWhole reports whether text is one of the values, alone or as a header, a URL or base64 carries it.
func (s *Scrubber) isWhole(text string) bool {
	if s.isValue(text) {
		return true
	}
	text = authScheme.ReplaceAllString(strings.TrimSpace(text), "")
	if login := urlLogin.FindStringSubmatch(text); login != nil && strings.Count(text, "://") == 1 {
		written := looks.WithoutHosts(login[1], login[2])
		unescaped, _ := url.PathUnescape(written)
		return s.isLogin(written) || s.isLogin(unescaped)
	}
	decoded, err := base64.RawStdEncoding.DecodeString(toStandard.Replace(withoutSpace(text)))
	return s.isValue(text) || err == nil && (s.isValue(string(decoded)) || s.isLogin(string(decoded)))
}

func (s *Scrubber) isValue(text string) bool {
	return s.values[text] != nil || s.values[strings.TrimSpace(text)] != nil || len(s.unspaced) > 0 && s.unspaced[withoutSpace(text)]
}

// isLogin reads "user:password". Some services take the token as the user.
func (s *Scrubber) isLogin(login string) bool {
	user, password, _ := strings.Cut(login, ":")
	return s.isValue(user) || s.isValue(password)
}

// goes reports whether an atom is of no use without a value that it has.
func (d *document) goes(a atom) bool {
	whole := d.isWhole(a.value)
	if !a.listed() {
		return whole
	}
	name := assignment.FindString(a.value)
	assigned := name != "" && d.isWhole(a.value[len(name):])
	if d.format == formats.Shell || d.format == formats.Dotenv || d.format == formats.Fish {
		return whole || assigned // formats lets a command's word go only if the command sets a variable
	}
	// In other lists the positions count, as in "args: [-e, A=b]" and "auth: [user, password]".
	ofSecrets := naming.Classify(a.entry.Name) != naming.None
	return assigned && (ofSecrets || listOfVariables.MatchString(a.entry.Name)) || whole && ofSecrets && listOfKeys.MatchString(a.entry.Name)
}

// isBare reports whether text has nothing but the values that were found in it.
func (s *Scrubber) isBare(text []byte, found findings) bool {
	if len(found.others) > 0 {
		return false
	}
	if s.isWhole(string(text)) {
		return true
	}
	rest := bytes.Clone(text)
	for _, sighting := range found.targets {
		if !sighting.Parsed && !sighting.Base64 {
			clear(rest[sighting.At.Start:sighting.At.End])
		}
	}
	sighted, at := coverOf(found.targets), 0
	for line := range bytes.Lines(text) {
		span := spanOf(at, at+len(line))
		if at = span.End; len(bytes.Trim(rest[span.Start:span.End], "\x00 \t\r\n")) > 0 && (!sighted.overlaps(span) || !s.isWhole(string(line))) {
			return false
		}
	}
	return true
}
