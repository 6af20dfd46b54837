package expiry_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/scan/internal/expiry"
)

// In each file, the names of the keys say what is wanted: ENDS at end, LATER at later, NEVER, and OPEN or OTHER unknown.
var logins = map[string]struct{ file, text string }{
	"Claude Code": {".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"ENDS","refreshToken":"OPEN","expiresAt":MILLIS},
		"mcpOAuth":{"a.b":{"accessToken":"LATER","expiresAt":"AFTER"},"a":{"accessToken":"OTHER"}}}`},
	"Gemini":      {".gemini/oauth_creds.json", `{"access_token":"ENDS","refresh_token":"OPEN","token_type":"Bearer","expiry_date":MILLIS}`},
	"Gemini MCP":  {".gemini/mcp-oauth-tokens.json", `[{"token":{"accessToken":"ENDS","expiresAt":MILLIS}},{"token":{"accessToken":"OPEN"}}]`},
	"opencode":    {".local/share/opencode/auth.json", `{"a":{"access":"ENDS","refresh":"OPEN","expires":MILLIS},"b":{"key":"OTHER"}}`},
	"AWS SSO":     {".aws/sso/cache/a.json", `{"accessToken":"ENDS","expiresAt":"ISO","refreshToken":"OPEN","clientSecret":"LATER","registrationExpiresAt":"AFTER"}`},
	"old AWS SSO": {".aws/sso/cache/a.json", `{"accessToken":"ENDS","expiresAt":"2031-03-04T05:06:07UTC","clientSecret":"OPEN"}`},
	"AWS role":    {".aws/cli/cache/a.json", `{"Credentials":{"SecretAccessKey":"ENDS","SessionToken":"ENDS2","Expiration":"2031-03-04T06:06:07+01:00"}}`},
	"AWS profiles": {".aws/credentials", "[a]\naws_secret_access_key = ENDS\naws_session_token = ENDS2\naws_expiration = ISO\n" +
		"[b]\naws_secret_access_key = OPEN\nexpiration = ISO\n"},
	"AWS variables": {".env", "AWS_SECRET_ACCESS_KEY=ENDS\nAWS_SESSION_TOKEN=ENDS2\nAWS_CREDENTIAL_EXPIRATION=ISO\nACCESS_TOKEN=OPEN\n"},
	"Google":        {".config/gcloud/legacy_credentials/a/adc.json", `{"token":"ENDS","refresh_token":"OPEN","client_secret":"OTHER","expiry":"2031-03-04T05:06:07.123456Z"}`},
	"Azure": {".azure/msal_token_cache.json", `{"AccessToken":{"a":{"credential_type":"AccessToken","secret":"ENDS","expires_on":"SECONDS","extended_expires_on":"AFTER"}},
		"RefreshToken":{"a":{"credential_type":"RefreshToken","secret":"OPEN","expires_on":"SECONDS"}}}`},
	"old Azure": {".azure/accessTokens.json", `[{"accessToken":"ENDS","refreshToken":"OPEN","expiresIn":3599,"expiresOn":"2031-03-04 05:06:07.5"}]`},
	"kubeconfig": {".kube/config", "users:\n- user:\n    token: LASTING\n    auth-provider:\n      config:\n        access-token: ENDS\n" +
		"        refresh-token: OPEN\n        client-secret: OTHER\n        expiry: ISO\n        expiry-key: '{.credential.token_expiry}'\n"},
	"Hugging Face":       {".cache/huggingface/stored_tokens", "[a]\nhf_token = ENDS\nrefresh_token = OPEN\nexpires_at = SECONDS\n"},
	"JSON in a value":    {".config/rclone/rclone.conf", "[a]\nclient_secret = OTHER\n" + `token = {"access_token":"ENDS","refresh_token":"OPEN","expiry":"ISO"}`},
	"a date for each":    {"a.json", `{"accessToken":"ENDS","accessTokenExpiresAt":SECONDS,"refreshToken":"LATER","refreshTokenExpiresAt":"AFTER"}`},
	"only the refresh's": {"a.json", `{"access_token":"OPEN","refresh_token":"ENDS","refresh_expires_at":SECONDS}`},
	"registration":       {".mcp-auth/v/a_client_info.json", `{"client_secret":"NEVER","client_secret_expires_at":0}`},
	"refresh alone":      {"a.json", `{"refresh_token":"OPEN","client_secret":"OTHER","api_key":"LASTING","expires_at":SECONDS,"token_expiry":SECONDS}`},
	"one value as both":  {"a.json", `{"access_token":"OPEN","refresh_token":"OPEN","expires_at":SECONDS}`},
	"two tokens":         {"a.json", `{"token":"OPEN","access_token":"ENDS","token_expiry":SECONDS}`},
	"strangers":          {".env", "GITHUB_TOKEN=OPEN\nEXPIRES=ISO\nAPI_KEY=ENDS\nAPI_KEY_EXPIRES=ISO\n"},
	"two dates":          {"a.json", `{"access_token":"OPEN","expires_at":SECONDS,"expiry":"AFTER"}`},
	"two documents":      {"a.yaml", "access_token: OPEN\n---\naccess_token: OTHER\nexpiry: ISO\n"},
	"a duration":         {"a.json", `{"a":{"access_token":"OPEN","expires_in":SECONDS},"b":{"access_token":"OTHER","expires":3600}}`},
	"absurd":             {"a.json", `[{"access_token":"OPEN","expiry":"0001-01-01T00:00:00Z"},{"access_token":"OTHER","expires":9007199254740991},{"access_token":"LASTING","expires":"NaN"}]`},
}

func TestLoginFiles(t *testing.T) {
	wanted := map[string]expiry.Expiry{
		"ENDS2": {Expires: end, Source: "login file"}, "ENDS": {Expires: end, Source: "login file"}, "LATER": {Expires: later, Source: "login file"},
		"NEVER": {Never: true, Source: "login file"}, "OPEN": unknown, "OTHER": unknown, "LASTING": unknown,
	}
	for name, c := range logins {
		pairs := []string{"MILLIS", fmt.Sprint(end.UnixMilli()), "SECONDS", fmt.Sprint(end.Unix()), "ISO", end.Format(time.RFC3339), "AFTER", later.Format(time.RFC3339)}
		values := map[string]string{}
		for key := range strings.FieldsSeq("ENDS2 ENDS LATER NEVER OPEN OTHER LASTING") {
			if strings.Contains(c.text, key) {
				values[key] = mint.Opaque(40)
				pairs = append(pairs, key, values[key])
			}
		}
		lives := swept(c.file, strings.NewReplacer(pairs...).Replace(c.text))
		for key, value := range values {
			if got, found := lives[value]; !found || got != wanted[key] {
				t.Errorf("%s, %s: found %t, got %v", name, key, found, got)
			}
		}
	}
}

func TestAFileCannotShortenAJWT(t *testing.T) {
	token := mint.JWT()
	if got := swept("a.json", fmt.Sprintf(`{"access_token":%q,"expires_at":%d}`, token, end.Unix()))[token]; !got.Never {
		t.Errorf("got %v", got)
	}
}

func TestAFileThatHasChangedSaysNothing(t *testing.T) {
	text := fmt.Appendf(nil, `{"access_token":%q,"expires_at":%d}`, mint.Opaque(40), end.Unix())
	for _, format := range []formats.Format{formats.JSON, formats.TOML, ""} {
		if got := expiry.Of(secret.New(mint.Opaque(40)), format, "access_token", text); got != unknown {
			t.Errorf("%q: got %v", format, got)
		}
	}
}
