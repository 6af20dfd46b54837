package ledger

import "slices"

// A Namesake is another value under the name of an entry that pins its own. It
// is remembered so that it does not count as new once that name is removed.
type Namesake struct {
	Fingerprint string `json:"fingerprint"`
	Agent       string `json:"agent,omitempty"`
	Name        string `json:"name"`
	Root        string `json:"root,omitempty"`
}

func (n Namesake) isOf(d Declaration) bool { return d.Is(Declaration{Agent: n.Agent, Name: n.Name}) }

// Spared is what a sweep saw that only resembles a key to remove.
type Spared struct {
	Namesakes []Namesake
	// UnderOtherNames has the fingerprints of the guessable values that also, or only, have a name that is not to go.
	UnderOtherNames []string
}

// maxNamesakes bounds what an agent can make the ledger hold. A later one counts as a new value.
const maxNamesakes = 2000

// noteNamesake also drops the record of a value that was to go with the entry before that had a fingerprint.
func (l *Ledger) noteNamesake(n Namesake) {
	l.Keys = slices.DeleteFunc(l.Keys, func(k *Key) bool {
		return k.Fingerprint == n.Fingerprint && k.Removed.IsZero() && n.isOf(k.Declaration)
	})
	if len(l.Namesakes) < maxNamesakes && !slices.Contains(l.Namesakes, n) {
		l.Namesakes = append(l.Namesakes, n)
	}
}
