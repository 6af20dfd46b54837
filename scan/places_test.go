package scan

import (
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// sealed stands for a file that is encrypted, and so counts as a key itself.
const sealed = "\x00\x01 not to be read"

// Each row of the table of places has a sample here.
var placeSamples = []planting{
	{".claude/.credentials.json", `{"mcpOAuth": {"linear|1a": {"accessToken": "<OPAQUE>", "serverUrl": "https://m"}}}`},
	{".claude/projects/a/tool-results/1.txt", "<GH>"},
	{".claude/backups/.claude.json.backup.1760000000000", `{"mcpServers": {"a": {"env": {"A_PASSWORD": "<PASSWORD>"}}}}`},
	{".claude/history.jsonl", `{"display": "use <GH>"}`},
	{".claude/debug/1.txt", "<GH>"},
	{".claude/shell-snapshots/snapshot-bash-1.sh", "export A_TOKEN=<SHORT>"},
	{"p/.claude/settings.local.json", `{"env": {"A_TOKEN": "<SHORT>"}, "permissions": {"allow": ["Bash(B_TOKEN=<OPAQUE> make:*)"]}}`},
	{".claude.json", `{"projects": {"/p": {"mcpServers": {"a": {"env": {"KEY": "<OPAQUE>"}}}}}}`},
	{"/Library/Application Support/ClaudeCode/managed-mcp.json", `{"token": "<OPAQUE>"}`},
	{"/etc/claude-code/managed-settings.json", `{"env": {"A_TOKEN": "<OPAQUE>"}}`},
	{"/tmp/claude-resume-1a/.credentials.json", `{"accessToken": "<OPAQUE>"}`},
	{".config/Claude/claude_desktop_config.json", `{"mcpServers": {"a": {"args": ["--key", "<OPAQUE>"]}}}`},
	{".codex/auth.json", `{"OPENAI_API_KEY": null, "tokens": {"refresh_token": "<OPAQUE>", "account_id": "<UUID|decoy>"}, "agent_identity": "<OPAQUE>"}`},
	{".openclaw/agents/a/agent/codex-home/auth.json", `{"agent_identity": "<OPAQUE>"}`},
	{".codex/shell_snapshots/1.sh", `declare -x A_PASSWORD="<PASSWORD>"`},
	{".codex/config.toml", "[mcp_servers.a.env]\nA_TOKEN = '<SHORT>'"},
	{".codex/sessions/2026/rollout-1.jsonl", `{"output": "<GH>"}`},
	{".gemini/gemini-credentials.json", sealed},
	{".gemini/mcp-oauth-tokens.json", `[{"serverName": "a", "token": {"accessToken": "<OPAQUE>", "tokenType": "Bearer"}}]`},
	{".gemini/tmp/1/shell_history", "A_TOKEN=<SHORT> make"},
	{".gemini/tmp/1/chats/1.json", `{"content": "<GH>"}`},
	{".gemini/.env", "GEMINI_API_KEY=<OPAQUE>"},
	{"/Library/Application Support/GeminiCli/settings.json", `{"token": "<OPAQUE>"}`},
	{".openclaw/openclaw.json", "{channels: {slack: {botToken: '<SLACK>', signingSecret: '<HEX>'}}}"},
	{".openclaw/secrets.json", `{"providers": {"acme": "<SHORT>"}}`},
	{".openclaw/credentials/a/creds.json", `{"token": "<SHORT>"}`},
	{".openclaw/agents/a/agent/auth-profiles.json", `{"profiles": {"a:b": {"type": "api_key", "key": "<HEX>"}, "c": {"access": "<OPAQUE>"}}}`},
	{".config/Cursor/User/globalStorage/state.vscdb", "<JWT>"},
	{".config/cursor/auth.json", `{"refreshToken": "<OPAQUE>"}`},
	{".cursor/mcp.json", `{"mcpServers": {"a": {"headers": {"x-api-key": "<UUID>"}}}}`},
	{".local/share/opencode/auth.json", `{"a": {"type": "api", "key": "<HEX>"}, "b": {"type": "oauth", "access": "<OPAQUE>", "refresh": "<OPAQUE>", "expires": 1}}`},
	{".local/share/opencode/storage/part/1.json", `{"text": "<GH>"}`},
	{".config/opencode/opencode.jsonc", `{"mcp": {"a": {"environment": {"A_KEY": "<HEX>"}}}}`},
	{".config/goose/secrets.yaml", "ANYTHING: <SHORT>"},
	{"goose/config/secrets.yaml", "a: <SHORT>"},
	{".aider.conf.yml", "api-key:\n- acme=<OPAQUE>\nopenai-api-key: <OPAQUE>"},
	{".aider/oauth-keys.env", "OPENROUTER_API_KEY=\"<OPAQUE>\""},
	{"p/.aider.chat.history.md", "> <GH>"},
	{".continue/config.yaml", "models:\n- apiKey: <OPAQUE>"},
	{".continue/sessions/1.json", `{"text": "<GH>"}`},
	{".copilot/mcp-config.json", `{"mcpServers": {"a": {"env": {"A_TOKEN": "<OPAQUE>"}}}}`},
	{".copilot/config.json", `{"copilot_tokens": {"https://github.com:me": "<SHORT>"}}`},
	{".config/Code/User/History/1a/x.json", `{"token": "<OPAQUE>"}`},
	{"p/.vscode/mcp.json", `{"servers": {"a": {"env": {"A_TOKEN": "<SHORT>"}}}}`},
	{".mcp-auth/mcp-remote-0.1.0/1a_tokens.json", `{"access_token": "<OPAQUE>", "token_type": "bearer"}`},
	{".n8n/config", `{"encryptionKey": "<OPAQUE>"}`},
	{".doppler/fallback/.secrets-1.json", ""},
	{".doppler/.doppler.yaml", "scoped:\n  /a:\n    token: <DOPPLER>"},
	{".vault-token", "<UUID>"},
	{".op/config", `{"accounts": [{"accountKey": "<OPAQUE>", "userUUID": "<OPAQUE|decoy>"}]}`},
	{".config/op/config", `{"accounts": [{"accountKey": "<OPAQUE>"}]}`},
	{".config/Bitwarden CLI/data.json", `{"user_1_token_refreshToken": "<OPAQUE>", "user_1_token_apiKeyClientSecret": "<OPAQUE>"}`},
	{".config/bws/state/1a", sealed},
	{".config/bws/config", "[profiles.a]\naccess_token = '<OPAQUE>'"},
	{".infisical/infisical-config.json", `{"vaultBackendType": "file", "vaultBackendPassphrase": "<AWS>"}`},
	{"infisical-keyring/me", sealed},
	{".infisical/secrets-backup/project_secrets_1.json", sealed},
	{".config/sops/age/keys.txt", "# created: now\n<PEM>"},
	{".password-store/a/b.gpg", sealed},
	{".gnupg/private-keys-v1.d/1A.key", sealed},
	{".local/share/keyrings/login.keyring", "[1]\nsecret=<SHORT>"},
	{".aws/credentials", "[a]\naws_secret_access_key=<AWS>\naws_session_token=<AWS>"},
	{".boto", "[Credentials]\ngs_secret_access_key = <AWS>"},
	{".aws/sso/cache/1.json", `{"clientSecret": "<OPAQUE>", "clientId": "<OPAQUE|decoy>", "refreshToken": "<OPAQUE>"}`},
	{".aws/cli/cache/1.json", `{"Credentials": {"SecretAccessKey": "<AWS>", "SessionToken": "<OPAQUE>"}}`},
	{".config/gcloud/access_tokens.db", "<JWT>"},
	{".config/gcloud/legacy_credentials/me/adc.json", `{"refresh_token": "<OPAQUE>"}`},
	{".config/gcloud/application_default_credentials.json", `{"refresh_token": "<OPAQUE>"}`},
	{".azure/msal_token_cache.json", `{"RefreshToken": {"1-a": {"secret": "<OPAQUE>", "credential_type": "RefreshToken", "home_account_id": "<UUID|decoy>"}}}`},
	{".azure/msal_token_cache.bin", sealed},
	{".kube/config", "users:\n- name: a\n  user:\n    client-key-data: <PEM|base64>\n    password: <SHORT>\n    token: <HEX>"},
	{"/run/secrets/kubernetes.io/serviceaccount/..2026_01/token", "<JWT>"},
	{".docker/config.json", `{"auths": {"r": {"auth": "<PASSWORD|login|base64>", "identitytoken": "<UUID>"}}}`},
	{"/run/containers/auth.json", `{"auths": {"r": {"auth": "<SHORT|login|base64>"}}}`},
	{".config/gh/hosts.yml", "h:\n  users:\n    me:\n      oauth_token: <HEX>"},
	{".git-credentials", "https://me:<PASSWORD|percent>@h\nhttps://<HEX>:x-oauth-basic@g"},
	{".config/git/credentials", "https://me:<SHORT>@h"},
	{".gitconfig", "[github]\n\ttoken = <HEX>\n[user]\n\tsigningkey = 3AA5C34371567BD2"},
	{".npmrc", "//r/:_authToken=<UUID>\n//s/:_auth=<SHORT|login|base64>\n//t/:_password=\"<PASSWORD|base64>\"\n//u/:_authToken=${NPM_TOKEN}"},
	{".pypirc", "[a]\nusername = __token__\npassword = <PASSWORD>"},
	{".netrc", "machine h login me\n  password <PASSWORD>"},
	{".pgpass", "*:*:*:me:<PASSWORD>"},
	{".my.cnf", "[client]\npassword=\"<PASSWORD>\""},
	{".mylogin.cnf", sealed},
	{".terraform.d/credentials.tfrc.json", `{"credentials": {"h": {"token": "<OPAQUE>"}}}`},
	{".terraformrc", "credentials \"h\" {\n  token = \"<OPAQUE>\"\n}"},
	{".cache/huggingface/token", "<OPAQUE>"},
	{".cache/huggingface/stored_tokens", "[a]\nhf_token = <OPAQUE>"},
	{".ssh/deploy", "<PEM>"},
	{"/etc/ssh/ssh_host_ed25519_key", "<PEM>"},
	{"client.p12", sealed},
	{"/usr/lib/systemd/system/a.service", "[Service]\nEnvironment=A_TOKEN=<SHORT>"},
	{"/lib/systemd/system/b.service", "[Service]\nEnvironment=A_TOKEN=<SHORT>"},
	{"/usr/local/lib/systemd/system/c.service", "[Service]\nEnvironment=A_TOKEN=<SHORT>"},
	{"/usr/lib/credstore/acme", "<OPAQUE>"},
	{"/etc/credstore/db-password", "<PASSWORD>"},
	{"/etc/credstore.encrypted/acme", sealed},
	{"/run/credentials/a.service/acme", "<OPAQUE>"},
	{"/Library/LaunchDaemons/a.plist", "<plist><dict><key>token</key><string><OPAQUE></string></dict></plist>"},
	{"/var/spool/cron/crontabs/agent", "A_TOKEN = \"<SHORT>\""},
	{"/usr/lib/cron/tabs/agent", "@daily a --token <OPAQUE>"},
	{".pm2/dump.pm2.bak", `[{"A_PASSWORD": "<PASSWORD>"}]`},
	{"/var/lib/docker/containers/1a/config.v2.json", `{"Config": {"Env": ["A_PASSWORD=<PASSWORD>"], "Cmd": ["--token", "<OPAQUE>"]}}`},
	{"/var/snap/docker/common/var-lib-docker/containers/1a/config.v2.json", `{"Config": {"Env": ["A_TOKEN=<SHORT>"]}}`},
	{".local/share/docker/containers/1a/config.v2.json", `{"Config": {"Env": ["A_TOKEN=<SHORT>"]}}`},
	{"/var/lib/containers/storage/overlay-containers/1a/userdata/config.json", `{"process": {"env": ["A_TOKEN=<SHORT>"]}}`},
	{"/run/secrets/acme", "<OPAQUE>\n"},
	{".bash_history", "#1700000000\nredis-cli -a <SHORT> ping"},
}

func TestEachPlaceGivesItsKeys(t *testing.T) {
	checkPlantings(t, slices.DeleteFunc(slices.Clone(placeSamples), func(p planting) bool { return p.template == sealed }))
}

func TestAnEncryptedStoreCountsAsAKey(t *testing.T) {
	h := fixture.New(t)
	var want, got []string
	for _, p := range placeSamples {
		if p.template == sealed {
			h.Write(p.path(), sealed+p.name)
			want = append(want, p.path())
		}
	}
	for _, key := range sweepHost(t, h).Keys {
		if key.Kinds[0] == KindSealedStore {
			got = append(got, key.Sightings[0].Path)
		}
	}
	if !slices.Equal(distinct(got), distinct(want)) {
		t.Errorf("got %s\nwant %s", strings.Join(got, " "), strings.Join(want, " "))
	}
}

func TestEachPlaceHasASample(t *testing.T) {
	for _, place := range places.Table() {
		if !slices.ContainsFunc(placeSamples, func(p planting) bool { return places.Identify(p.path(), "").Path == place.Path }) {
			t.Errorf("no sample is identified as %s", place.Path)
		}
	}
}
