package scan

import (
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// sealed stands for a file that is encrypted, and so counts as a key itself.
const sealed = "\x00\x01 not to be read"

// Each row of the table of places has a sample here, or in testdata/runtimes.
var placeSamples = []planting{
	{".config/Claude/claude_desktop_config.json", `{"mcpServers": {"a": {"args": ["--key", "<OPAQUE>"]}}}`},
	{".config/Code/User/History/1a/x.json", `{"token": "<OPAQUE>"}`},
	{"p/.vscode/mcp.json", `{"servers": {"a": {"env": {"A_TOKEN": "<SHORT>"}}}}`},
	{".mcp-auth/mcp-remote-0.1.0/1a_tokens.json", `{"access_token": "<OPAQUE>", "token_type": "bearer"}`},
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
	{"/usr/lib/credstore.encrypted/acme", sealed},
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
	checkSealed(t, slices.DeleteFunc(slices.Clone(placeSamples), func(p planting) bool { return p.template != sealed }))
}

func checkSealed(t *testing.T, stores []planting) {
	t.Helper()
	h := fixture.New(t)
	var want, got []string
	for _, p := range stores {
		h.Write(p.path(), sealed+p.name)
		want = append(want, p.path())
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
	samples := slices.Clone(placeSamples)
	for _, profile := range runtimes.All() {
		sample := sampleOf(t, profile)
		samples = slices.Concat(samples, sample.files["keys"], sample.files["copy"], sample.files["sealed"])
	}
	for _, place := range places.Table() {
		if !slices.ContainsFunc(samples, func(p planting) bool { return places.Identify(p.path(), "").Path == place.Path }) {
			t.Errorf("no sample is identified as %s", place.Path)
		}
	}
}
