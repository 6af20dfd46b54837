// Package fallback opens the encrypted fallback files of Doppler's CLI, from
// which "doppler run" revives keys that were deleted in Doppler.
package fallback

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"regexp"
	"strings"

	"github.com/DopplerHQ/cli/pkg/crypto"
	"github.com/DopplerHQ/cli/pkg/models"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

var fallbackStart = regexp.MustCompile(`^(?:(?:4:)?(?:base64|hex):\d+:|(?:base64:|hex:)?(?:[\w+/]{11}=-[\w+/]{16}|[0-9a-f]{16}-[0-9a-f]{24})-[\w+/]{22})`)

// LooksLikeFallback reports whether a file starts as a fallback file does. One
// can have any name and be in any folder.
func LooksLikeFallback(head []byte) bool { return fallbackStart.Match(head[:min(len(head), 100)]) }

// A Fallback is a well-formed fallback file.
type Fallback struct {
	// Name is the file's base name, which may be a hash of its passphrase.
	Name       string
	ciphertext []byte
	rounds     int
}

var errMalformed = gapcode.Errorf(gapcode.Damaged, "malformed Doppler cache")

// ParseFallback checks what Doppler's own Decrypt does not: it panics on a
// nonce of the wrong length.
func ParseFallback(name string, data []byte) (*Fallback, error) {
	data = bytes.TrimSpace(data)
	version, err := models.FileVersion(string(data))
	if err != nil {
		return nil, errMalformed
	}
	layout := models.FileVersions[version]
	file, err := layout.Parse(string(data))
	parts := strings.Split(file.Ciphertext, "-")
	if err != nil || len(parts) != 3 || file.NumRounds < 1 {
		return nil, errMalformed
	}
	decode := hex.DecodeString
	if file.Encoding == models.Base64EncodingPrefix {
		decode = base64.StdEncoding.DecodeString
	}
	const nonceSize, tagSize = 12, 16
	_, saltErr := decode(parts[0])
	nonce, nonceErr := decode(parts[1])
	sealed, sealedErr := decode(parts[2])
	if errors.Join(saltErr, nonceErr, sealedErr) != nil || len(nonce) != nonceSize || len(sealed) < tagSize {
		return nil, errMalformed
	}
	if file.NumRounds > limits.Rounds {
		return nil, gapcode.Errorf(gapcode.Limit, "%w: more than %d key-derivation rounds", errMalformed, limits.Rounds)
	}
	return &Fallback{name, data, file.NumRounds}, nil
}

func (f *Fallback) decrypt(passphrase string) ([]byte, bool) {
	plaintext, err := crypto.Decrypt(passphrase, f.ciphertext)
	return []byte(plaintext), err == nil
}
