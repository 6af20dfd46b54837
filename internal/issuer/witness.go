package issuer

import (
	"crypto/sha256"
	"fmt"
)

// Witness is equal for two answers about the key only if one host gave both, for one key id.
// The id counts since the agent chooses which stands beside a secret, and AWS refuses a wrong one.
func (k Key) Witness(from string) string {
	if k.ID.Reveal() == "" || from == "" || k.Entry.CheckCommand.Given() {
		return from
	}
	id := sha256.Sum256([]byte(k.ID.Reveal()))
	return fmt.Sprintf("%s for id %x", from, id[:8])
}
