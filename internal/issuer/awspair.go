package issuer

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/keysweep/keysweep/internal/secret"
)

// Pair returns the key id and session token that belong to an AWS secret, given
// the text of a place that holds it: a config file, a script, the console's CSV
// download or a NUL-separated environment. In any doubt it returns nothing,
// since AWS answers for a wrong id as it does for a dead key.
func Pair(text []byte, secretKey secret.Value) (id, session secret.Value) {
	wanted := secretKey.Reveal()
	if !awsSecret().MatchString(wanted) {
		return id, session
	}
	var ids, sessions []string
	for _, g := range groupsOf(settingsIn(text, wanted)) {
		if !slices.Contains(g.secrets, wanted) || len(g.ids) == 0 {
			continue
		}
		if _, alone := only(g.secrets); !alone {
			return id, session
		}
		ids, sessions = append(ids, g.ids...), append(sessions, g.sessions...)
	}
	found, ok := only(append(ids, idsBefore(text, wanted)...))
	if !ok || !awsID().MatchString(found) {
		return id, session
	}
	if token, ok := only(sessions); ok && isTemporary(found) {
		session = secret.New(token)
	}
	return secret.New(found), session
}

// only returns the one value that a list holds, however often.
func only(values []string) (string, bool) {
	if len(slices.Compact(slices.Clone(values))) != 1 {
		return "", false
	}
	return values[0], true
}

// A group is the settings of one section or object whose names differ only in
// the part of a key that they hold, as PROD_ACCESS_KEY_ID and PROD_SECRET_ACCESS_KEY do.
type group struct{ ids, secrets, sessions []string }

var (
	secretName  = regexp.MustCompile(`secret(?:access)?(?:key)?|accesskeysecret`)
	sessionName = regexp.MustCompile(`(?:session|security)token|token$`)
	idName      = regexp.MustCompile(`accesskey(?:id)?|keyid|key$`)
	anyID       = regexp.MustCompile(`A[KS]IA[A-Z0-9]{16}`)
)

func groupsOf(settings []setting) map[[2]string]*group {
	groups := map[[2]string]*group{}
	for _, s := range settings {
		name, value := folded(s.name), s.value
		of := func(part *regexp.Regexp) *group {
			key := [2]string{s.section, part.ReplaceAllString(name, "")}
			if groups[key] == nil {
				groups[key] = new(group)
			}
			return groups[key]
		}
		switch {
		case value == "":
		case secretName.MatchString(name):
			g := of(secretName)
			g.secrets = append(g.secrets, value)
		case sessionName.MatchString(name):
			g := of(sessionName)
			g.sessions = append(g.sessions, value)
		case idName.MatchString(name):
			g := of(idName)
			g.ids = append(g.ids, value)
		}
	}
	return groups
}

// idsBefore finds "ID,SECRET" and "ID:SECRET" on lines that hold no other id.
func idsBefore(text []byte, wanted string) (ids []string) {
	for line := range bytes.Lines(text) {
		if !bytes.Contains(line, []byte(wanted)) {
			continue
		}
		found := anyID.FindAllString(string(line), 2)
		for _, between := range []string{",", `","`, ":"} {
			if len(found) == 1 && bytes.Contains(line, []byte(found[0]+between+wanted)) {
				ids = append(ids, found[0])
			}
		}
	}
	return ids
}
