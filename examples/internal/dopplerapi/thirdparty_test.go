//go:build thirdparty

package dopplerapi_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// A cli is Doppler's own, with a scratch home and no other environment.
type cli struct {
	t           *testing.T
	home, token string
	flags       []string
}

func newCLI(t *testing.T, api *dopplerapi.API, token string) cli {
	h := fixture.New(t)
	_, err := exec.LookPath("doppler")
	h.Must(err)
	h.Write("/home/agent/.doppler/.doppler.yaml", "analytics: {disable: true}\n")
	return cli{t, h.Path("/home/agent"), token, []string{"--no-check-version", "--attempts", "1", "--api-host", h.Serve(api.ServeHTTP)}}
}

func (c cli) try(args ...string) (string, error) {
	cmd := exec.Command("doppler", slices.Concat(c.flags, args)...)
	// A request for any address but loopback goes to a proxy that is not there.
	cmd.Env = []string{
		"HOME=" + c.home, "PATH=/usr/bin:/bin", "HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9",
		"DOPPLER_TOKEN=" + c.token, "DOPPLER_PROJECT=bot", "DOPPLER_CONFIG=prd",
	}
	cmd.Dir = c.home
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (c cli) run(args ...string) string {
	c.t.Helper()
	output, err := c.try(args...)
	if err != nil {
		c.t.Fatalf("doppler %s: %v: %s", args[0], err, output)
	}
	return output
}

func TestDopplersCLIRunsAProgramWithTheSecrets(t *testing.T) {
	api, key := dopplerapi.New(), mint.Opaque(32)
	api.AddConfig("bot", "prd")
	api.SetRestricted("bot", "prd", "KEY", key)
	api.Set("bot", "prd", "HEADER", "Bearer ${KEY}")
	agent := newCLI(t, api, api.ServiceToken("bot", "prd"))
	// The second run is answered with 304, and the third comes from the fallback file.
	for _, down := range []bool{false, false, true} {
		api.SetDown(down)
		if got := agent.run("run", "--", "printenv", "HEADER", "DOPPLER_ENVIRONMENT"); !strings.HasSuffix(got, "Bearer "+key+"\nprd\n") {
			t.Errorf("down %v: got %q", down, got)
		}
	}
	if requests := api.Requests(); len(requests) != 3 || !requests[0].Dynamic {
		t.Errorf("got %+v", requests)
	}
}

func TestDopplersCLISetsGetsAndDeletes(t *testing.T) {
	api, key := dopplerapi.New(), mint.Opaque(32)
	api.AddConfig("bot", "prd")
	operator, agent := newCLI(t, api, api.OperatorToken()), newCLI(t, api, api.ServiceToken("bot", "prd"))
	operator.run("secrets", "set", "KEY="+key, "ALIAS=${KEY}")
	operator.run("secrets", "notes", "set", "KEY", "from the vendor")
	if got := agent.run("secrets", "get", "ALIAS", "--plain"); got != key+"\n" {
		t.Errorf("got %q", got)
	}
	for want, args := range map[string][]string{
		"from the vendor": {"secrets", "get", "KEY"}, "ALIAS": {"secrets", "--only-names"},
		"personal": {"me"}, "bot": {"projects"}, "prd": {"configs"},
	} {
		if got := operator.run(append(args, "--json")...); !strings.Contains(got, want) {
			t.Errorf("%v: got %q", args, got)
		}
	}
	if got, err := agent.try("secrets", "delete", "KEY", "--yes"); err == nil || !strings.Contains(got, "cannot write") {
		t.Errorf("a read-only token's delete: %v: %s", err, got)
	}
	operator.run("secrets", "delete", "KEY", "--yes")
	if got := api.Computed("bot", "prd"); !maps.Equal(got, map[string]string{"ALIAS": "${KEY}"}) {
		t.Errorf("got %v", got)
	}
}
