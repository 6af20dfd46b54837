package issuertest

import (
	"net/http"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var gitlab = dialect{
	usualPrefix: "glpat-",
	mint: func(prefix string) issuer.Credential {
		return issuer.Credential{Kind: "gitlab-pat", Value: secret.New(prefix + mint.Opaque(20))}
	},
	routes: map[string]func(*Server, *call) reply{
		"GET /api/v4/personal_access_tokens/self": gitlabSelf, "DELETE /api/v4/personal_access_tokens/self": gitlabSelf,
	},
}

func gitlabInvalid(description string) reply {
	return asJSON(http.StatusUnauthorized, object{"error": "invalid_token", "error_description": description})
}

func gitlabSelf(s *Server, in *call) reply {
	token := in.Header.Get("PRIVATE-TOKEN")
	switch k := s.keys[token]; {
	case k == nil:
		return asJSON(http.StatusUnauthorized, object{"message": "401 Unauthorized"})
	case s.admit(token) == nil:
		return gitlabInvalid("Token was revoked.")
	case k.restricted:
		return gitlabInvalid("impersonation was disabled.")
	case in.Method == http.MethodDelete:
		return s.revoke(token, noContent, asJSON(http.StatusBadRequest, object{"message": "400 Bad request"}))
	}
	return asJSON(http.StatusOK, object{"name": s.owner, "user_id": 7, "active": true, "revoked": false, "scopes": []string{"api"}})
}
