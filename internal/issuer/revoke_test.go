package issuer_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
)

func TestAKeyThatCannotBeShownDead(t *testing.T) {
	for name, prefix := range map[string]string{"github": "ghr_", "doppler": "dp.scim."} {
		w := newWorld(t, name, prefix)
		if answer, err := w.client.Revoke(t.Context(), w.key); answer.State != issuer.Unknown || !errors.Is(err, issuer.ErrUnprovable) {
			t.Errorf("%s: got %v, %v", name, answer, err)
		}
		w.expect(false, 1)
		w.check(issuer.Unknown, "")
	}
}

func TestAKeyThatCannotBeRevokedIsOnlyChecked(t *testing.T) {
	for _, c := range []struct{ name, prefix, path, why string }{
		{"vault", "hvb.", "", "batch token"}, {"aws", "ASIA", "", "temporary"}, {"github", "gho_", "/api/v3", "Enterprise Server"},
	} {
		w := newWorld(t, c.name, c.prefix)
		w.aim(issuer.Site{URL: w.url + c.path})
		if terms := w.client.TermsOf(issuer.TypeOf(w.key)); terms.Possible || terms.Effects != nil || terms.ByHand == "" {
			t.Errorf("%s: got %+v", c.name, terms)
		}
		w.revoke(issuer.Live, c.why)
		w.expectRequests(1)
	}
}

func TestAHolderCannotHoldOffARevocationByGettingChecksRefused(t *testing.T) {
	for _, name := range []string{"github", "doppler"} {
		w := newWorld(t, name, "")
		w.Restrict(w.value)
		w.revoke(issuer.Dead, "")
		w.expect(false, 1)
	}
}

func TestAVagueRefusalCountsOnlyAfterAnAcceptedRevocationOfALiveKey(t *testing.T) {
	for name, vague := range map[string]http.HandlerFunc{
		"slack":   canned(200, `{"ok":false,"error":"invalid_auth"}`),
		"vault":   canned(403, `{"errors":["permission denied"]}`),
		"github":  canned(401, `{"message":"Requires authentication"}`),
		"doppler": canned(401, `{"success":false,"messages":["Unauthorized"]}`),
	} {
		for faults, want := range map[issuertest.Faults]issuer.State{
			{}: issuer.Dead, {RefuseRevokes: true}: issuer.Unknown, {LoseAnswers: true}: issuer.Unknown,
		} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, name, "")
				w.SetFaults(faults)
				w.front(func(out http.ResponseWriter, in *http.Request) {
					if w.Revocations() > 0 {
						vague(out, in)
						return
					}
					w.ServeHTTP(out, in)
				})
				w.revoke(want, "")
				w.check(issuer.Unknown, "")
			})
		}
	}
}

func TestGitLabComSpeaksOnlyForKeysSeenLiveThere(t *testing.T) {
	w := newWorld(t, "gitlab", "")
	issuer.MoveFixedAddress(t, "gitlab", w.url)
	w.client.Sites = nil
	w.revoke(issuer.Dead, "")
	w.key = issuertest.New("gitlab").Issue()
	w.check(issuer.Unknown, "issuers.gitlab.url")
	w.revoke(issuer.Unknown, "nothing was revoked")
	w.expect(false, 1)
}

func TestASiteMayNameTheAPIsPath(t *testing.T) {
	for _, c := range [][3]string{{"github", "ghp_", "/api/v3"}, {"github", "ghs_", "/api/v3/"}, {"gitlab", "", "/api/v4"}, {"aws", "", "/"}} {
		w := newWorld(t, c[0], c[1])
		w.aim(issuer.Site{URL: w.url + c[2]})
		w.revoke(issuer.Dead, "")
		w.expect(false, 1)
	}
}
