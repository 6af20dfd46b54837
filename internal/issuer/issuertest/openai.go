package issuertest

import (
	"encoding/base64"
	"net/http"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var openai = dialect{
	usualPrefix: "sk-proj-",
	mint: func(prefix string) issuer.Credential {
		half := 74
		if prefix == "sk-" {
			half = 20
		}
		middle := base64.StdEncoding.EncodeToString([]byte("OpenAI"))
		return issuer.Credential{Kind: "openai-api-key", Value: secret.New(prefix + mint.Opaque(half) + middle + mint.Opaque(half))}
	},
	routes: map[string]func(*Server, *call) reply{"GET /v1/models": openaiList, "GET /v1/organization/projects": openaiList},
}

func openaiList(s *Server, in *call) reply {
	switch k := s.admit(in.bearer()); {
	case k == nil: // OpenAI echoes only the ends of the key
		return asJSON(http.StatusUnauthorized, object{"error": object{"code": "invalid_api_key", "message": "Incorrect API key provided: " + in.bearer()}})
	case k.restricted, k.is("sk-admin-") == (in.URL.Path == "/v1/models"):
		return asJSON(http.StatusUnauthorized, object{"error": object{"code": nil, "message": "Missing scopes: api.model.read"}})
	}
	return asJSON(http.StatusOK, object{"object": "list", "data": []object{}}).with("OpenAI-Organization", s.owner)
}
