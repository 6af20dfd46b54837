package cli

import (
	"crypto/ed25519"
	"encoding/pem"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestALockedSSHKeyOpensOnlyWithItsPassphrase(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("open"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, typed string
		want        int
	}{
		{"the right passphrase", "open", 1},
		{"another passphrase", "shut", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := parseIdentities(pem.EncodeToMemory(locked), func() ([]byte, error) { return []byte(c.typed), nil })
			if len(got) != c.want || (err == nil) != (c.want > 0) {
				t.Errorf("typing %q gives %d identities and the error %v, want %d", c.typed, len(got), err, c.want)
			}
		})
	}
}
