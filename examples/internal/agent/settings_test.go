package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/examples/internal/dopplerfetch"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestAnOutageBringsBackAnOldKeyFromTheFallbackFile(t *testing.T) {
	h, api, old := fixture.New(t), dopplerapi.New(), mint.GitHub()
	api.AddConfig("bot", "prd")
	api.Set("bot", "prd", "GITHUB_TOKEN", old)
	url := h.Serve(api.ServeHTTP)
	logIn := func(token string) {
		h.Write(".doppler/.doppler.yaml", fmt.Sprintf("scoped: {/: {token: %s, api-host: %q, enclave.project: bot, enclave.config: prd}}", token, url))
	}
	logIn(api.ServiceToken("bot", "prd"))
	for _, down := range []bool{false, true} {
		api.SetDown(down)
		if secrets, err := fetchSecrets(t.Context(), h.Root); err != nil || secrets["GITHUB_TOKEN"] != old {
			t.Fatalf("with Doppler down: %v, the first key was not loaded: %v", down, err)
		}
		api.Set("bot", "prd", "GITHUB_TOKEN", mint.GitHub())
	}
	if caches, _ := filepath.Glob(h.Root + "/.doppler/fallback/.secrets-*.json"); len(caches) != 1 {
		t.Errorf("the fallback files are %q", caches)
	}

	api.SetDown(false)
	logIn(mint.Doppler("st.prd"))
	if _, err := fetchSecrets(t.Context(), h.Root); !errors.Is(err, dopplerfetch.ErrRefused) {
		t.Errorf("an unknown token gave %v", err)
	}
}
