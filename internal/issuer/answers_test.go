package issuer_test

import (
	"fmt"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
)

func TestWhatEachAnswerProves(t *testing.T) {
	const live, dead, unknown = issuer.Live, issuer.Dead, issuer.Unknown
	awsError := func(code string) string {
		return "<ErrorResponse><Error><Code>" + code + "</Code></Error></ErrorResponse>"
	}
	for _, c := range []struct {
		name, prefix string
		status       int
		body         string
		want         issuer.State
		why          string
	}{
		{"doppler", "", 200, `{"type":"personal"}`, live, ""},
		{"doppler", "", 401, `{"success":false,"messages":["Invalid Service token"]}`, dead, ""},
		{"doppler", "", 401, `{"success":false,"messages":["This token has expired"]}`, dead, ""},
		{"doppler", "", 401, `{"success":false,"messages":["Invalid IP address for this token"]}`, unknown, ""},
		{"doppler", "", 401, `{"messages":["Invalid Auth token"]}`, unknown, ""},
		{"doppler", "", 403, `{"success":false,"messages":["Invalid Auth token"]}`, unknown, ""},
		{"doppler", "", 429, `{"success":false,"messages":["Invalid Auth token"]}`, unknown, "limiting"},
		{"doppler", "dp.audit.", 401, `{"success":false,"messages":["Invalid Auth token"]}`, unknown, "another API"},

		{"vault", "", 200, `{"data":{"policies":["default"],"num_uses":2}}`, live, "used one"},
		{"vault", "", 403, `{"errors":["permission denied","invalid token"]}`, dead, ""},
		{"vault", "", 403, `{"errors":["permission denied"]}`, unknown, "default policy"},
		{"vault", "", 500, `{"errors":["invalid token"]}`, unknown, "failing"},
		{"vault", "", 412, `{"errors":["required index state not present"]}`, unknown, ""},
		{"vault", "", 503, `{"errors":["Vault is sealed"]}`, unknown, "sealed"},

		{"slack", "xapp-", 200, `{"ok":true,"app_name":"bot"}`, live, ""},
		{"slack", "", 200, `{"ok":false,"error":"token_revoked"}`, dead, "revoked"},
		{"slack", "", 200, `{"ok":false,"error":"token_expired"}`, dead, "expired"},
		{"slack", "", 200, `{"ok":false,"error":"account_inactive"}`, dead, "deactivated"},
		{"slack", "", 200, `{"ok":false,"error":"invalid_auth"}`, unknown, "address"},
		{"slack", "", 200, `{"ok":false,"error":"not_authed"}`, unknown, ""},
		{"slack", "", 200, `{"ok":false,"error":"ratelimited"}`, unknown, ""},
		{"slack", "", 500, `{"ok":false,"error":"token_revoked"}`, unknown, ""},

		{"github", "ghs_", 200, `{"total_count":0,"repositories":[]}`, live, ""},
		{"github", "", 401, `{"message":"Bad credentials"}`, dead, ""},
		{"github", "", 401, `{"message":"Requires authentication"}`, unknown, ""},
		{"github", "", 403, `{"message":"Bad credentials"}`, unknown, "rate limit"},
		{"github", "ghr_", 401, `{"message":"Bad credentials"}`, unknown, "refresh token"},

		{"gitlab", "", 200, `{"active":true}`, live, ""},
		{"gitlab", "", 401, `{"message":"401 Unauthorized"}`, dead, ""},
		{"gitlab", "", 401, `{"error":"invalid_token","error_description":"Token is expired."}`, dead, ""},
		{"gitlab", "", 401, `{"error":"dpop_error"}`, unknown, ""},
		{"gitlab", "", 400, `{"message":"400 Bad request"}`, unknown, ""},
		{"gitlab", "", 403, `{"message":"403 Forbidden"}`, unknown, ""},

		{"aws", "", 403, awsError("InvalidClientTokenId"), dead, ""},
		{"aws", "", 403, awsError("SignatureDoesNotMatch"), unknown, "signature"},
		{"aws", "", 403, awsError("AccessDenied"), unknown, ""},
		{"aws", "", 400, awsError("Throttling"), unknown, "limiting"},
		{"aws", "ASIA", 403, awsError("InvalidClientTokenId"), unknown, "session token"},
		{"aws", "ASIA", 403, awsError("ExpiredToken"), unknown, "expired"},

		{"openai", "", 401, `{"error":{"code":"invalid_api_key"}}`, dead, ""},
		{"openai", "", 401, `{"error":{"code":"invalid_api_key","message":"Missing scopes: x"}}`, unknown, "restricted"},
		{"openai", "", 403, `{"error":"Missing scopes: x"}`, unknown, "restricted"},
		{"openai", "", 401, `{"error":{"code":"ip_not_authorized"}}`, unknown, ""},
		{"openai", "", 429, `{"error":{"code":"insufficient_quota"}}`, unknown, ""},

		{"anthropic", "", 401, `{"type":"error","error":{"type":"authentication_error"}}`, dead, ""},
		{"anthropic", "", 403, `{"type":"error","error":{"type":"permission_error"}}`, unknown, ""},
		{"anthropic", "", 404, `{"type":"error","error":{"type":"not_found_error"}}`, unknown, ""},
		{"anthropic", "", 529, `{"type":"error","error":{"type":"overloaded_error"}}`, unknown, "failing"},
	} {
		t.Run(fmt.Sprint(c.name, "/", c.status), func(t *testing.T) {
			w := newWorld(t, c.name, c.prefix)
			w.front(canned(c.status, c.body))
			w.check(c.want, c.why)
		})
	}
}
