package catalogue

import "github.com/keysweep/keysweep/internal/secret/classify"

const (
	uuid  = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	hex64 = `[0-9a-f]{64}`
)

// A format is a token that its fixed characters tell.
type format struct {
	kind, prefix, body string
	// source is where the format was read. Where that gives no length, the body has a low least one, and is taken to its end.
	source string
	// nearMiss starts in the same way, and is no key.
	nearMiss string
}

// formats has the keys of the services that agents use. docs/reference/shapes.md says which were looked at.
var formats = []format{
	// Models.
	{"anthropic-user-api-key", `sk-ant-usr`, `\d{0,2}-[\w-]{32,}`, "NousResearch/hermes-agent, issue 133856", "sk-ant-usr-paste-the-key-of-your-own-user-here"},
	{"fireworks-api-key", `(?:fw|fpk)_`, `[A-Za-z0-9]{20,}`, "Fireworks' guide to FireConnect", "fw_updateBootloaderFromImage"},
	{"jina-api-key", `jina_`, `[A-Za-z0-9][\w-]{39,}`, "clients of api.jina.ai", "jina_embeddings_v3_base_multilingual_retrieval_query"},
	{"kimi-coding-api-key", `sk-kimi-`, `[A-Za-z0-9]{32,}`, "clients of api.kimi.com", "sk-kimi-for-coding-subscription-plan-default"},
	{"alibaba-model-studio-api-key", `sk-(?:sp|ws)-`, `[\w-](?:\.?[\w-]){23,}`, "OpenClaw's docs/providers/qwen.md, and Hermes's agent/redact.py", "sk-sp-token-plan-seat-for-the-team"},
	{"minimax-coding-api-key", `sk-cp-`, `[\w-]{60,}`, "OpenClaw's docs/providers/minimax.md", "sk-cp-coding-plan"},
	{"baidu-qianfan-api-key", `bce-v3/ALTAK-`, `[A-Za-z0-9]{16,}/[A-Za-z0-9]{32,}`, "OpenClaw's docs/providers/qianfan.md", "bce-v3/ALTAK-AccessKeyIdentifier"},
	{"venice-api-key", `VENICE[_-](?:INFERENCE|ADMIN)[_-]KEY[_-]`, `[\w-]{32,}`, "clients of api.venice.ai", "VENICE_INFERENCE_KEY_FOR_THE_STAGING_CLUSTER_IN_EUROPE"},
	{"xiaomi-token-plan-api-key", `tp-`, `[a-z0-9]{40,}`, "OpenClaw's docs/providers/xiaomi.md", "tp-link"},
	{"vydra-api-key", `vydra_live_`, `[\w-]{20,}`, "OpenClaw's docs/providers/vydra.md", "vydra_live_stream_settings_for_video"},
	{"friendli-token", `flp_`, `[A-Za-z0-9]{32,}`, "clients of api.friendli.ai", "flp_facilityLocationProblemSolverWithCapacities"},
	{"synthetic-api-key", `syn_`, `[A-Za-z0-9]{32,}`, "clients of api.synthetic.new", "syn_retransmitTimeoutForHalfOpenConnections"},
	{"helicone-api-key", `sk-helicone-`, `[a-z0-9-]{31,}`, "configs of Helicone's MCP server", "sk-helicone-gateway-settings-for-the-whole-team"},
	{"azure-api-key", `[A-Za-z0-9]{52}JQQJ9`, `[A-Za-z0-9]{27}(?:[A-Za-z0-9]{2}==)?`, "IdentifiableSecrets in microsoft/security-utilities", "JQQJ99"},
	// OpenAI's first prefix, which LiteLLM's proxy, DeepSeek, Moonshot, Alibaba and many more took over. It tells no vendor.
	{classify.KindSecret, `sk-`, `(?:[A-Za-z0-9]{32,}|[\w-]{22})`, "LiteLLM's key_management_endpoints.py", "sk-learn-pipeline-example"},

	// Tools.
	{"tavily-api-key", `tvly-`, `[\w-]{24,}`, "docs.tavily.com/guides/quickstart", "tvly-dev-search-and-extract-client"},
	{"firecrawl-api-key", `fc-`, `[0-9a-f]{32}`, "firecrawl/firecrawl, apps/api/src/lib/parseApi.ts", "fc-daygrid-event-harness"},
	{"cursor-api-key", `crsr_`, `[A-Za-z0-9]{32,}`, "the overview of Cursor's APIs", "crsr_position"},
	{"context7-api-key", `ctx7sk-`, uuid, "configs of Context7's MCP server", "ctx7sk-00000000-0000-0000-0000-000000000000"},
	{"browserbase-api-key", `bb_(?:live|test)_`, `[\w-]{20,}`, "Hermes's agent/redact.py", "bb_live_view_debugger_full_screen_url"},
	{"e2b-api-key", `(?:sk_)?e2b_`, `[0-9a-f]{40}`, "e2b-dev/infra, packages/shared/pkg/keys", "e2b_code_interpreter"},
	{"daytona-api-key", `dtn_`, hex64, "generateApiKeyValue in Daytona's API", "dtn_secret_placeholder"},
	{"agentmail-api-key", `am_`, `(?:[a-z]{2,3}_)?[A-Za-z0-9]{32,}`, "Hermes's agent/redact.py", "am_cv_prog_cc_stdc"},
	{"n8n-api-key", `n8n_api_`, `[0-9a-f]{80}`, "createAPIKey in n8n, before its keys were JWTs", "n8n_api_key"},
	{"sonar-api-token", `sq[uap]_`, `[0-9a-f]{40}`, "TokenGeneratorImpl in SonarQube", "sqa_report"},
	{"netlify-access-token", `nf[pcoub]_`, `[A-Za-z0-9]{36}`, "answers.netlify.com/t/106146", "nfc_readerModeCallbackForBackgroundTags"},
	{"hubspot-private-app-token", `pat-[a-z]{2}\d-`, uuid, "the tests of HubSpot's SDKs", "pat-na1-00000000-0000-0000-0000-000000000000"},
	{"contentful-personal-access-token", `CFPAT-`, `[\w-]{40,}`, "clients of Contentful's management API", "CFPAT-paste-your-content-management-token-in-here"},
	{"bitbucket-access-token", `ATCT`, `[\w=-]{100,}`, atlassianAnswer, "ATCTGGCATTACGATCGGATTACA"},
	{"bitbucket-app-password", `ATBB`, `[A-Za-z0-9]{28,}`, atlassianAnswer, "ATBBAppPasswordAuthenticationProvider"},
	{"salesforce-access-token", `00D`, `[A-Za-z0-9]{12,15}![\w.]{40,}`, salesforceSource, "00D000000000001!session"},
	{"salesforce-refresh-token", `5Aep861`, `[\w.]{59,}\w`, "clients of Salesforce's OAuth API", "5Aep861_refresh_token"},
	{"new-relic-license-key", `(?:[0-9a-f]{6}|eu01xx)[0-9a-f]{26}(?:[0-9a-f]{4}|FFFF)`, `NRAL`, "configs of New Relic's agents", "FFFFNRAL"},

	// Chat.
	// It starts with the bot's id in base64. Those made since 2022 start with a 1.
	{"discord-bot-token", `MT[AEIMQUYcgk]`, `[A-Za-z0-9]{21,24}\.[\w-]{6}\.[\w-]{27,}`, "discord.com/developers/docs/reference", "MTAReportingDomainSettings.legacy.DeliveryStatusNotificationHandler"},
	{"matrix-access-token", `sy[tr]_`, `[A-Za-z0-9+/]{2,340}_[A-Za-z]{20}_[A-Za-z0-9]{6}`, "generate_access_token in Synapse", "syt_test_access_token_value"},

	// What an agent signs in to a credential proxy with.
	{"infisical-agent-vault-token", `av_(?:agt|sess)_`, hex64, "Infisical/agent-vault, internal/store/sql_store.go", "av_agt_token"},
	{"onecli-agent-token", `aoc_`, hex64, "generateAccessToken in onecli/onecli", "aoc_2024_day_12"},
	{"onecli-api-key", `oc_`, `(?:org_)?` + hex64, "generateApiKey in onecli/onecli", "oc_filecache"},
}

const (
	atlassianAnswer  = "community.atlassian.com/forums/Bitbucket-questions/Can-we-confirm-BitBucket-s-token-prefixes/qaq-p/3093481"
	salesforceSource = "forcedotcom/sfdx-core, src/util/sfdc.ts"
)

func formatShapes() []Shape {
	shapes := make([]Shape, len(formats))
	for i, f := range formats {
		shapes[i] = token(f.kind, f.prefix, f.body)
	}
	return shapes
}
