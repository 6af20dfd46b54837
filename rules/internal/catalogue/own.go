package catalogue

import (
	"strings"

	"github.com/keysweep/keysweep/rules/internal/match"
)

// PrivateKey is the kind whose matches are PEM blocks.
const PrivateKey = "private-key"

// PrivateKeyHeader matches the first line of one.
const PrivateKeyHeader = `-----BEGIN[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)?-----`

const jwt = `eyJ[\w-]{10,}\.e[wy][\w-]{10,}\.[\w-]{16,}`

// vaultNamespace is the id that ends a token made in a namespace: five characters in Vault, and six in OpenBao.
const vaultNamespace = `(?:\.[A-Za-z0-9]{5,6}\b)?`

// ownRules covers what the upstream catalogue lacks. Few vendors promise a
// length, so these take a token to its end.
var ownRules = []struct{ kind, regexp, keywords string }{
	{kind: "anthropic-api-key", regexp: `sk-ant-api\d\d-[\w-]{32,}`},
	{kind: "anthropic-oauth-token", regexp: `sk-ant-oat\d\d-[\w-]{32,}`},
	{kind: "anthropic-refresh-token", regexp: `sk-ant-ort\d\d-[\w-]{32,}`},
	{kind: "anthropic-session-token", regexp: `sk-ant-(?:sid\d\d-[\w-]{32,}|cc-` + jwt + `)`},
	{kind: "openai-api-key", regexp: `\bsk-(?:proj|svcacct|admin)-[\w-]{40,}`},
	{kind: "doppler-cli-token", regexp: `dp\.ct\.[A-Za-z0-9]{40,44}`},
	{kind: "doppler-api-token", regexp: `dp\.pt\.[A-Za-z0-9]{40,44}`},
	{kind: "doppler-service-token", regexp: `dp\.st\.(?:[a-z0-9_-]{2,35}\.)?[A-Za-z0-9]{40,44}`},
	{kind: "doppler-service-account-token", regexp: `dp\.sa(?:id)?\.[A-Za-z0-9]{40,44}`},
	{kind: "doppler-scim-token", regexp: `dp\.scim\.[A-Za-z0-9]{40,44}`},
	{kind: "doppler-audit-token", regexp: `dp\.audit\.[A-Za-z0-9]{40,44}`},
	{kind: "vault-service-token", regexp: `\bhvs\.[\w-]{24,}`},
	{kind: "vault-service-token", regexp: `\b(s\.[A-Za-z0-9]{24}` + vaultNamespace + `)(?:[^\w(.]|$)`, keywords: "vault,openbao,bao_,bao "},
	{kind: "vault-batch-token", regexp: `\bhvb\.[\w-]{24,}` + vaultNamespace},
	{kind: "vault-batch-token", regexp: `\bb\.AAAA[\w-]{60,}` + vaultNamespace},
	{kind: "vault-recovery-token", regexp: `\bhvr\.[\w-]{24,}`},
	{kind: "1password-service-account-token", regexp: `ops_eyJ[\w+/-]{60,}={0,2}`},
	// The base64 of 16 bytes has one of four endings, which are far rarer in text than "0." is.
	{kind: "bitwarden-access-token", regexp: `\b0\.[0-9a-f-]{36}\.[A-Za-z0-9]{30}:[A-Za-z0-9+/]{21}[AQgw]==`},
	{kind: "bitwarden-access-token", regexp: `\b0\.[0-9a-f-]{36}\.[A-Za-z0-9]{30}:[A-Za-z0-9+/]{22}==`, keywords: "bitwarden,bws_,bws "},
	{kind: "infisical-service-token", regexp: `\bst\.[0-9a-f-]{24,36}\.[0-9a-f]{32}\.[0-9a-f]{32}\b`},
	{kind: "age-secret-key", regexp: `AGE-SECRET-KEY-PQ-1[0-9A-Z]{58}`},
	{kind: "github-app-token", regexp: `ghs_\d+_` + jwt},
	{kind: "slack-rotating-token", regexp: `xoxe\.xox[bp]-\d-[A-Za-z0-9-]{40,}`},
	{kind: "slack-config-refresh-token", regexp: `\bxoxe-\d-[A-Za-z0-9]{40,}`},
	{kind: "slack-user-token", regexp: `xoxp(?:-\d{8,14}){2,3}-[A-Za-z0-9]{16,}`},
	{kind: "slack-workflow-token", regexp: `xwfp-[A-Za-z0-9-]{24,}`},
	{kind: "slack-session-cookie", regexp: `xoxd-[\w/+-]{100,}={0,2}`},
	{kind: "slack-legacy-workspace-token", regexp: `\bxox[ar]-(?:\d+-){1,4}[A-Za-z0-9]{16,}`},
	{kind: "discord-webhook-url", regexp: `https://discord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60,}`},
	// In the Bot API's addresses it follows "bot". A time of day has no "AA" after its colon.
	{kind: "telegram-bot-api-token", regexp: `(?:^|\D)(\d{6,12}:AA[\w-]{32,33})` + tokenEnd},
	{kind: "google-access-token", regexp: `\bya29\.(?:[a-z]\.)?[\w-]{30,}`},
	{kind: "google-refresh-token", regexp: `(?:^|[^\w/+])(1//0[\w-]{40,})`},
	{kind: "google-client-secret", regexp: `GOCSPX-[\w-]{28}`},
	{kind: "aws-secret-access-key", regexp: `(?i:secret[_ -]?access[_ -]?key|aws[_-]secret(?:[_-]key)?)["'\s=:>]{1,8}([A-Za-z0-9/+]{40})` + tokenEnd},
	// The secret half beside its id, as in the console's CSV download.
	{kind: "aws-secret-access-key", regexp: `(?:AKIA|ASIA)[A-Z2-7]{16}[\s,:;|"']{1,8}([A-Za-z0-9/+]{40})` + tokenEnd},
	{kind: "aws-amazon-bedrock-api-key-short-lived", regexp: `bedrock-api-key-[A-Za-z0-9+/]{60,}={0,2}`},
	{kind: "azure-sas-signature", regexp: `[?&]sig=([A-Za-z0-9+/]{43}=)`},
	{kind: "notion-api-token", regexp: `\b(secret_[A-Za-z0-9]{43})` + tokenEnd},
	{kind: "stripe-webhook-secret", regexp: `\bwhsec_[A-Za-z0-9+/]{32,}={0,2}`},
	{kind: "tailscale-key", regexp: `\btskey-[a-z]{3,8}-[A-Za-z0-9]{8,}-[A-Za-z0-9]{20,}`},
	// Upstream's forms of these two also match inside any long base64 text.
	{kind: "square-access-token", regexp: `\bsq0atp-[\w-]{22,60}|(?:^|[\s"'=])(EAAA[\w-]{60})(?:[\s"']|$)`, keywords: "square"},
	{kind: "brave-search-api-key", regexp: `\b(BSA[\w-]{24,40})\b`, keywords: "brave"},
	{kind: "jwt", regexp: `\b` + jwt},
	{kind: PrivateKey, regexp: PrivateKeyHeader + `(?:[^-]|-[^-]){40,}?-?-----END[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)?-----`},
	{kind: "putty-private-key", regexp: `Private-Lines: \d+\s+([A-Za-z0-9+/=]{40,})`},
}

func ownShapes() []Shape {
	shapes := make([]Shape, len(ownRules))
	for i, rule := range ownRules {
		shapes[i] = Shape{Kind: rule.kind, Pattern: match.Pattern{Regexp: rule.regexp}}
		if rule.keywords != "" {
			shapes[i].Keywords = strings.Split(rule.keywords, ",")
		}
	}
	return shapes
}
