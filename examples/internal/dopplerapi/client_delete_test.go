package dopplerapi_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/doppler"
)

func TestDeleteRemovesOneNameOnce(t *testing.T) {
	eitherWay(t, func(w *world) {
		planned := w.read(bot, "KEY")
		w.expect(w.delete(planned), nil)
		w.expect(w.delete(planned), nil)
		w.expectValue("bot/prd", "KEY", "")
		w.expectValue("bot/prd", "KEPT", "kept")
		w.expectWrites(1)
	}, "bot/prd KEPT = kept")
}

func TestDeleteInABranchLeavesTheRoot(t *testing.T) {
	eitherWay(t, func(w *world) {
		branch := scope("bot/prd_eu")
		w.expect(w.client.Delete(w.t.Context(), branch, w.read(branch, "KEY")), nil)
		w.expectValue("bot/prd_eu", "KEY", "")
		w.expectValue("bot/prd_us", "KEY", w.key)
	}, "bot/prd_eu", "bot/prd_us")
}

func TestDeleteOfReferencesAndRestrictedSecrets(t *testing.T) {
	eitherWay(t, func(w *world) {
		for _, name := range []string{"URL", "ALIAS", "LOCKED"} {
			w.expect(w.delete(w.read(bot, name)), nil)
			w.expectValue("bot/prd", name, "")
		}
		w.expectValue("bot/prd", "KEY", w.key)
	}, "bot/prd URL = x:${KEY}", "bot/prd LOCKED restricted sealed", "bot/prd ALIAS = ${LOCKED}")
}

func TestDeleteLeavesAValueThatHasChanged(t *testing.T) {
	eitherWay(t, func(w *world) {
		key, url, locked := w.read(bot, "KEY"), w.read(bot, "URL"), w.read(bot, "LOCKED")
		w.ask(w.token, "POST /v3/configs/config/secrets"+inBot+` {"change_requests":[{"name":"LOCKED","originalName":"LOCKED","value":"open","visibility":"masked"}]}`, "")
		w.expect(w.delete(locked), doppler.ErrChanged)
		w.expectValue("bot/prd", "LOCKED", "open")

		for _, planned := range []doppler.Secret{url, key} {
			w.beforeWrite("bot/prd " + planned.Name + " = newer")
			w.expect(w.delete(planned), doppler.ErrChanged)
			w.expect(w.delete(planned), doppler.ErrChanged)
			w.expectValue("bot/prd", planned.Name, "newer")
		}
		w.build("bot/prd KEY restricted newer")
		w.expect(w.delete(key), doppler.ErrHidden)
		w.expectWrites(3)
	}, "bot/prd URL = x:${KEY}", "bot/prd LOCKED restricted sealed")
}

func TestDeleteSaysWhenAParentKeepsTheNameListed(t *testing.T) {
	eitherWay(t, func(w *world) {
		for _, name := range []string{"KEY", "SHARED"} {
			planned := w.read(bot, name)
			w.expect(w.delete(planned), doppler.ErrStillListed)
			w.expect(w.delete(planned), doppler.ErrStillListed)
			w.expectValue("bot/prd", name, "above")
		}
		w.SetQuirks(dopplerapi.Quirks{DeleteInherited: dopplerapi.Masked})
		w.expect(w.delete(w.read(bot, "SHARED")), nil)
		w.expectValue("base/prd", "SHARED", "above")
	}, "bot/prd inherits base/prd", "base/prd KEY = above", "base/prd SHARED = above")
}

func TestDeleteDoesNotTrustA200(t *testing.T) {
	w := newWorld(t)
	planned := w.read(bot, "KEY")
	w.IgnoreWrites(1)
	w.expect(w.delete(planned), doppler.ErrStillListed)
	w.onRequest(func(out http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/names") {
			return false
		}
		_, _ = io.WriteString(out, "{}")
		return true
	})
	w.expectWords(w.delete(planned), "may have been made")
}

func TestDeleteReadsBackAfterALostAnswer(t *testing.T) {
	w := newWorld(t)
	w.LoseAnswers(1)
	w.expect(w.delete(w.read(bot, "KEY")), nil)
	w.expectValue("bot/prd", "KEY", "")
	w.expectWrites(1)
}

// dropWrites loses the next n writes before they arrive, and builds lines each time.
func (w *world) dropWrites(n int32, lines ...string) {
	var seen atomic.Int32
	w.onRequest(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost && seen.Add(1) <= n {
			w.build(lines...)
			panic(http.ErrAbortHandler)
		}
		return false
	})
}

func TestALostDeleteIsSentAgainOnlyForTheSameValue(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "bot/prd OTHER = old")
	w.dropWrites(1, "bot/prd OTHER = newer")
	w.expect(w.delete(w.read(bot, "OTHER")), doppler.ErrChanged)
	w.dropWrites(100)
	w.expectWords(w.delete(w.read(bot, "KEY")), "no answer came")
	w.expectWrites(0)
	w.dropWrites(1)
	w.expect(w.delete(w.read(bot, "KEY")), nil)
	w.expectWrites(1)
}

func TestDeleteWaitsOutTheRateLimit(t *testing.T) {
	w := newWorld(t)
	planned := w.read(bot, "KEY")
	w.RateLimit(1, 3600)
	w.expectWords(w.delete(planned), "rate-limiting")
	var limited atomic.Bool
	w.onRequest(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost && !limited.Swap(true) {
			w.RateLimit(2, 0)
		}
		return false
	})
	w.expect(w.delete(planned), nil)
	w.expectWrites(3)
}

func TestAReadOnlyTokenIsToldWhatItLacks(t *testing.T) {
	w := newWorld(t)
	w.use(w.ServiceToken("bot", "prd"))
	w.expectWords(w.delete(w.read(bot, "KEY")), "can read and write")
	w.expectValue("bot/prd", "KEY", w.key)
}
