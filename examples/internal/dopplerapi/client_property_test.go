package dopplerapi_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/property"
)

// Only a later config inherits from an earlier one, so that there is no loop.
var someConfigs = []doppler.Scope{scope("a/prd"), scope("a/prd_x"), scope("b/prd"), scope("a/dev"), scope("b/prd_x"), scope("c/prd")}

// drawWorkplace returns one in which the token can read KEY in the config at.
func drawWorkplace(t *rapid.T, at doppler.Scope) *dopplerapi.API {
	api, oneIn := dopplerapi.New(), func(n int) bool { return rapid.IntRange(1, n).Draw(t, "chance") == n }
	api.SetQuirks(dopplerapi.Quirks{
		RootDeleteTakesOverrides: oneIn(2), OriginalValueIsComputed: oneIn(2),
		DeleteInherited: dopplerapi.InheritedDelete(rapid.IntRange(0, 2).Draw(t, "inherited")),
	})
	raws := rapid.StringMatching(`one|two|x?\$\{(([abc]\.)?(prd|prd_x|dev)\.)?(KEY|OTHER)\}`)
	for i, c := range someConfigs {
		api.AddConfig(c.Project, c.Config)
		for _, parent := range someConfigs[:i] {
			if oneIn(5) {
				api.Inherit(c.Project, c.Config, parent.Project, parent.Config)
			}
		}
		for _, name := range []string{"KEY", "OTHER"} {
			if oneIn(20) {
				api.SetRestricted(c.Project, c.Config, name, raws.Draw(t, "raw"))
			} else if oneIn(2) {
				api.Set(c.Project, c.Config, name, raws.Draw(t, "raw"))
			}
		}
		if c != at && oneIn(20) {
			api.Deny(c.Project, c.Config)
		}
	}
	if _, ok := api.Computed(at.Project, at.Config)["KEY"]; !ok {
		api.Set(at.Project, at.Config, "KEY", "one")
	}
	return api
}

func TestNoDeleteHarmsTheGatewayUnannounced(t *testing.T) {
	var current atomic.Pointer[dopplerapi.API]
	url := fixture.New(t).Serve(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) })
	property.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		at := rapid.SampledFrom(someConfigs).Draw(t, "at")
		api := drawWorkplace(t, at)
		current.Store(api)
		client, err := doppler.New(url, secret.New(api.OperatorToken()))
		must(err)
		before, foreseen := map[doppler.Scope]map[string]string{}, map[doppler.Scope]doppler.Impact{}
		for _, gateway := range someConfigs {
			impacts, err := client.ImpactOf(t.Context(), at, []string{"KEY"}, &gateway)
			must(err)
			before[gateway], foreseen[gateway] = api.Computed(gateway.Project, gateway.Config), impacts["KEY"]
		}
		secrets, err := client.Secrets(t.Context(), at)
		must(err)
		if err := client.Delete(t.Context(), at, secrets["KEY"]); !errors.Is(err, doppler.ErrStillListed) {
			must(err)
		} else if impact := foreseen[at]; len(impact.InheritedFrom)+len(impact.Unread) == 0 {
			t.Fatalf("still listed after %+v", impact)
		}
		for gateway, impact := range foreseen {
			after := api.Computed(gateway.Project, gateway.Config)
			for name, value := range before[gateway] {
				// A reference that already dangled or looped had no value to lose.
				if after[name] != value && !strings.Contains(value, "${") && impact.GatewayLoses == "" && impact.GatewayUnknown == "" {
					t.Fatalf("%s went from %v to %v after %+v", gateway, before[gateway], after, impact)
				}
			}
			// Behind a config that the token cannot read, there may be more.
			lost := gateway != at && before[gateway]["KEY"] != "" && after["KEY"] == ""
			if lost && impact.GatewayUnknown == "" && len(impact.Unread) == 0 && !slices.Contains(impact.Reached, gateway) {
				t.Fatalf("%s lost the name after %+v", gateway, impact)
			}
		}
	})
}
