package expiry

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
)

// jwtShape allows a vendor's prefix, such as "ghs_1234_".
var jwtShape = regexp.MustCompile(`^(?:[\w.-]{0,30}?[_.-])??(e[wy][\w-]+=*)\.([\w-]+=*)\.[\w-]*=*$`)

// An object is a map, since a struct would take "EXP" for "exp".
type object map[string]json.RawMessage

func claimsOf(value secret.Value) (claims object, ok bool) {
	parts := jwtShape.FindStringSubmatch(value.Reveal())
	if parts == nil || decodeObject(parts[1])["alg"] == nil {
		return nil, false
	}
	claims = decodeObject(parts[2])
	return claims, claims != nil
}

func decodeObject(part string) (decoded object) {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(part, "="))
	if err != nil || json.Unmarshal(data, &decoded) != nil {
		return nil
	}
	return decoded
}

func ofClaims(claims object) Expiry {
	if claims["exp"] == nil {
		return Expiry{Never: true, Source: FromJWT}
	}
	var seconds float64
	if json.Unmarshal(claims["exp"], &seconds) != nil {
		return Expiry{}
	}
	return until(fromSeconds(seconds), FromJWT)
}
