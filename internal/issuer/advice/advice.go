// Package advice says where a person revokes a key, for many more vendors than package issuer can ask.
package advice

import "strings"

// General is the advice for a kind that has none of its own.
const General = "revoke it in the settings of the service that issued it, or change the password there"

// HowToRevoke says where a person revokes a key of this kind.
func HowToRevoke(kind string) string {
	for {
		if advice := byKind[kind]; advice != "" {
			return advice
		}
		end := strings.LastIndexByte(kind, '-')
		if end < 0 {
			return General
		}
		kind = kind[:end]
	}
}

const at = "revoke it at https://"

// byKind is keyed by a kind, or by its first words. The longest key wins.
var byKind = map[string]string{
	"anthropic":           at + "platform.claude.com/settings/keys",
	"anthropic-admin":     at + "platform.claude.com/settings/admin-keys",
	"anthropic-oauth":     at + "claude.ai/settings/claude-code",
	"anthropic-refresh":   at + "claude.ai/settings/claude-code",
	"anthropic-session":   "end the session in the settings of its Claude account",
	"atlassian":           at + "id.atlassian.com/manage-profile/security/api-tokens",
	"aws":                 "at https://console.aws.amazon.com/iam, deactivate it among its user's credentials, or revoke its role's sessions",
	"aws-sso":             "end the user's session in IAM Identity Center",
	"circleci-personal":   at + "app.circleci.com/settings/user/tokens",
	"cloudflare-api":      at + "dash.cloudflare.com/profile/api-tokens",
	"crates-io":           at + "crates.io/settings/tokens",
	"datadog-api":         at + "app.datadoghq.com/organization-settings/api-keys, or that page of your Datadog site",
	"datadog-application": at + "app.datadoghq.com/organization-settings/application-keys, or that page of your Datadog site",
	"digitalocean-pat":    at + "cloud.digitalocean.com/account/api/tokens",
	"doppler":             "revoke it among the tokens of its config, user or service account at https://dashboard.doppler.com",
	"gcp-gemini":          at + "aistudio.google.com/app/apikey",
	"github":              at + "github.com/settings/tokens, or that page of your own server",
	"github-app":          "revoke a user's token at https://github.com/settings/apps/authorizations; an installation's expires within an hour",
	"github-fine-grained": at + "github.com/settings/personal-access-tokens, or that page of your own server",
	"github-oauth":        at + "github.com/settings/applications, or that page of your own server",
	"github-refresh":      at + "github.com/settings/apps/authorizations, or that page of your own server",
	"gitlab":              "revoke it in the GitLab settings of the user, project or group that it belongs to",
	"gitlab-pat":          at + "gitlab.com/-/user_settings/personal_access_tokens, that page of your own instance, or among its project's or group's access tokens",
	"groq":                at + "console.groq.com/keys",
	"heroku":              at + "dashboard.heroku.com/account",
	"huggingface":         at + "huggingface.co/settings/tokens",
	"linear-api":          at + "linear.app/settings/account/security",
	"mailgun":             at + "app.mailgun.com/settings/api_security",
	"netlify":             at + "app.netlify.com/user/applications#personal-access-tokens",
	"notion":              "replace its integration's secret at https://www.notion.so/profile/integrations",
	"npm":                 at + "www.npmjs.com/settings/~/tokens",
	"openai":              at + "platform.openai.com/api-keys, or an admin key at https://platform.openai.com/settings/organization/admin-keys",
	"openrouter":          at + "openrouter.ai/settings/keys",
	"pagerduty":           "revoke it in PagerDuty under Integrations, API Access Keys, or a user's key in that user's settings",
	"private-key":         "remove its public half, or revoke its certificate, wherever that is trusted",
	"pulumi":              at + "app.pulumi.com/account/tokens",
	"pypi":                at + "pypi.org/manage/account/#api-tokens",
	"sendgrid":            at + "app.sendgrid.com/settings/api_keys",
	"sentry":              at + "sentry.io/settings/account/api/auth-tokens/, or an organization's token in its settings",
	"slack":               "revoke it in its app's settings at https://api.slack.com/apps",
	"slack-session":       "sign its user out of all Slack sessions",
	"slack-webhook":       "remove the webhook in its app's settings at https://api.slack.com/apps",
	"snyk":                at + "app.snyk.io/account",
	"stripe-access":       at + "dashboard.stripe.com/apikeys",
	"tailscale":           at + "login.tailscale.com/admin/settings/keys",
	"vault":               "revoke it with `vault token revoke`, signed in as an operator",
	"vault-batch":         "it stops working when it expires, or when its parent token is revoked",
	"vercel-api":          at + "vercel.com/account/tokens",
	"vercel-personal":     at + "vercel.com/account/tokens",
}
