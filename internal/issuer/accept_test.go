package issuer_test

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/rules"
)

// families are the prefixes that go through the acceptance suite.
var families = map[string]string{
	"doppler": "dp.st.prd. dp.st. dp.ct. dp.pt. dp.sa. dp.said. dp.audit.", "vault": "hvs.", "slack": "xoxb- xoxp- xapp- xoxe.xoxb-",
	"github": "ghp_ github_pat_ gho_ ghu_ ghs_", "gitlab": "glpat-", "aws": "AKIA",
	"openai": "sk-proj- sk-svcacct- sk-admin- sk-", "anthropic": "sk-ant-api03- sk-ant-admin01-",
}

var everyIssuer = map[string]func(*world){
	"live": func(w *world) {
		w.check(issuer.Live, "accepts")
		if !strings.Contains(w.lastAnswer.Owner, "deploy-bot") {
			w.t.Errorf("got owner %q", w.lastAnswer.Owner)
		}
		w.expectRequests(1)
		w.expect(true, 0)
	},
	"dead": func(w *world) {
		w.Kill(w.value)
		w.check(issuer.Dead, "refuses")
		w.revoke(issuer.Dead, "")
		w.expect(false, 0)
	},
	"live but refused": func(w *world) {
		w.Restrict(w.value)
		w.check(issuer.Unknown, "")
	},
	"rate limit": func(w *world) {
		w.SetFaults(issuertest.Faults{RateLimited: true})
		w.check(issuer.Unknown, "limit")
		w.revoke(issuer.Unknown, "nothing was revoked")
	},
	"outage": func(w *world) {
		w.SetFaults(issuertest.Faults{Down: true})
		w.revoke(issuer.Unknown, "nothing was revoked")
		w.expectRequests(1)
	},
	"a proxy's answers": func(w *world) {
		for _, status := range []int{200, 204, 400, 401, 403, 404, 407, 502} {
			for _, body := range []string{"", "{}", "null", "<html>invalid token " + w.value + "</html>", `{"message":"` + w.value + `","error":"` + w.value + `"}`} {
				w.front(canned(status, body))
				w.check(issuer.Unknown, "")
			}
		}
	},
	"redirect": func(w *world) {
		w.front(func(out http.ResponseWriter, in *http.Request) {
			http.Redirect(out, in, w.url+in.URL.Path, http.StatusTemporaryRedirect)
		})
		w.check(issuer.Unknown, "redirect")
		w.expectRequests(0)
	},
	"endless answer": func(w *world) {
		w.front(func(out http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = out.Write(make([]byte, 64<<10))
			}
		})
		w.check(issuer.Unknown, "too large")
	},
	"the key in place of HTTP": func(w *world) {
		w.front(func(out http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(out).Hijack()
			defer func() { _ = conn.Close() }()
			_, _ = fmt.Fprintf(conn, "%s\r\n\r\n", w.value)
		})
		w.check(issuer.Unknown, "connection broke")
	},
	"unfit owners": func(w *world) {
		tail := w.value[len(w.value)-12:]
		for _, owner := range []string{
			w.value, tail, strings.ToUpper(tail), strings.Join(strings.Split(tail, ""), " "), "bot\u202etob", "bot `id`", strings.Repeat("long ", 30),
			hex.EncodeToString([]byte(w.value))[:40], base64.RawURLEncoding.EncodeToString([]byte(w.value)),
		} {
			w.SetOwner(owner)
			w.check(issuer.Live, "")
			if strings.Contains(w.lastAnswer.Owner, owner[:8]) {
				w.t.Errorf("got owner %q", w.lastAnswer.Owner)
			}
		}
	},
	"stopped": func(w *world) {
		ctx, cancel := context.WithCancel(w.t.Context())
		cancel()
		if answer, err := w.client.Revoke(ctx, w.key); answer.State != issuer.Unknown || err == nil {
			w.t.Errorf("got %v, %v", answer, err)
		}
		w.expectRequests(0)
	},
}

var everyRevoker = map[string]func(*world){
	"revoked once": func(w *world) {
		other := w.Issue()
		if terms := w.client.TermsOf(issuer.TypeOf(w.key)); !terms.Possible || len(terms.Effects) < 2 || terms.ByHand == "" {
			w.t.Errorf("got %+v", terms)
		}
		w.expectRequests(0)
		w.revoke(issuer.Dead, "")
		if w.lastAnswer.Owner == "" || !w.Live(other.Value.Reveal()) {
			w.t.Error("the owner was lost, or another key was revoked")
		}
		w.expectRequests(3)
		w.expect(false, 1)
	},
	"revoked twice": func(w *world) {
		w.revoke(issuer.Dead, "")
		w.revoke(issuer.Dead, "")
		w.expect(false, 1)
	},
	"accepted and ignored": func(w *world) {
		w.SetFaults(issuertest.Faults{IgnoreRevokes: true})
		w.revoke(issuer.Live, "is not confirmed dead")
		w.expect(true, 1)
	},
	"refused": func(w *world) {
		w.client.Wait = time.Hour
		w.SetFaults(issuertest.Faults{RefuseRevokes: true})
		w.revoke(issuer.Live, "nothing was revoked")
		w.expect(true, 1)
	},
	"slow, and the answer lost": func(w *world) {
		w.client.Wait = time.Hour
		w.SetFaults(issuertest.Faults{Lag: 1, LoseAnswers: true})
		w.revoke(issuer.Dead, "")
		w.expectRequests(4)
		w.expect(false, 1)
	},
	"request lost": func(w *world) {
		w.SetFaults(issuertest.Faults{IgnoreRevokes: true, LoseAnswers: true})
		w.revoke(issuer.Live, "safe to repeat")
		w.expect(true, 1)
	},
	"outage after accepting": func(w *world) {
		w.front(func(out http.ResponseWriter, in *http.Request) {
			w.SetFaults(issuertest.Faults{Down: w.Revocations() > 0})
			w.ServeHTTP(out, in)
		})
		w.revoke(issuer.Unknown, "is not confirmed dead")
	},
	"stopped while polling": func(w *world) {
		ctx, cancel := context.WithCancel(w.t.Context())
		defer cancel()
		w.client.Wait = time.Hour
		w.SetFaults(issuertest.Faults{IgnoreRevokes: true})
		w.front(func(out http.ResponseWriter, in *http.Request) {
			if w.Revocations() > 0 {
				cancel()
			}
			w.ServeHTTP(out, in)
		})
		if answer, err := w.client.Revoke(ctx, w.key); answer.State == issuer.Dead || err == nil {
			w.t.Errorf("got %v, %v", answer, err)
		}
	},
}

var everyChecker = map[string]func(*world){
	"never revoked": func(w *world) {
		if terms := w.client.TermsOf(issuer.TypeOf(w.key)); terms.Possible || !strings.Contains(terms.ByHand, "https://") {
			w.t.Errorf("got %+v", terms)
		}
		w.revoke(issuer.Live, "nothing was revoked")
		w.expectRequests(1)
	},
}

func TestEveryIssuerIsAccepted(t *testing.T) {
	for _, name := range issuer.Names() {
		revoking := everyRevoker
		if name == "openai" || name == "anthropic" {
			revoking = everyChecker
		}
		for _, suite := range []map[string]func(*world){everyIssuer, revoking} {
			for story, run := range suite {
				for prefix := range strings.SplitSeq(families[name], " ") {
					if prefix == "dp.audit." && (story == "dead" || story == "revoked twice") {
						continue // see TestAKeyThatCannotBeShownDead
					}
					t.Run(name+"/"+prefix+"/"+story, func(t *testing.T) {
						t.Parallel()
						run(newWorld(t, name, prefix))
					})
				}
			}
		}
	}
}

// An issuer would refuse a key that the sweep had cut short, and it would read as dead.
func TestASweepFindsEachKeyWholeAndOfItsIssuer(t *testing.T) {
	set, err := rules.New()
	if err != nil {
		t.Fatal(err)
	}
	for name, prefixes := range families {
		for prefix := range strings.SplitSeq(prefixes, " ") {
			key := issuertest.New(name).IssueLike(prefix)
			found := set.Find([]byte(key.ID.Reveal() + " " + key.Value.Reveal() + "\n"))
			if len(found) != 1 || found[0].Kind != key.Kind || found[0].Value.Reveal() != key.Value.Reveal() || issuer.Of(key) != name {
				t.Errorf("%s: found %v, of %q", prefix, found, issuer.Of(key))
			}
		}
	}
}
