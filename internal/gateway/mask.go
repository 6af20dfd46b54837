package gateway

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A mask makes the few texts of a server's that are shown, such as names, fit to show.
type mask struct {
	// sent has the secrets that the server was given. A nil mask has none.
	sent []*regexp.Regexp
}

// Format keeps values out of anything printed.
func (*mask) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "a mask") }

func (m *mask) note(value string) {
	const shortest = 6 // so that "Basic" or "1" hides no word
	for word := range strings.FieldsSeq(value) {
		if len(word) >= shortest && !strings.EqualFold(word, "Bearer") {
			// A header's name comes back in other letter case.
			m.sent = append(m.sent, regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(word, ""))))
		}
	}
}

// noting returns a Lookup that notes what it gives.
func (m *mask) noting(lookup func(agent, name string) (secret.Value, error)) func(agent, name string) (secret.Value, error) {
	return func(agent, name string) (secret.Value, error) {
		value, err := lookup(agent, name)
		m.note(value.Reveal())
		return value, err
	}
}

// text leaves out what was sent, and whatever else could be a key.
func (m *mask) text(text string) string {
	for i := 0; m != nil && i < len(m.sent); i++ {
		text = m.sent[i].ReplaceAllLiteralString(text, secret.Redacted)
	}
	return display.MaskPath(text)
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w/-]{0,47}$`)

// anyName stands for a name that may be data, as the keys of a map are.
const anyName = "*"

func (m *mask) name(name string) string {
	if !plainName.MatchString(name) || classify.IsUnguessable(name) || m.text(name) != name {
		return anyName
	}
	return name
}
