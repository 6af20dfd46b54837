// Package expiry tells when a key expires, where the key or its file says so.
// Nothing is verified, so the answer is for a reviewer and must decide nothing.
package expiry

import (
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/keypair"
	"github.com/keysweep/keysweep/internal/secret"
)

// The sources of an Expiry.
const (
	FromJWT         = "JWT"
	FromCertificate = "certificate"
	FromLoginFile   = "login file"
)

// An Expiry is how long a key lasts. The zero Expiry is unknown.
type Expiry struct {
	// Expires is in UTC, and zero if unknown or never.
	Expires time.Time
	// Never says that the key is stated to have no end, as a JWT with no exp is.
	Never  bool
	Source string
}

// MaxText is the size of the largest file that is looked into. It is parsed again for each of its keys.
const MaxText = 512 << 10

// Of returns the life of value. text, which may be nil, is the whole file of one
// sighting, with that sighting's format and field. What a key says of itself
// beats what its file says. In any doubt the life is unknown.
func Of(value secret.Value, format formats.Format, field string, text []byte) Expiry {
	if len(text) > MaxText {
		text = nil
	}
	if keypair.IsPEM(value) {
		return ofPrivateKey(value, text)
	}
	if claims, ok := claimsOf(value); ok {
		return ofClaims(claims)
	}
	return ofLogin(value, format, field, text)
}

// endless is the date that RFC 5280 gives a certificate with no end.
var endless = time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)

// ofPrivateKey goes by the certificate that lasts longest.
func ofPrivateKey(value secret.Value, text []byte) Expiry {
	key, err := keypair.Key(value)
	if err != nil {
		return Expiry{}
	}
	chains := keypair.Chains(key, text)
	if len(chains) == 0 {
		return Expiry{}
	}
	end := slices.MaxFunc(chains, func(a, b keypair.Chain) int { return a[0].NotAfter.Compare(b[0].NotAfter) })[0].NotAfter
	if end.Equal(endless) {
		return Expiry{Never: true, Source: FromCertificate}
	}
	return until(end, FromCertificate)
}
