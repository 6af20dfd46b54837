package expiry_test

import (
	"encoding/base64"
	"testing"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/scan/internal/expiry"
)

func FuzzOf(f *testing.F) {
	f.Add("abc", "a.accessToken", `{"a": {"accessToken": "abc", "expiresAt": 1900000000000}}`)
	f.Add("abc", "a.token", "[a]\ntoken = abc\nexpiry = 2030-01-02T03:04:05Z\n")
	f.Add(mint.PEM("PRIVATE KEY"), "", mint.PEM("CERTIFICATE"))
	f.Add("", "", `{"exp": 1900000000}`)
	part := base64.RawURLEncoding.EncodeToString
	f.Fuzz(func(t *testing.T, value, field, text string) {
		lives := []expiry.Expiry{expiry.Of(secret.New(part([]byte(`{"alg":"RS256"}`))+"."+part([]byte(text))+".c2ln"), "", "", nil)}
		for _, format := range []formats.Format{formats.JSON, formats.YAML, formats.INI} {
			lives = append(lives, expiry.Of(secret.New(value), format, field, []byte(text)))
		}
		for _, life := range lives {
			// A date that JSON cannot hold would fail the whole report.
			if _, err := life.Expires.MarshalJSON(); err != nil || life.Never && !life.Expires.IsZero() {
				t.Errorf("got %+v, %v", life, err)
			}
		}
	})
}
