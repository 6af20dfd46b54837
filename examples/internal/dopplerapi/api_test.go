package dopplerapi_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const inBot = "?project=bot&config=prd"

// ask sends a line such as "POST /v3/path body".
func (w *world) ask(token, line, etag string) (status int, body, newETag string) {
	words := append(strings.SplitN(line, " ", 3), "")
	request, err := http.NewRequestWithContext(w.t.Context(), words[0], w.url+words[1], strings.NewReader(words[2]))
	w.expect(err, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("If-None-Match", etag)
	response, err := outbound.NewClient(outbound.NewTransport(nil)).Do(request)
	w.expect(err, nil)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	w.expect(err, nil)
	return response.StatusCode, string(data), response.Header.Get("ETag")
}

func TestTheStandInsAnswers(t *testing.T) {
	w := newWorld(t, "bot/prd LOCKED restricted sealed", "bot/prd_eu", "bot/dev", "kid/prd inherits bot/prd", "far/prd denied")
	user, service := w.token, w.ServiceToken("bot", "prd")
	const secrets, one = "/v3/configs/config/secrets", "/v3/configs/config/secret"
	for _, c := range []struct {
		token, line string
		status      int
		want        string
	}{
		{mint.Doppler("pt"), "GET /v3/me", 401, `"success":false`},
		{service, "GET /v3/me", 200, `"type":"service_token"`},
		{service, "GET " + secrets + "/names", 200, `["DOPPLER_CONFIG","DOPPLER_ENVIRONMENT","DOPPLER_PROJECT","KEY","LOCKED"]`},
		{service, "GET " + secrets + "/names?include_managed_secrets=false", 200, `["KEY","LOCKED"]`},
		{service, "GET " + secrets + "/download?secrets=LOCKED", 200, `{"LOCKED":"sealed"}`},
		{service, "GET " + secrets + "?config=dev", 404, "config"},
		{service, "GET " + secrets + "?project=kid", 404, "project"},
		{service, "POST " + secrets + ` {"secrets":{"KEY":null}}`, 403, "cannot write"},
		{user, "GET " + secrets, 400, "specify"},
		{user, "GET " + secrets + "?project=far&config=prd", 404, "project"},
		{user, "GET " + one + inBot + "&name=LOCKED", 200, `"raw":null,"rawValueType":{"type":"string"},"rawVisibility":"restricted"`},
		{user, "GET " + one + inBot + "&name=NONE", 200, `"raw":null,"rawVisibility":null`},
		{user, "GET /v3/configs/config" + inBot, 200, `"inheritedBy":[{"project":"kid","config":"prd"}]`},
		{user, "GET /v3/configs?project=bot&per_page=2&page=2", 200, `"name":"prd_eu","project":"bot","root":false}]`},
		{user, "GET /v3/configs?project=bot&per_page=2&page=3", 200, `"configs":[]`},
		{user, "GET /v3/projects?per_page=1&page=2", 200, `"slug":"kid"}]`},
		{user, "GET /v3/projects?per_page=1&page=3", 200, `"projects":[]`},
		{user, "POST " + secrets + inBot + ` {"secrets":{},"change_requests":[]}`, 400, "either"},
		{user, "POST " + secrets + inBot + ` {"secrets":{"KEY":null,"not valid":"x"}}`, 400, "name"},
		{user, "POST " + secrets + inBot + ` {"change_requests":[{"name":"KEY","originalName":"KEY","originalValue":"old","shouldDelete":true}]}`, 400, "changed"},
	} {
		if status, body, _ := w.ask(c.token, c.line, ""); status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s: got %d %s", c.line, status, body)
		}
	}
	w.expectValue("bot/prd", "KEY", w.key)
}

func TestTheETagFollowsTheValues(t *testing.T) {
	w := newWorld(t)
	const download = "GET /v3/configs/config/secrets/download" + inBot
	_, _, etag := w.ask(w.token, download, "")
	unchanged, _, _ := w.ask(w.token, download, etag)
	w.build("bot/prd KEY = other")
	if changed, _, _ := w.ask(w.token, download, etag); unchanged != http.StatusNotModified || changed != http.StatusOK {
		t.Errorf("got %d, then %d", unchanged, changed)
	}
}

func TestADeleteInARootFlowsDown(t *testing.T) {
	for quirks, want := range map[dopplerapi.Quirks]struct {
		status   int
		override string
	}{{}: {200, "own"}, {DeleteIs204: true, RootDeleteTakesOverrides: true}: {204, ""}} {
		w := newWorld(t, "bot/prd_eu", "bot/prd_us KEY = own", "kid/prd inherits bot/prd", "far/prd URL = x:${bot.prd.KEY}", "far/prd LOOP = ${LOOP}")
		w.SetQuirks(quirks)
		w.expectValue("far/prd", "URL", "x:"+w.key)
		w.expectValue("kid/prd", "KEY", w.key)
		if status, _, _ := w.ask(w.token, "DELETE /v3/configs/config/secret"+inBot+"&name=KEY", ""); status != want.status {
			t.Errorf("got %d", status)
		}
		w.expectValue("bot/prd_eu", "KEY", "")
		w.expectValue("bot/prd_us", "KEY", want.override)
		w.expectValue("kid/prd", "KEY", "")
		w.expectValue("far/prd", "URL", "x:${bot.prd.KEY}")
		w.expectValue("far/prd", "LOOP", "${LOOP}")
	}
}

func TestTheStandInAndTheClientAreSafeToShare(t *testing.T) {
	w := newWorld(t)
	var group sync.WaitGroup
	for _, name := range []string{"A", "B", "C", "D"} {
		group.Go(func() {
			w.Set("bot", "prd", name, "x")
			w.expect(w.delete(w.read(bot, name)), nil)
		})
	}
	group.Wait()
	if left := w.Computed("bot", "prd"); len(left) != 1 {
		t.Errorf("got %v", left)
	}
}
