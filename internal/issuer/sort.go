package issuer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
)

// A Sort is all that TermsOf needs to know of a key. It is stored, and has only what a vendor puts before every such key.
type Sort struct {
	Kind   string `json:"kind"`
	Issuer string `json:"issuer,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// IDPrefix is that of an AWS key's id.
	IDPrefix string `json:"id_prefix,omitempty"`
}

var vendorPrefix = regexp.MustCompile(`^(?:gh[pousr]_|github_pat_|(?:xoxe\.)?xox[a-z]-|xapp-|hv[a-z]\.|b\.|dp\.(?:scim|audit)\.)`)

const idPrefixSize, idSize = 4, 20

// SortOf returns the Sort of a key.
func SortOf(key Credential) Sort {
	sort := Sort{Kind: key.Kind, Issuer: Of(key)}
	if id := key.ID.Reveal(); sort.Issuer == aws.name && awsID().MatchString(id) {
		sort.IDPrefix = id[:idPrefixSize]
	} else if sort.Issuer != "" {
		sort.Prefix = vendorPrefix.FindString(key.Value.Reveal())
	}
	return sort
}

// TermsOf makes no request, and does not need the key's value.
func (c Client) TermsOf(sort Sort) Terms {
	likeness := Credential{Kind: sort.Kind, Value: secret.New(sort.Prefix), ID: secret.New(sort.IDPrefix + strings.Repeat("A", idSize-idPrefixSize))}
	if i := slices.Index(Names(), sort.Issuer); i >= 0 {
		return c.termsAt(services[i], likeness)
	}
	return c.termsAt(nil, likeness)
}
