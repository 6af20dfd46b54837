package issuertest

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// Below /api/v3 it is an Enterprise Server.
var github = dialect{
	usualPrefix: "ghp_",
	mint: func(prefix string) issuer.Credential {
		if prefix == "github_pat_" {
			return issuer.Credential{Kind: "github-fine-grained-pat", Value: secret.New(prefix + mint.Opaque(22) + "_" + mint.Opaque(59))}
		}
		kind := map[string]string{"ghp_": "pat", "gho_": "oauth", "ghu_": "app-token", "ghs_": "app-token", "ghr_": "refresh-token"}[prefix]
		return issuer.Credential{Kind: "github-" + kind, Value: secret.New(prefix + mint.Opaque(36))}
	},
	routes: map[string]func(*Server, *call) reply{
		"GET /user": githubSelf, "GET /api/v3/user": githubSelf,
		"GET /installation/repositories": githubSelf, "GET /api/v3/installation/repositories": githubSelf,
		"DELETE /installation/token": githubSelf, "DELETE /api/v3/installation/token": githubSelf,
		"POST /credentials/revoke": githubRevoke, "POST /api/v3/credentials/revoke": githubRevoke,
	},
}

func githubError(status int, message string) reply { return asJSON(status, object{"message": message}) }

func githubSelf(s *Server, in *call) reply {
	forbidden := githubError(http.StatusForbidden, "Resource not accessible by integration")
	switch k := s.admit(in.bearer()); {
	case k == nil || k.is("ghr_"):
		return githubError(http.StatusUnauthorized, "Bad credentials")
	case k.restricted:
		return githubError(http.StatusForbidden, "API rate limit exceeded")
	case k.is("ghs_") != strings.Contains(in.URL.Path, "/installation/"):
		return forbidden
	case in.Method == http.MethodDelete:
		return s.revoke(in.bearer(), noContent, forbidden)
	case k.is("ghs_"):
		return asJSON(http.StatusOK, object{"total_count": 1, "repositories": []object{{"owner": object{"login": s.owner}}}})
	}
	return asJSON(http.StatusOK, object{"login": s.owner})
}

func githubRevoke(s *Server, in *call) reply {
	var body struct{ Credentials []string }
	enterprise := strings.HasPrefix(in.URL.Path, "/api/v3/")
	invalid := githubError(http.StatusUnprocessableEntity, "Validation Failed")
	switch {
	case enterprise && s.admit(in.bearer()) == nil:
		return githubError(http.StatusUnauthorized, "Requires authentication")
	case !enterprise && in.Header.Get("Authorization") != "":
		return githubError(http.StatusForbidden, "Forbidden")
	case json.Unmarshal(in.body, &body) != nil || len(body.Credentials) != 1:
		return invalid
	}
	if k := s.keys[body.Credentials[0]]; k != nil && (k.is("ghs_") || enterprise && !k.is("ghp_") && !k.is("github_pat_")) {
		return invalid
	}
	return s.revoke(body.Credentials[0], asJSON(http.StatusAccepted, object{}), invalid)
}
