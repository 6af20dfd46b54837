package dopplerapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/secret"
)

func TestFetchableListsNamesAndReadsNoValue(t *testing.T) {
	w := newWorld(t, "bot/prd A = x", "gw/prd B = y", "hr/prd C = z", "hr/prd denied")
	for token, want := range map[string]string{w.ServiceToken("gw", "prd"): "map[/:[B]]", w.CLIToken(): "map[bot/prd:[A KEY] gw/prd:[B]]"} {
		client, err := doppler.New(w.url, secret.New(token))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := client.Fetchable(t.Context(), &bot); err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
	for _, request := range w.Requests() {
		if text := fmt.Sprint(request); strings.Contains(text, "/secret") && !strings.Contains(text, "/secrets/names") {
			t.Errorf("it asked for %s", text)
		}
	}
}
