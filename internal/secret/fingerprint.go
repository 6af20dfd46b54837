package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
)

// KeySize is the length of a fingerprint key in bytes.
const KeySize = 32

// Fingerprint returns the first 16 hex digits of HMAC-SHA256(key, value).
func Fingerprint(key []byte, value Value) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(value.Reveal()))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

var fingerprintForm = regexp.MustCompile(`^[0-9a-f]{16}$`)

// IsFingerprint reports whether text has the form that Fingerprint returns.
func IsFingerprint(text string) bool { return fingerprintForm.MatchString(text) }

// KeyID tells fingerprint keys apart without revealing them.
func KeyID(key []byte) string { return Fingerprint(key, New("keysweep key id")) }
