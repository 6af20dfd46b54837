package issuertest

import (
	"net/http"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var vault = dialect{
	usualPrefix: "hvs.",
	mint: func(prefix string) issuer.Credential {
		if prefix == "hvb." {
			return issuer.Credential{Kind: "vault-batch-token", Value: secret.New(prefix + mint.Opaque(140))}
		}
		return issuer.Credential{Kind: "vault-service-token", Value: secret.New(prefix + mint.Opaque(91))}
	},
	routes: map[string]func(*Server, *call) reply{"GET /v1/auth/token/lookup-self": vaultSelf, "POST /v1/auth/token/revoke-self": vaultSelf},
}

func vaultError(status int, message string) reply {
	return asJSON(status, object{"errors": []string{message}})
}

func vaultSelf(s *Server, in *call) reply {
	token := in.Header.Get("X-Vault-Token")
	denied := vaultError(http.StatusForbidden, "1 error occurred:\n\t* permission denied\n\n")
	switch k := s.admit(token); {
	case k == nil:
		return vaultError(http.StatusForbidden, "2 errors occurred:\n\t* permission denied\n\t* invalid token\n\n")
	case k.restricted:
		return denied
	case in.Method == http.MethodGet:
		return asJSON(http.StatusOK, object{"data": object{"id": token, "display_name": s.owner, "type": "service", "policies": []string{"default"}, "num_uses": 0}})
	case k.is("hvb."):
		return vaultError(http.StatusBadRequest, "batch tokens cannot be revoked")
	}
	return s.revoke(token, noContent, denied)
}
