package approval

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/keysweep/keysweep/internal/declared"
)

// A Listing is one key of one person's.
type Listing struct {
	declared.Person
	key ssh.PublicKey
}

// A Roster has the keys of the people whom an inventory lists.
type Roster []*Listing

// ReadRoster refuses a key that is listed twice, as that would let one person be two.
func ReadRoster(policy declared.Approval) (roster Roster, err error) {
	for _, person := range policy.People {
		for _, written := range person.Keys {
			key, _, options, rest, err := ssh.ParseAuthorizedKey([]byte(written))
			if err != nil || len(options) > 0 || len(strings.TrimSpace(string(rest))) > 0 {
				err = errors.New(`is not a single SSH public key; paste the line from its ".pub" file`)
			} else if other := roster.Find(ssh.FingerprintSHA256(key)); other != nil {
				err = fmt.Errorf("is also listed for %s; list it once", other.Name)
			} else {
				err = checkStrength(key)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: the key of %s %w", person.At, person.Name, err)
			}
			roster = append(roster, &Listing{person, key})
		}
	}
	return roster, nil
}

// checkStrength completes "the key ...". Nothing here would check a certificate's dates or authority.
func checkStrength(key ssh.PublicKey) error {
	const leastRSABits = 2048
	if _, isCertificate := key.(*ssh.Certificate); isCertificate || key.Type() == "ssh-dss" {
		return errors.New("is a certificate or a DSA key; use a plain Ed25519, ECDSA or RSA key")
	}
	if plain, ok := key.(ssh.CryptoPublicKey); ok {
		if public, ok := plain.CryptoPublicKey().(*rsa.PublicKey); ok && public.N.BitLen() < leastRSABits {
			return fmt.Errorf("has fewer than %d bits", leastRSABits)
		}
	}
	return nil
}

// Find returns the listing of the key with this fingerprint, or nil.
func (r Roster) Find(fingerprint string) *Listing {
	if i := slices.IndexFunc(r, func(l *Listing) bool { return ssh.FingerprintSHA256(l.key) == fingerprint }); i >= 0 {
		return r[i]
	}
	return nil
}

func (l *Listing) is(other *Listing) bool { return strings.EqualFold(l.Name, other.Name) }

// covers leaves the host's own keys and files to people with no limit.
func (l *Listing) covers(agent string) bool {
	return l.Agents == nil || agent != "" && slices.Contains(l.Agents, agent)
}
