package extract

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret"
)

// KindSealedStore is the kind of what is encrypted and could not be opened, and so counts as one key.
const KindSealedStore = "sealed-store"

// StandIn gives what is sealed a fingerprint, which changes when it does.
func StandIn(sealed []byte) secret.Value {
	return secret.New(fmt.Sprintf("sealed:%x", sha256.Sum256(sealed)))
}

// sealedCredential records a secret that is in a unit, and that systemd decrypts for it.
func (r *entryReader) sealedCredential(e formats.Entry) {
	id, sealed, _ := strings.Cut(e.Value, ":")
	// It is wrapped over lines, in any way.
	if sealed = strings.Join(strings.Fields(strings.ReplaceAll(sealed, `\`, " ")), ""); sealed != "" && !r.file.Sample {
		r.result.add(StandIn([]byte(sealed)), KindSealedStore, "", Location{Line: e.Line, Field: formats.Field(append(slices.Clip(e.Path), id)), Name: id})
	}
}
