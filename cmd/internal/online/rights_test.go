package online

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

func TestWhatDopplerSaysOfAKeptToken(t *testing.T) {
	token := mint.Doppler("st.prd")
	for _, c := range []struct {
		name, value    string
		status         int
		verdict, names string
	}{
		{"an answer that echoes the token", token, http.StatusOK, inventory.RightsAsDeclared, "PORT " + secret.Redacted},
		{"a refusal", token, http.StatusUnauthorized, inventory.RightsNotProved, ""},
		{"another issuer's key", mint.GitHub(), http.StatusOK, inventory.RightsNotProved, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") != "Bearer "+token || !strings.HasSuffix(r.URL.Path, "/names") {
					t.Errorf("%s was called, or with another key", r.URL.Path)
				}
				w.WriteHeader(c.status)
				_, _ = fmt.Fprintf(w, `{"success": true, "names": ["PORT", "DOPPLER_CONFIG", %q]}`, token)
			}))
			defer server.Close()
			row := inventory.Row{Fingerprint: "f", Kind: "doppler-service-token", Rights: &inventory.Rights{Of: declared.RightsInDoppler}}
			got := AskRights(t.Context(), declared.Settings{DopplerHost: server.URL}, []inventory.Row{row}, map[string]secret.Value{"f": secret.New(c.value)}, "")["f"]
			if got.Verdict != c.verdict || strings.Join(got.Names, " ") != c.names || strings.Contains(got.Why, token) {
				t.Errorf("%+v", got)
			}
		})
	}
}
