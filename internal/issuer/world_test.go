package issuer_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// A world is one stand-in, a live key of it, and a client that is sent there.
type world struct {
	*issuertest.Server
	t          *testing.T
	name, url  string
	client     issuer.Client
	key        issuer.Credential
	value      string
	lastAnswer issuer.Answer
}

func newWorld(t *testing.T, name, prefix string) *world {
	// With so short a wait Revoke looks once, and no test depends on the clock.
	w := &world{Server: issuertest.New(name), t: t, name: name, client: issuer.Client{Wait: time.Nanosecond}}
	w.key = w.IssueLike(prefix)
	w.value = w.key.Value.Reveal()
	address, stop, err := w.Listen()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	w.url = address
	w.aim(issuer.Site{URL: address})
	return w
}

func (w *world) aim(site issuer.Site) { w.client.Sites = map[string]issuer.Site{w.name: site} }

// front puts a handler in the stand-in's place.
func (w *world) front(handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	w.aim(issuer.Site{URL: server.URL})
}

func canned(status int, body string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.WriteHeader(status)
		_, _ = io.WriteString(out, body)
	}
}

func (w *world) check(want issuer.State, why string) {
	w.t.Helper()
	answer := w.client.Check(w.t.Context(), w.key)
	w.vet(answer, nil)
	if answer.State != want || !strings.Contains(answer.Why, why) {
		w.t.Errorf("check: got %+v, want %s with %q", answer, want, why)
	}
}

// revoke expects an error with these words, unless the key is to be dead.
func (w *world) revoke(want issuer.State, words string) {
	w.t.Helper()
	answer, err := w.client.Revoke(w.t.Context(), w.key)
	w.vet(answer, err)
	if answer.State != want || (err == nil) != (want == issuer.Dead) || !strings.Contains(fmt.Sprint(err), words) {
		w.t.Errorf("revoke: got %+v and %v, want %s with %q", answer, err, want, words)
	}
}

// vet is applied to every answer of every test.
func (w *world) vet(answer issuer.Answer, err error) {
	w.t.Helper()
	w.lastAnswer = answer
	shown := fmt.Sprintf("%+v %v %+v", answer, err, w.client.TermsOf(issuer.TypeOf(w.key)))
	for _, value := range []secret.Value{w.key.Value, w.key.ID, w.key.Session} {
		if fixture.Leaked(shown, value.Reveal()) {
			w.t.Errorf("a value is shown: %s", shown)
		}
	}
	if answer.Why == "" {
		w.t.Errorf("no reason is given: %s", shown)
	}
}

func (w *world) expect(live bool, revocations int) {
	w.t.Helper()
	if w.Live(w.value) != live || w.Revocations() != revocations {
		w.t.Errorf("the key is live: %t, after %d revocations; want %t after %d", w.Live(w.value), w.Revocations(), live, revocations)
	}
}

func (w *world) expectRequests(want int) {
	w.t.Helper()
	if got := w.Requests(); got != want {
		w.t.Errorf("got %d requests, want %d", got, want)
	}
}
