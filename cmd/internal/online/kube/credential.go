package kube

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/formats/keypair"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	maxCertificates = 4
	longestToken    = 32 << 10
)

// A Credential is a bearer token, or a client key with its certificates. It prints no value.
type Credential struct {
	value secret.Value
	// chains is empty for a token.
	chains []keypair.Chain
}

// The server would cut a token at a space, and take an empty one for none.
var tokenShape = regexp.MustCompile(`^[!-~]+$`)

// CredentialOf takes a token or a private key as a sweep found it. A key's
// certificates are looked for in texts, of which nothing else is used.
func CredentialOf(value secret.Value, texts ...[]byte) (Credential, error) {
	if !keypair.IsPEM(value) {
		if len(value.Reveal()) > longestToken || !tokenShape.MatchString(value.Reveal()) {
			return Credential{}, errors.New("it is neither a bearer token nor a private key")
		}
		return Credential{value: value}, nil
	}
	key, err := keypair.Key(value)
	if err != nil {
		return Credential{}, err
	}
	chains := keypair.Chains(key, texts...)
	// A renewal can leave the old certificate behind.
	expired := func(chain keypair.Chain) bool { return time.Now().After(chain[0].NotAfter) }
	if current := slices.DeleteFunc(slices.Clone(chains), expired); len(current) > 0 {
		chains = current
	}
	switch {
	case len(chains) == 0:
		return Credential{}, errors.New("no certificate for the private key was found")
	case len(chains) > maxCertificates:
		return Credential{}, fmt.Errorf("the private key has more than %d certificates", maxCertificates)
	}
	return Credential{value, chains}, nil
}
