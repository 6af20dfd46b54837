package declared

import (
	"fmt"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
)

// UndoRecipients reads the age and SSH public keys of "undo_to". No error quotes one, as it may be a private key.
func UndoRecipients(keys []string) (recipients []age.Recipient, err error) {
	for i, key := range keys {
		parsed, err := age.ParseRecipients(strings.NewReader(strings.TrimSpace(key)))
		if err != nil {
			var recipient age.Recipient
			recipient, err = agessh.ParseRecipient(key)
			parsed = []age.Recipient{recipient}
		}
		if err != nil {
			return nil, fmt.Errorf("undo recipient %d is not an age public key (age1...), nor an ssh-ed25519 or ssh-rsa one of 2048 bits or more", i+1)
		}
		recipients = append(recipients, parsed...)
	}
	return recipients, nil
}
