package editor

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// This file tells what is nothing but a credential from what only has one in it.

var (
	authScheme      = regexp.MustCompile(`(?i)^(?:bearer|basic|token|bot|api-?key|key|oauth) +`)
	assignment      = regexp.MustCompile(`^([A-Za-z_][\w.-]*)=`)
	listOfVariables = regexp.MustCompile(`(?i)(?:env|envs|environment|vars|variables)$`)
	listOfKeys      = regexp.MustCompile(`(?i)(?:key|token|secret|password)s$`)
	toStandard      = strings.NewReplacer("-", "+", "_", "/", "=", "")
	withoutSpace    = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", `\r`, "", `\n`, "").Replace
)

// isWhole reports whether text is one of the values, alone or as a header or base64 carries it.
func (s *Editor) isWhole(text string) bool {
	if s.isValue(text) {
		return true
	}
	text = authScheme.ReplaceAllString(strings.TrimSpace(text), "")
	decoded, err := base64.RawStdEncoding.DecodeString(toStandard.Replace(withoutSpace(text)))
	return s.isValue(text) || err == nil && (s.isValue(string(decoded)) || s.isLogin(string(decoded)))
}

func (s *Editor) isValue(text string) bool {
	_, isKey := s.keys[text]
	_, isTrimmedKey := s.keys[strings.TrimSpace(text)]
	return isKey || isTrimmedKey || len(s.unspaced) > 0 && s.unspaced[withoutSpace(text)]
}

// isLogin reads "user:password". Some services take the token as the user.
func (s *Editor) isLogin(login string) bool {
	user, password, _ := strings.Cut(login, ":")
	return s.isValue(user) || s.isValue(password)
}

// isOnlyTheSecret reports whether an atom is of no use without a value that it has.
func (d *document) isOnlyTheSecret(a atom) bool {
	whole := d.isWhole(a.value)
	if !a.listed() {
		return whole
	}
	name := assignment.FindString(a.value)
	assigned := name != "" && d.isWhole(a.value[len(name):])
	if format := d.file.Format; format == formats.Shell || format == formats.Dotenv || format == formats.Fish {
		return whole || assigned // formats lets a command's word go only if the command sets a variable
	}
	// In other lists the positions count, as in "args: [-e, A=b]" and "auth: [user, password]".
	ofSecrets := classify.Name(a.entry.Name) != classify.None
	return assigned && (ofSecrets || listOfVariables.MatchString(a.entry.Name)) || whole && ofSecrets && listOfKeys.MatchString(a.entry.Name)
}

// isBare reports whether the text has nothing but the values that were found in it.
func (d *document) isBare() bool {
	rest := bytes.Clone(d.text)
	for _, sighting := range d.found.targets {
		for _, span := range sighting.Place.Spans {
			clear(rest[span.Start:span.End])
		}
	}
	return len(d.found.others) == 0 && (len(bytes.Trim(rest, "\x00 \t\r\n")) == 0 || d.isWhole(string(d.text)))
}
