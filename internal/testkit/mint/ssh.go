package mint

import (
	"crypto/ed25519"
	"encoding/pem"
	"strings"

	"golang.org/x/crypto/ssh"
)

// A KeyPair has the texts of an SSH key's two files.
type KeyPair struct{ Private, Public string }

// SSHKey makes an Ed25519 pair.
func SSHKey() KeyPair {
	key := ed25519.NewKeyFromSeed(Bytes(ed25519.SeedSize))
	block, _ := ssh.MarshalPrivateKey(key, "") // neither call fails for this type
	public, _ := ssh.NewPublicKey(key.Public())
	return KeyPair{string(pem.EncodeToMemory(block)), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))}
}
