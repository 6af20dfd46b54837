package dopplerapi_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/doppler"
)

func (w *world) impact(at string, gateway *doppler.Scope) doppler.Impact {
	w.t.Helper()
	impacts, err := w.client.ImpactOf(w.t.Context(), scope(at), []string{"KEY"}, gateway)
	w.expect(err, nil)
	w.noLeak(impacts)
	return impacts["KEY"]
}

func TestWhomADeleteReaches(t *testing.T) {
	for name, c := range map[string]struct{ at, lines, want string }{
		"alone":          {"bot/prd", "bot/dev KEY = <key>; bot/dev_me", ""},
		"absent":         {"bot/dev", "bot/dev_me KEY = own", ""},
		"root":           {"bot/prd", "bot/prd_eu; bot/prd_us KEY = own", "reached[bot/prd_eu bot/prd_us]"},
		"branch":         {"bot/prd_eu", "bot/prd_eu; bot/prd_us", "remains[bot/prd]"},
		"override":       {"bot/prd_eu", "bot/prd_eu KEY = own", ""},
		"inheritors":     {"bot/prd", "bot/prd_eu; a/prd inherits bot/prd_eu; a/prd_x; a/prd_y KEY = own; b/prd inherits bot/prd; b/prd KEY = own", "reached[a/prd a/prd_x bot/prd_eu]"},
		"parents":        {"bot/prd", "bot/prd inherits a/prd; bot/prd inherits b/prd; a/prd inherits c/prd; c/prd KEY = above", "inherited[a/prd c/prd]"},
		"root's parent":  {"a/prd_x", "a/prd_x; a/prd inherits bot/prd", "inherited[bot/prd]remains[a/prd]"},
		"references":     {"a/prd", "a/prd KEY = ${NEXT}; a/prd NEXT = ${dev.K}; a/dev K = ${bot.prd.KEY}", "remains[a/dev bot/prd]"},
		"referrers":      {"bot/prd", "bot/prd A = x${KEY}; bot/prd B = ${A}; bot/prd C = ${a.prd.K}; a/prd K = ${bot.prd.KEY}; bot/prd D = ${KEY_2}", "breaks[A B C]"},
		"dangling":       {"bot/prd", "bot/prd A = ${KEY}${<key>.prd.B}", "breaks[A]"},
		"unread configs": {"bot/prd", "bot/prd inherits a/prd; a/prd denied; b/prd inherits bot/prd; b/prd denied", "reached[b/prd]unread[a/prd b/prd]"},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world) {
				impact, got := w.impact(c.at, nil), ""
				for i, list := range []any{impact.Reached, impact.InheritedFrom, impact.RemainsIn, impact.Breaks, impact.Unread} {
					if text := fmt.Sprint(list); text != "[]" {
						got += []string{"reached", "inherited", "remains", "breaks", "unread"}[i] + text
					}
				}
				if got != c.want {
					w.t.Errorf("got %s, want %s", got, c.want)
				}
			}, strings.Split(c.lines, ";")...)
		})
	}
}

func TestWhatTheGatewayWouldLose(t *testing.T) {
	for name, c := range map[string]struct{ gateway, lines, loses, unknown string }{
		"its own copy":   {"gw/prd", "gw/prd KEY = <key>; gw/prd A = ${KEY}", "", ""},
		"another name":   {"gw/prd", "gw/prd A = ${bot.prd.OTHER}; bot/prd OTHER = x", "", ""},
		"own override":   {"gw/prd", "gw/prd inherits bot/prd; gw/prd KEY = own", "", ""},
		"dangling, loop": {"gw/prd", "gw/prd A = ${<key>.prd.KEY}${B}; gw/prd B = x${A}", "", ""},
		"same config":    {"Bot/PRD", "bot/prd", "bot/prd is the gateway's own config", ""},
		"branch":         {"bot/prd_gw", "bot/prd_gw", "KEY in bot/prd_gw comes from its root bot/prd", ""},
		"overriding":     {"bot/prd_gw", "bot/prd_gw KEY = own", "may go with it", ""},
		"child":          {"gw/prd", "gw/prd inherits bot/prd", "comes from its parent bot/prd", ""},
		"unread child":   {"gw/prd", "gw/prd inherits bot/prd; gw/prd denied", "takes its secrets from bot/prd", ""},
		"same project":   {"bot/gw", "bot/gw A = x${prd.KEY}", "A in bot/gw refers to KEY in bot/prd", ""},
		"chain": {"gw/prd", "gw/prd A = ${B}; gw/prd B = ${mid.prd.KEY}; mid/prd inherits bot/prd_eu",
			"A in gw/prd refers to B in gw/prd, which refers to KEY in mid/prd, which comes from its parent bot/prd_eu, which comes from its root bot/prd", ""},
		"hidden target": {"gw/prd", "bot/prd KEY restricted <key>; gw/prd A = ${bot.prd.KEY}", "refers to KEY in bot/prd", ""},
		"unread":        {"gw/prd", "gw/prd denied", "", "cannot be checked"},
		"misspelt":      {"bot/typo", "bot/prd", "", "config does not exist"},
		"restricted":    {"gw/prd", "gw/prd A restricted ${bot.prd.KEY}", "", "A in gw/prd is restricted"},
		"unread target": {"gw/prd", "gw/prd A = ${mid.prd.B}; mid/prd B = ${bot.prd.KEY}; mid/prd denied", "", "B in mid/prd, which is in a config that this token cannot read"},
		"unread parent": {"gw/prd", "gw/prd inherits mid/prd; mid/prd B = x; mid/prd denied", "", "may come from its parent mid/prd"},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world) {
				says := func(text, want string) bool { return strings.Contains(text, want) && (text == "") == (want == "") }
				if got := w.impact("bot/prd", new(scope(c.gateway))); !says(got.GatewayLoses, c.loses) || !says(got.GatewayUnknown, c.unknown) {
					w.t.Errorf("got %+v", got)
				}
			}, strings.Split(c.lines, ";")...)
		})
	}
}

func TestImpactReadsEachConfigOnce(t *testing.T) {
	w := newWorld(t, "bot/prd OTHER = x", "gw/prd A = ${bot.prd_0.KEY}", "gw/prd B = ${bot.prd_0.OTHER}")
	const branches = 101 // more than a page
	for i := range branches {
		w.build(fmt.Sprint("bot/prd_", i))
	}
	impacts, err := w.client.ImpactOf(t.Context(), bot, []string{"KEY", "OTHER"}, new(scope("gw/prd")))
	w.expect(err, nil)
	if got := impacts["OTHER"]; len(got.Reached) != branches || !strings.Contains(got.GatewayLoses, "B in gw/prd") {
		t.Errorf("got %+v", got)
	}
	seen := map[dopplerapi.Request]bool{}
	for _, request := range w.Requests() {
		if seen[request] && request.Path != "/v3/configs" {
			t.Errorf("sent twice: %+v", request)
		}
		seen[request] = true
	}
	// The branches' secrets, three pages, two requests each for the root and the gateway, and the place of prd_0.
	if got := len(w.Requests()); got != branches+3+4+1 {
		t.Errorf("%d requests", got)
	}
}

func TestImpactFailsRatherThanGuess(t *testing.T) {
	for _, broken := range []string{"/v3/configs?", "/v3/configs/config?config=prd&project=gw", "project=gw", "config=prd_eu"} {
		w := newWorld(t, "bot/prd_eu", "gw/prd A = x")
		w.onRequest(func(out http.ResponseWriter, r *http.Request) bool {
			if !strings.Contains(r.URL.String(), broken) {
				return false
			}
			_, _ = io.WriteString(out, `{"config": {}, "configs": [{}]}`)
			return true
		})
		_, err := w.client.ImpactOf(t.Context(), bot, []string{"KEY"}, new(scope("gw/prd")))
		w.expectWords(err, "does not look like one from Doppler")
	}
	w := newWorld(t, "bot/prd denied")
	_, err := w.client.ImpactOf(t.Context(), bot, []string{"KEY"}, nil)
	w.expectWords(err, "that the token has access")
}
