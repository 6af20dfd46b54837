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
	"airtable-personnal":  at + "airtable.com/create/tokens",
	"aiven":               at + "console.aiven.io/profile/tokens",
	"anthropic":           at + "platform.claude.com/settings/keys",
	"anthropic-admin":     at + "platform.claude.com/settings/admin-keys",
	"anthropic-oauth":     at + "claude.ai/settings/claude-code",
	"anthropic-refresh":   at + "claude.ai/settings/claude-code",
	"anthropic-session":   "end the session in the settings of its Claude account",
	"apify":               at + "console.apify.com/settings/integrations",
	"atlassian":           at + "id.atlassian.com/manage-profile/security/api-tokens",
	"aws":                 "at https://console.aws.amazon.com/iam, deactivate it among its user's credentials, or revoke its role's sessions",
	"aws-sso":             "end the user's session in IAM Identity Center",
	"brave-search":        at + "api-dashboard.search.brave.com/app/keys",
	"buildkite-user":      at + "buildkite.com/user/api-access-tokens",
	"cartesia":            at + "play.cartesia.ai/keys",
	"circleci-personal":   at + "app.circleci.com/settings/user/tokens",
	"civo":                at + "dashboard.civo.com/security",
	"clerk":               at + "dashboard.clerk.com/last-active?path=api-keys",
	"clickup":             at + "app.clickup.com/settings/apps",
	"cloudflare-api":      at + "dash.cloudflare.com/profile/api-tokens",
	"cohere":              at + "dashboard.cohere.com/api-keys",
	"crates-io":           at + "crates.io/settings/tokens",
	"cursor":              at + "cursor.com/dashboard",
	"datadog-api":         at + "app.datadoghq.com/organization-settings/api-keys, or that page of your Datadog site",
	"datadog-application": at + "app.datadoghq.com/organization-settings/application-keys, or that page of your Datadog site",
	"deepseek":            at + "platform.deepseek.com/api_keys",
	"deno":                at + "dash.deno.com/account#access-tokens",
	"devin":               at + "app.devin.ai/settings/api-keys",
	"digitalocean-pat":    at + "cloud.digitalocean.com/account/api/tokens",
	"dockerhub-personal":  at + "app.docker.com/settings/personal-access-tokens",
	"doppler":             "revoke it among the tokens of its config, user or service account at https://dashboard.doppler.com",
	"elastic-cloud":       at + "cloud.elastic.co/account/keys",
	"fal":                 at + "fal.ai/dashboard/keys",
	"fastly":              at + "manage.fastly.com/account/personal/tokens",
	"figma":               at + "www.figma.com/settings",
	"flyio":               at + "fly.io/user/personal_access_tokens",
	"gcp-api":             at + "console.cloud.google.com/apis/credentials",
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
	"hunter":              at + "hunter.io/api-keys",
	"ibm-cloud":           at + "cloud.ibm.com/iam/apikeys",
	"instantly":           at + "app.instantly.ai/app/settings/integrations",
	"kimi":                at + "platform.moonshot.ai/console/api-keys",
	"klaviyo":             at + "www.klaviyo.com/settings/account/api-keys",
	"langchain":           at + "smith.langchain.com/settings",
	"lichess":             at + "lichess.org/account/oauth/token",
	"linear-api":          at + "linear.app/settings/account/security",
	"mailgun":             at + "app.mailgun.com/settings/api_security",
	"mem0":                at + "app.mem0.ai/dashboard/api-keys",
	"minimax":             at + "platform.minimax.io/user-center/basic-information/interface-key",
	"mistral":             at + "console.mistral.ai/api-keys",
	"neon":                at + "console.neon.tech/app/settings/api-keys",
	"netlify":             at + "app.netlify.com/user/applications#personal-access-tokens",
	"ngrok":               at + "dashboard.ngrok.com/api-keys, or reset an authtoken in that dashboard",
	"notion":              "replace its integration's secret at https://www.notion.so/profile/integrations",
	"npm":                 at + "www.npmjs.com/settings/~/tokens",
	"nuget-api":           at + "www.nuget.org/account/apikeys",
	"openai":              at + "platform.openai.com/api-keys, or an admin key at https://platform.openai.com/settings/organization/admin-keys",
	"openrouter":          at + "openrouter.ai/settings/keys",
	"pagerduty":           "revoke it in PagerDuty under Integrations, API Access Keys, or a user's key in that user's settings",
	"perplexity":          at + "www.perplexity.ai/account/api/keys",
	"pinecone":            at + "app.pinecone.io/organizations/-/projects/-/keys",
	"posthog-personal":    at + "us.posthog.com/settings/user-api-keys, or that page of your region",
	"private-key":         "remove its public half, or revoke its certificate, wherever that is trusted",
	"pulumi":              at + "app.pulumi.com/account/tokens",
	"pypi":                at + "pypi.org/manage/account/#api-tokens",
	"render":              at + "dashboard.render.com/u/settings#api-keys",
	"replicate":           at + "replicate.com/account/api-tokens",
	"resend":              at + "resend.com/api-keys",
	"rubygems":            at + "rubygems.org/profile/api_keys",
	"runpod":              at + "console.runpod.io/user/settings",
	"scaleway":            at + "console.scaleway.com/iam/api-keys",
	"sendgrid":            at + "app.sendgrid.com/settings/api_keys",
	"sendinblue":          at + "app.brevo.com/settings/keys/api",
	"sentry":              at + "sentry.io/settings/account/api/auth-tokens/, or an organization's token in its settings",
	"slack":               "revoke it in its app's settings at https://api.slack.com/apps",
	"slack-session":       "sign its user out of all Slack sessions",
	"slack-webhook":       "remove the webhook in its app's settings at https://api.slack.com/apps",
	"snyk":                at + "app.snyk.io/account",
	"sourcegraph":         at + "sourcegraph.com/user/settings/tokens, or that page of your own instance",
	"stripe-access":       at + "dashboard.stripe.com/apikeys",
	"supabase-management": at + "supabase.com/dashboard/account/tokens",
	"tailscale":           at + "login.tailscale.com/admin/settings/keys",
	"telnyx":              at + "portal.telnyx.com/#/app/api-keys",
	"temporal":            at + "cloud.temporal.io/settings/api-keys",
	"togetherai":          at + "api.together.ai/settings/api-keys",
	"upstage":             at + "console.upstage.ai/api-keys",
	"val-town":            at + "www.val.town/settings/api",
	"vault":               "revoke it with `vault token revoke`, signed in as an operator",
	"vault-batch":         "it stops working when it expires, or when its parent token is revoked",
	"vercel-api":          at + "vercel.com/account/tokens",
	"vercel-personal":     at + "vercel.com/account/tokens",
	"vultr":               at + "my.vultr.com/settings/#settingsapi",
	"wakatime":            at + "wakatime.com/settings/api-key",
	"weights-and-biases":  at + "wandb.ai/settings",
	"workos":              at + "dashboard.workos.com/api-keys",
	"xai":                 at + "console.x.ai/team/default/api-keys",
}
