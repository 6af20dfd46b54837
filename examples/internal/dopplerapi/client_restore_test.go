package dopplerapi_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/doppler"
)

// deleted deletes a name of bot/prd, and returns what it was.
func (w *world) deleted(name string) doppler.Secret {
	w.t.Helper()
	saved := w.read(bot, name)
	w.expect(w.delete(saved), nil)
	return saved
}

func TestRestorePutsBackAllOfASecretOnce(t *testing.T) {
	eitherWay(t, func(w *world) {
		w.ask(w.token, "POST /v3/configs/config/secrets"+inBot+
			` {"change_requests":[{"name":"URL","value":"x:${KEY}","visibility":"unmasked","valueType":{"type":"url"}}]}`, "")
		w.SetNote("bot", "prd", "URL", "ask the vendor")
		saved := w.deleted("URL")
		w.expect(w.restore(saved), nil)
		before := len(w.Requests())
		w.expect(w.restore(saved), nil)
		if again := w.Requests()[before:]; len(again) != 1 || again[0].Method != http.MethodGet {
			w.t.Errorf("got %+v", again)
		}
		if s := w.read(bot, "URL"); s.Raw.Reveal() != "x:${KEY}" || s.Visibility != "unmasked" || s.Type != "url" || s.Note != "ask the vendor" {
			w.t.Errorf("got %+v", s)
		}
	})
}

func TestRestoreLeavesAValueSetSince(t *testing.T) {
	w := newWorld(t)
	w.SetQuirks(dopplerapi.Quirks{NewSecretOverwrites: true})
	saved := w.deleted("KEY")
	w.build("bot/prd KEY = newer")
	w.expect(w.restore(saved), doppler.ErrChanged)
	w.build("bot/prd KEY restricted newer")
	w.expect(w.restore(saved), doppler.ErrHidden)
	w.expectWrites(1)
}

func TestRestoreLeavesAValueSetWhileItWrites(t *testing.T) {
	eitherWay(t, func(w *world) {
		saved := w.deleted("KEY")
		w.beforeWrite("bot/prd KEY = newer")
		w.expect(w.restore(saved), doppler.ErrChanged)
		w.expectValue("bot/prd", "KEY", "newer")
	})
}

func TestRestoreOverridesAParentAgain(t *testing.T) {
	eitherWay(t, func(w *world) {
		saved := w.read(bot, "KEY")
		w.expect(w.delete(saved), doppler.ErrStillListed)
		w.expect(w.restore(saved), nil)
		w.expectValue("bot/prd", "KEY", w.key)
		w.expectValue("base/prd", "KEY", "above")
	}, "bot/prd inherits base/prd", "base/prd KEY = ${OTHER}", "base/prd OTHER = above")
}

func TestRestoreOfARestrictedSecretNeedsItsValue(t *testing.T) {
	w := newWorld(t, "bot/prd KEY restricted <key>")
	user, hidden := w.token, w.read(bot, "KEY")
	w.use(w.ServiceAccountToken())
	saved := w.deleted("KEY")
	w.use(user)
	w.expect(w.restore(hidden), doppler.ErrHidden)
	w.expectWrites(1)
	w.expect(w.restore(saved), nil)
	w.expectValue("bot/prd", "KEY", w.key)
	if !w.read(bot, "KEY").Hidden {
		t.Error("it is no longer restricted")
	}
}

func TestRestoreReadsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.SetNote("bot", "prd", "KEY", "ask the vendor")
	saved := w.deleted("KEY")
	w.IgnoreWrites(1)
	w.expectWords(w.restore(saved), "the value is not there")
	w.dropWrites(1)
	w.LoseAnswers(2)
	w.expect(w.restore(saved), nil)
	w.expectValue("bot/prd", "KEY", w.key)
	w.expectWrites(4) // the delete, the ignored write, the value and the note
}

func TestRestoreSaysWhenOnlyTheNoteIsMissing(t *testing.T) {
	w := newWorld(t)
	w.SetNote("bot", "prd", "KEY", "ask the vendor")
	saved := w.deleted("KEY")
	w.onRequest(func(_ http.ResponseWriter, r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/note") })
	w.expectWords(w.restore(saved), "the value was restored, but not its note")
	w.SetNote("bot", "prd", "KEY", "written since")
	w.expect(w.restore(saved), nil)
	if s := w.read(bot, "KEY"); s.Note != "written since" || s.Raw.Reveal() != w.key {
		t.Errorf("got %+v", s)
	}
}
