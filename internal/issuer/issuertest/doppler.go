package issuertest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var doppler = dialect{
	usualPrefix: "dp.st.prd.",
	mint: func(prefix string) issuer.Credential {
		kind := map[string]string{
			"dp.ct.": "cli", "dp.pt.": "api", "dp.sa.": "service-account", "dp.said.": "service-account", "dp.scim.": "scim", "dp.audit.": "audit",
		}[prefix]
		return issuer.Credential{Kind: "doppler-" + cmp.Or(kind, "service") + "-token", Value: secret.New(prefix + mint.Opaque(43))}
	},
	routes: map[string]func(*Server, *call) reply{
		"GET /v3/me": dopplerMe, "POST /v3/auth/revoke": dopplerRevoke, "POST /v3/auth/cli/revoke": dopplerRevoke,
	},
}

func dopplerError(status int, message string) reply {
	return asJSON(status, object{"success": false, "messages": []string{message}})
}

func dopplerMe(s *Server, in *call) reply {
	switch k := s.admit(in.bearer()); {
	case k == nil, k.is("dp.scim."): // the worst that Doppler might do with a token for another API
		return dopplerError(http.StatusUnauthorized, "Invalid Auth token")
	case k.restricted:
		return dopplerError(http.StatusUnauthorized, "This token may not be used from this address")
	}
	return asJSON(http.StatusOK, object{
		"success": true, "type": "service_token", "name": s.owner, "workplace": object{"name": "Stand-in"},
		"token_preview": "dp.st..." + in.bearer()[len(in.bearer())-6:],
	})
}

func dopplerRevoke(s *Server, in *call) reply {
	var body struct{ Token string }
	refused := dopplerError(http.StatusBadRequest, "This token cannot be revoked here")
	if json.Unmarshal(in.body, &body) != nil || strings.Contains(in.URL.Path, "/cli/") != strings.HasPrefix(body.Token, "dp.ct.") {
		return refused
	}
	return s.revoke(body.Token, asJSON(http.StatusOK, object{"success": true}), refused)
}
