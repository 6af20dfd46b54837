package issuertest

import (
	"net/http"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var slack = dialect{
	usualPrefix: "xoxb-",
	mint: func(prefix string) issuer.Credential {
		number := func() string { return mint.Chars(13, mint.Digits) + "-" }
		kind, rest := "slack-bot-token", number()+number()+mint.Opaque(24)
		switch prefix {
		case "xoxp-":
			kind, rest = "slack-user-token", number()+number()+number()+mint.Hex(32)
		case "xapp-":
			kind, rest = "slack-app-token", "1-A"+mint.Chars(10, mint.Upper)+"-"+number()+mint.Hex(64)
		case "xoxe.xoxb-", "xoxe.xoxp-":
			kind, rest = "slack-rotating-token", "1-"+mint.Opaque(120)
		}
		return issuer.Credential{Kind: kind, Value: secret.New(prefix + rest)}
	},
	routes: map[string]func(*Server, *call) reply{"POST /api/auth.test": slackAuth, "POST /api/auth.revoke": slackAuth},
}

func slackError(code string) reply { return asJSON(http.StatusOK, object{"ok": false, "error": code}) }

func slackAuth(s *Server, in *call) reply {
	switch k := s.keys[in.bearer()]; {
	case k == nil || k.restricted:
		return slackError("invalid_auth")
	case s.admit(in.bearer()) == nil:
		if k.is("xoxb-") {
			return slackError("account_inactive")
		}
		return slackError("token_revoked")
	case in.URL.Path == "/api/auth.revoke":
		return s.revoke(in.bearer(), asJSON(http.StatusOK, object{"ok": true, "revoked": true}), slackError("not_allowed_token_type"))
	}
	return asJSON(http.StatusOK, object{"ok": true, "user": s.owner, "team": "Stand-in"})
}
