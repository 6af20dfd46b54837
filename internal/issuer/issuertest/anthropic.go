package issuertest

import (
	"net/http"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var anthropic = dialect{
	usualPrefix: "sk-ant-api03-",
	mint: func(prefix string) issuer.Credential {
		kind := "anthropic-api-key"
		if strings.Contains(prefix, "admin") {
			kind = "anthropic-admin-api-key"
		}
		return issuer.Credential{Kind: kind, Value: secret.New(prefix + mint.Opaque(93) + "AA")}
	},
	routes: map[string]func(*Server, *call) reply{"GET /v1/models": anthropicRead, "GET /v1/organizations/me": anthropicRead},
}

func anthropicError(status int, kind string) reply {
	return asJSON(status, object{"type": "error", "error": object{"type": kind, "message": "refused"}})
}

func anthropicRead(s *Server, in *call) reply {
	switch k := s.admit(in.Header.Get("X-Api-Key")); {
	case k == nil, k.is("sk-ant-admin") == (in.URL.Path == "/v1/models"):
		return anthropicError(http.StatusUnauthorized, "authentication_error")
	case k.restricted, in.Header.Get("Anthropic-Version") == "":
		return anthropicError(http.StatusBadRequest, "invalid_request_error")
	case k.is("sk-ant-admin"):
		return asJSON(http.StatusOK, object{"type": "organization", "name": s.owner})
	}
	return asJSON(http.StatusOK, object{"data": []object{}, "has_more": false}).with("Anthropic-Organization-Id", s.owner)
}
