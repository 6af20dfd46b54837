package dopplerapi_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestSecretsAreReadAsTheTokenSeesThem(t *testing.T) {
	w := newWorld(t, "bot/prd URL = x:${KEY}", "bot/prd LOCKED restricted sealed", "bot/prd ALIAS = ${LOCKED}")
	w.Set("bot", "prd", "EMPTY", "")
	// As a server would answer that ignores the request to leave the managed names out.
	w.onRequest(func(_ http.ResponseWriter, r *http.Request) bool { r.URL.RawQuery = inBot[1:]; return false })
	secrets, err := w.client.Secrets(t.Context(), bot)
	w.expect(err, nil)
	w.noLeak(secrets)
	for name, want := range map[string]string{
		"URL": "x:${KEY} x:" + w.key + " false true", "LOCKED": "  true false", "ALIAS": "${LOCKED}  true true", "EMPTY": "  false true",
	} {
		s := secrets[name]
		if got := fmt.Sprintf("%s %s %v %v", s.Raw.Reveal(), s.Computed.Reveal(), s.Hidden, s.RawKnown()); got != want || len(secrets) != 5 {
			t.Errorf("%s of %d: got %q", name, len(secrets), got)
		}
	}
	w.use(w.ServiceToken("bot", "prd"))
	if s := w.read(bot, "LOCKED"); s.Hidden || s.Computed.Reveal() != "sealed" || s.Visibility != "restricted" {
		t.Errorf("got %+v", s)
	}
}

func TestAConfigThatCannotBeSeenIsNotEmpty(t *testing.T) {
	eitherWay(t, func(w *world) {
		planned := w.read(bot, "KEY")
		w.expectWords(w.client.Delete(w.t.Context(), scope("bot/typo"), planned), "config does not exist")
		w.build("bot/prd denied")
		w.expectWords(w.delete(planned), "that the token has access")
		w.use(mint.Doppler("pt"))
		w.expectWords(w.delete(planned), "does not accept the token")
		w.expectWrites(0)
	})
}

func TestReadsAreTriedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.SetDown(true)
	_, err := w.client.Secrets(t.Context(), bot)
	w.expectWords(err, "Doppler is failing (HTTP 503)")
	w.RateLimit(2, 0)
	w.onRequest(func(http.ResponseWriter, *http.Request) bool { w.SetDown(len(w.Requests()) == 3); return false })
	if s := w.read(bot, "KEY"); s.Raw.Reveal() != w.key || len(w.Requests()) != 3+1+2+1 {
		t.Errorf("got %+v", w.Requests())
	}
}

// everyCall returns the error of each of the client's calls.
func (w *world) everyCall(planned doppler.Secret) []error {
	_, readErr := w.client.Secrets(w.t.Context(), bot)
	_, impactErr := w.client.ImpactOf(w.t.Context(), bot, []string{"KEY"}, nil)
	return []error{readErr, impactErr, w.delete(planned), w.restore(planned)}
}

func TestAStrangeAnswerIsAnErrorThatQuotesNothing(t *testing.T) {
	for _, c := range []struct {
		status      int
		body, words string
	}{
		{200, `{}`, "does not look like one from Doppler"},
		{200, `null`, "does not look like one from Doppler"},
		{204, ``, "does not look like one from Doppler"},
		{200, `<html><key>`, "does not look like one from Doppler"},
		{200, `{"secrets": null, "names": null, "value": null}`, "does not look like one from Doppler"},
		{200, `{"secrets": {"<key>": 1}, "value": "<key>"}`, "does not look like one from Doppler"},
		{200, `{"success": false, "secrets": {}, "names": [], "value": {}}`, "does not look like one from Doppler"},
		{200, `{"secrets": {}, "names": [], "value": {}}` + strings.Repeat(" ", 16<<20), "larger than 16 MiB"},
		{400, `{"messages": ["<key>"]}`, "HTTP 400"},
	} {
		w := newWorld(t)
		planned, body := w.read(bot, "KEY"), strings.ReplaceAll(c.body, "<key>", w.key)
		w.onRequest(func(out http.ResponseWriter, _ *http.Request) bool {
			out.WriteHeader(c.status)
			_, _ = io.WriteString(out, body)
			return true
		})
		for _, err := range w.everyCall(planned) {
			w.expectWords(err, c.words)
		}
	}
}

func TestAnAnswerThatIsNotHTTPIsNotQuoted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.onRequest(func(out http.ResponseWriter, _ *http.Request) bool {
		if connection, _, err := http.NewResponseController(out).Hijack(); err == nil {
			_, _ = io.WriteString(connection, w.key+"\r\n\r\n")
			_ = connection.Close()
		}
		return true
	})
	_, err := w.client.Secrets(t.Context(), bot)
	w.expectWords(err, "no answer came")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	w := newWorld(t)
	var followed atomic.Bool
	planned, elsewhere := w.read(bot, "KEY"), fixture.New(t).Serve(func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	w.onRequest(func(out http.ResponseWriter, r *http.Request) bool {
		http.Redirect(out, r, elsewhere+"/"+w.key, http.StatusTemporaryRedirect)
		return true
	})
	for _, err := range w.everyCall(planned) {
		w.expectWords(err, "redirect")
	}
	if followed.Load() {
		t.Error("the redirect was followed")
	}
}
