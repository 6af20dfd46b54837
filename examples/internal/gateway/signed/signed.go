// Package signed turns a value into a line of text that only the holder of a
// private key can make, and that expires.
package signed

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// The ways in which Open fails.
var (
	errForged  = errors.New("has no valid signature")
	errExpired = errors.New("has expired")
)

var encoding = base64.RawURLEncoding

type envelope[T any] struct {
	Value   T         `json:"value"`
	Expires time.Time `json:"expires"`
}

// Seal signs value.
func Seal[T any](key ed25519.PrivateKey, value T, expires time.Time) (string, error) {
	payload, err := json.Marshal(envelope[T]{value, expires.UTC()})
	return encoding.EncodeToString(payload) + "." + encoding.EncodeToString(ed25519.Sign(key, payload)), err
}

// Open returns the value, if key's owner sealed it and it is still good.
func Open[T any](key ed25519.PublicKey, text string, now time.Time) (value T, err error) {
	var opened envelope[T]
	payload, signature := split(text)
	if !ed25519.Verify(key, payload, signature) || json.Unmarshal(payload, &opened) != nil {
		return value, errForged
	}
	if !now.Before(opened.Expires) {
		return value, errExpired
	}
	return opened.Value, nil
}

// Peek returns the value and checks nothing, as a broken gateway does.
func Peek[T any](text string) (T, error) {
	var opened envelope[T]
	payload, _ := split(text)
	err := json.Unmarshal(payload, &opened)
	return opened.Value, err
}

// split ignores errors: text that does not decode has no valid signature either.
func split(text string) (payload, signature []byte) {
	first, second, _ := strings.Cut(text, ".")
	payload, _ = encoding.DecodeString(first)
	signature, _ = encoding.DecodeString(second)
	return payload, signature
}
