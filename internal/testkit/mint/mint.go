// Package mint makes up credentials for tests, so that the repository holds no
// token-shaped literal.
package mint

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/pem"
	mathrand "math/rand/v2"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
)

// Alphabets for Chars.
const (
	Digits  = "0123456789"
	Lower   = "abcdefghijklmnopqrstuvwxyz"
	Upper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	Alnum   = Digits + Lower + Upper
	URLSafe = Alnum + "-_"
)

// Chars returns n random characters of alphabet.
func Chars(n int, alphabet string) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[mathrand.IntN(len(alphabet))]
	}
	return string(out)
}

// Bytes returns n random bytes.
func Bytes(n int) []byte {
	out := make([]byte, n)
	_, _ = rand.Read(out) // documented never to fail
	return out
}

// Opaque returns a token of n letters and digits that has no known shape.
func Opaque(n int) string { return plainlyRandom(n, Alnum) }

// plainlyRandom draws again for the rare value that reads as words, so that a
// test fails only for what it is about. How rare those are has a test of its own.
func plainlyRandom(n int, alphabet string) string {
	for {
		value := Chars(n, alphabet)
		if n < 12 || classify.IsUnguessable(value) && classify.HasDigit(value) && !classify.IsPlaceholder(value) && !classify.IsHarmless(value) {
			return value
		}
	}
}

// Distinctive returns n characters of alphabet that can be searched for once they are known, and that discovery takes for words.
func Distinctive(n int, alphabet string) string {
	for {
		if value := Chars(n, alphabet); classify.IsDistinctive(value) && !classify.IsUnguessable(value) {
			return value
		}
	}
}

// Hex returns n hex digits.
func Hex(n int) string { return plainlyRandom(n, Digits+"abcdef") }

// UUID returns a random UUID, of version 4.
func UUID() string {
	return strings.Join([]string{Hex(8), Hex(4), "4" + Hex(3), Chars(1, "89ab") + Hex(3), Hex(12)}, "-")
}

// GitHub returns a personal access token.
func GitHub() string { return "ghp_" + Opaque(36) }

// SlackBot returns a bot token.
func SlackBot() string {
	return "xoxb-" + Chars(13, Digits) + "-" + Chars(13, Digits) + "-" + Opaque(24)
}

// Anthropic returns a key of a family such as "api03" or "oat01".
func Anthropic(family string) string { return "sk-ant-" + family + "-" + Chars(93, URLSafe) + "AA" }

// Doppler returns a token of a family such as "ct" or "st.prd".
func Doppler(family string) string { return "dp." + family + "." + Opaque(43) }

// JWT returns a signed-looking token.
func JWT() string {
	part := base64.RawURLEncoding.EncodeToString
	return part([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + part([]byte(`{"sub":"`+Opaque(20)+`"}`)) + "." + part(Bytes(128))
}

// PEM returns a block of random bytes, with its final newline.
func PEM(label string) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: Bytes(600)}))
}

// Password returns one such as a person picks, with symbols.
func Password() string {
	return "plum-" + Chars(1, Upper) + Chars(4, Lower) + "!" + Chars(3, Digits) + "@k"
}
