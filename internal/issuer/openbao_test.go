package issuer_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// OpenBao has one answer for a dead token and for a missing right.
func TestOpenBaosDenialAloneIsNoDeath(t *testing.T) {
	for name, c := range map[string]struct {
		live, mayLookUp, mayRevoke, survives bool
		want                                 issuer.State
		words                                string
	}{
		"a usual token":                  {live: true, mayLookUp: true, mayRevoke: true, want: issuer.Dead},
		"it may only revoke itself":      {live: true, mayRevoke: true, want: issuer.Dead},
		"and outlives that":              {live: true, mayRevoke: true, survives: true, want: issuer.Unknown, words: "not confirmed dead"},
		"a live token with no rights":    {live: true, want: issuer.Unknown, words: "administrator's token"},
		"a token that was already dead":  {want: issuer.Unknown, words: "OpenBao gives the same answer for a dead token"},
		"a token that may not be killed": {live: true, mayLookUp: true, want: issuer.Live, words: "does not let"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "vault", "")
			w.key.Value = secret.New("s." + mint.Opaque(24) + "." + mint.Opaque(6))
			var revoked atomic.Bool
			w.front(func(out http.ResponseWriter, in *http.Request) {
				switch live := c.live && !revoked.Load(); {
				case live && c.mayLookUp && in.Method == http.MethodGet:
					canned(http.StatusOK, `{"data": {"type": "service"}}`)(out, in)
				case live && c.mayRevoke && in.Method == http.MethodPost:
					revoked.Store(!c.survives)
					out.WriteHeader(http.StatusNoContent)
				default:
					canned(http.StatusForbidden, `{"errors": ["permission denied"]}`)(out, in)
				}
			})
			if !c.mayLookUp {
				w.check(issuer.Unknown, "OpenBao")
			}
			w.revoke(c.want, c.words)
		})
	}
}

func TestOpenBaosBatchTokenCannotBeRevoked(t *testing.T) {
	w := newWorld(t, "vault", "")
	key := issuer.Credential{Kind: "vault-batch-token", Value: secret.New("b.AAAAAQ" + mint.Opaque(130) + "." + mint.Opaque(6))}
	if terms := w.client.TermsOf(issuer.TypeOf(key)); terms.Possible || !strings.Contains(terms.ByHand, "batch token cannot be revoked") {
		t.Errorf("got %+v, want it left to a person as a batch token", terms)
	}
}
