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
	digits := Fingerprinter(key)([]byte(value.Reveal()))
	return string(digits[:])
}

// Digits are a fingerprint that takes no allocation.
type Digits [16]byte

// Fingerprinter returns Fingerprint for many texts in a row, on one goroutine.
func Fingerprinter(key []byte) func(text []byte) Digits {
	mac, sum := hmac.New(sha256.New, key), make([]byte, 0, sha256.Size)
	return func(text []byte) (digits Digits) {
		mac.Reset()
		mac.Write(text)
		hex.Encode(digits[:], mac.Sum(sum)[:len(digits)/2])
		return digits
	}
}

var fingerprintForm = regexp.MustCompile(`^[0-9a-f]{16}$`)

// IsFingerprint reports whether text has the form that Fingerprint returns.
func IsFingerprint(text string) bool { return fingerprintForm.MatchString(text) }

// KeyID tells fingerprint keys apart without revealing them.
func KeyID(key []byte) string { return Fingerprint(key, New("keysweep key id")) }
