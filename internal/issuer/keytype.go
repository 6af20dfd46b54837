package issuer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer/vendors"
	"github.com/keysweep/keysweep/internal/secret"
)

// A KeyType is all that TermsOf needs to know of a key. It is stored, and has only what a vendor puts before every such key.
type KeyType struct {
	Kind   string `json:"kind"`
	Issuer string `json:"issuer,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// IDPrefix is that of an AWS key's id.
	IDPrefix string `json:"id_prefix,omitempty"`
}

var vendorPrefix = regexp.MustCompile(`^(?:gh[pousr]_|github_pat_|(?:xoxe\.)?xox[a-z]-|xapp-|hv[a-z]\.|b\.|dp\.(?:scim|audit)\.)`)

const idPrefixSize, idSize = 4, 20

// TypeOf returns the KeyType of a key.
func TypeOf(key Credential) KeyType {
	keyType := KeyType{Kind: key.Kind, Issuer: Of(key)}
	if id := key.ID.Reveal(); keyType.Issuer == aws.name && awsID().MatchString(id) {
		keyType.IDPrefix = id[:idPrefixSize]
	} else if serviceOf(key) != nil {
		keyType.Prefix = vendorPrefix.FindString(key.Value.Reveal())
	}
	return keyType
}

// TermsOf makes no request, and does not need the key's value.
func (c Client) TermsOf(keyType KeyType) Terms {
	likeness := Credential{Kind: keyType.Kind, Value: secret.New(keyType.Prefix), ID: secret.New(keyType.IDPrefix + strings.Repeat("A", idSize-idPrefixSize))}
	if i := slices.Index(Names(), keyType.Issuer); i >= 0 {
		return c.termsAt(services[i], likeness)
	}
	return Terms{ByHand: vendors.HowToRevoke(keyType.Kind, keyType.Issuer)}
}
