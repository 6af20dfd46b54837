package issuer

import (
	"cmp"
	"fmt"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const (
	maxPairedPlaces = 20
	maxPairedSize   = 1 << 20
)

// CredentialOf returns a row's key. An AWS secret gets the id that stands beside it in
// its places and in the further texts, unless those disagree. sweep is what made the row.
func CredentialOf(row inventory.Row, value secret.Value, sweep scan.Options, texts ...[]byte) Credential {
	key := Credential{Kind: row.Kind, Value: value}
	const awsSecretSize = 40
	if len(value.Reveal()) != awsSecretSize {
		return key
	}
	for _, s := range row.Sightings[:min(len(row.Sightings), maxPairedPlaces)] {
		texts = append(texts, textAt(s.Sighting, sweep))
	}
	for _, text := range texts {
		switch id, session := Pair(text, value); {
		case id.Reveal() == "":
		case key.ID.Reveal() != "" && key.ID.Reveal() != id.Reveal():
			return Credential{Kind: row.Kind, Value: value}
		default:
			key.ID, key.Session = id, secret.New(cmp.Or(key.Session.Reveal(), session.Reveal()))
		}
	}
	return key
}

// textAt returns nothing for a place that cannot be read again, which leaves the key's state unknown.
func textAt(s scan.Sighting, sweep scan.Options) []byte {
	root, name := sweep.Root, s.Path
	switch {
	case s.Source == scan.SourceEnv:
		if name = fmt.Sprintf("/proc/%d/environ", s.PID); sweep.ProcessTree != 0 {
			root = ""
		}
	case s.PID != 0:
		return nil
	}
	fs, err := hostfs.New(cmp.Or(root, "/"))
	if err != nil {
		return nil
	}
	defer fs.Close() //nolint:errcheck // it is only read
	text, _ := fs.ReadFile(name, maxPairedSize)
	return text
}
