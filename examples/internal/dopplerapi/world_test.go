package dopplerapi_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var bot = doppler.Scope{Project: "bot", Config: "prd"}

// A world is a stand-in whose config bot/prd holds KEY, and an operator's client of it.
type world struct {
	*dopplerapi.API
	t               *testing.T
	url, key, token string
	client          *doppler.Client
	// intercept reports whether it has answered a request in the stand-in's place.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newWorld(t *testing.T, lines ...string) *world {
	w := &world{API: dopplerapi.New(), t: t, key: mint.Opaque(32)}
	w.url = fixture.New(t).Serve(func(out http.ResponseWriter, r *http.Request) {
		if intercept := w.intercept.Load(); intercept == nil || !(*intercept)(out, r) {
			w.ServeHTTP(out, r)
		}
	})
	w.build("bot/prd KEY = <key>")
	w.build(lines...)
	w.use(w.OperatorToken())
	t.Cleanup(func() {
		if slices.ContainsFunc(w.Requests(), func(r dopplerapi.Request) bool { return r.Dynamic }) {
			t.Error("dynamic secrets were asked for")
		}
	})
	return w
}

// build takes lines such as "a/prd", "a/prd NAME = raw", "a/prd NAME restricted raw", "a/prd inherits b/prd" and "a/prd denied".
func (w *world) build(lines ...string) {
	for _, line := range lines {
		words := strings.Fields(strings.ReplaceAll(line, "<key>", w.key))
		at := scope(words[0])
		w.AddConfig(at.Project, at.Config)
		switch {
		case len(words) == 2:
			w.Deny(at.Project, at.Config)
		case len(words) == 3:
			parent := scope(words[2])
			w.AddConfig(parent.Project, parent.Config)
			w.Inherit(at.Project, at.Config, parent.Project, parent.Config)
		case len(words) == 4 && words[2] == "restricted":
			w.SetRestricted(at.Project, at.Config, words[1], words[3])
		case len(words) == 4:
			w.Set(at.Project, at.Config, words[1], words[3])
		}
	}
}

func scope(text string) doppler.Scope {
	project, config, _ := strings.Cut(text, "/")
	return doppler.Scope{Project: project, Config: config}
}

func (w *world) use(token string) {
	client, err := doppler.New(w.url, secret.New(token))
	w.expect(err, nil)
	w.client, w.token = client, token
}

func (w *world) onRequest(intercept func(http.ResponseWriter, *http.Request) bool) {
	w.intercept.Store(&intercept)
}

// beforeWrite builds lines just before each write arrives, as somebody else might.
func (w *world) beforeWrite(lines ...string) {
	w.onRequest(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			w.build(lines...)
		}
		return false
	})
}

func (w *world) read(at doppler.Scope, name string) doppler.Secret {
	w.t.Helper()
	secrets, err := w.client.Secrets(w.t.Context(), at)
	w.expect(err, nil)
	if secrets[name].Name != name {
		w.t.Fatalf("%s has no %s", at, name)
	}
	return secrets[name]
}

func (w *world) delete(s doppler.Secret) error  { return w.client.Delete(w.t.Context(), bot, s) }
func (w *world) restore(s doppler.Secret) error { return w.client.Restore(w.t.Context(), bot, s) }

func (w *world) expect(err, want error) {
	w.t.Helper()
	if !errors.Is(err, want) {
		w.t.Fatalf("got %v, want %v", err, want)
	}
	w.noLeak(err)
}

func (w *world) expectWords(err error, words string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		w.t.Fatalf("got %v, want %q", err, words)
	}
	w.noLeak(err)
}

func (w *world) noLeak(shown any) {
	w.t.Helper()
	if text := fmt.Sprintf("%+v", shown); fixture.Leaked(text, w.key) || fixture.Leaked(text, w.token) {
		w.t.Errorf("a value is in %s", text)
	}
}

// expectValue takes "" for a name that is gone.
func (w *world) expectValue(at, name, want string) {
	w.t.Helper()
	if got := w.Computed(scope(at).Project, scope(at).Config)[name]; got != want {
		w.t.Errorf("%s in %s is %q, want %q", name, at, got, want)
	}
}

func (w *world) expectWrites(want int) {
	w.t.Helper()
	if writes := slices.DeleteFunc(w.Requests(), func(r dopplerapi.Request) bool { return r.Method == http.MethodGet }); len(writes) != want {
		w.t.Errorf("got %+v, want %d writes", writes, want)
	}
}

// eitherWay runs a test under each of the behaviours that Doppler may have.
func eitherWay(t *testing.T, test func(*world), lines ...string) {
	for name, quirks := range map[string]dopplerapi.Quirks{
		"usual":    {},
		"computed": {OriginalValueIsComputed: true, DeleteInherited: dopplerapi.Refused, UnseenProjectIs400: true, NoteOutlivesSecret: true},
		"conflict": {MismatchIs409: true, RootDeleteTakesOverrides: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, lines...)
			w.SetQuirks(quirks)
			test(w)
		})
	}
}
