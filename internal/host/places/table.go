package places

import (
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/runtimes"
)

// Tools whose files the sweep opens with a key found beside them.
const (
	Doppler   = "Doppler"
	MySQL     = "MySQL"
	Infisical = "Infisical"
)

// The first row that matches a file describes it, so a tool's folder comes after its files.
// In MovedBy, "+" stands for a space.
var table = append(ofRuntimes(), ofOtherTools...)

func ofRuntimes() (rows []Place) {
	for _, profile := range runtimes.All() {
		for _, f := range profile.Files {
			rows = append(rows, Place{
				Tool: profile.Title, Path: f.Path, MovedBy: f.MovedBy, Role: f.Role, Format: f.Format,
				Secrets: f.Secrets, Bare: f.Bare, Kind: f.Kind, Sealed: f.Sealed, OwnCopy: f.OwnCopy,
			})
		}
	}
	return rows
}

var ofOtherTools = []Place{
	// Programs that agents work with. The agent runtimes are in their profiles.
	{Tool: "Claude Desktop", Path: "claude_desktop_config.json", Role: Config},
	{Tool: "VS Code", Path: "User/History/**", Role: Backup},
	{Tool: "VS Code", Path: ".vscode/mcp.json", Role: Config},
	{Tool: "mcp-remote", Path: ".mcp-auth/**/*.json", MovedBy: "MCP_REMOTE_CONFIG_DIR=.mcp-auth", Role: Login},

	// Secret managers.
	{Tool: Doppler, Path: ".doppler/fallback/{.secrets-*,.run-*}", MovedBy: "DOPPLER_CONFIG_DIR=.doppler", Role: Cache},
	{Tool: Doppler, Path: ".doppler.{yaml,json}", Role: Login, Kind: "doppler-token"},
	{Tool: "Vault", Path: ".vault-token", MovedBy: "BAO_TOKEN_PATH=.vault-token", Role: Login, Bare: "VAULT_TOKEN", Kind: "vault-service-token"},
	{Tool: "1Password", Path: ".op/config", Role: Login, Format: formats.JSON, Kind: "1password-secret-key"},
	{Tool: "1Password", Path: ".config/op/config", MovedBy: "OP_CONFIG_DIR=.config/op", Role: Login, Format: formats.JSON, Kind: "1password-secret-key"},
	{Tool: "Bitwarden", Path: "{Bitwarden CLI,bw-data}/data.json", MovedBy: "BITWARDENCLI_APPDATA_DIR=.config/Bitwarden+CLI", Role: Login, Kind: "bitwarden-login"},
	{Tool: "Bitwarden", Path: "bws/state/*", Role: Login, Sealed: true},
	{Tool: "Bitwarden", Path: "bws/config", MovedBy: "BWS_CONFIG_FILE=.config/bws/config", Role: Config, Format: formats.TOML},
	{Tool: Infisical, Path: ".infisical/infisical-config.json", Role: Login, Kind: "infisical-keyring-passphrase"},
	{Tool: Infisical, Path: "infisical-keyring/*", Role: Login, Sealed: true},
	{Tool: Infisical, Path: ".infisical/secrets-backup/*", Role: Cache, Sealed: true},
	{Tool: "sops", Path: "sops/age/keys.txt", MovedBy: "SOPS_AGE_KEY_FILE=.config/sops/age/keys.txt", Role: Login},
	{Tool: "pass", Path: ".password-store/**/*.gpg", MovedBy: "PASSWORD_STORE_DIR=.password-store", Role: Login, Sealed: true},
	{Tool: "GnuPG", Path: "private-keys-v1.d/*.key", MovedBy: "GNUPGHOME=.gnupg", Role: Login, Sealed: true},
	{Tool: "GNOME Keyring", Path: "share/keyrings/*.keyring", Role: Login, Format: formats.INI, Secrets: "secret", Sealed: true},

	// Cloud and developer tools.
	{Tool: "AWS", Path: ".aws/{credentials,config}", MovedBy: "AWS_SHARED_CREDENTIALS_FILE=.aws/credentials AWS_CONFIG_FILE=.aws/config", Role: Login, Format: formats.INI},
	{Tool: "AWS", Path: "{.boto,boto.cfg}", Role: Login, Format: formats.INI},
	{Tool: "AWS", Path: ".aws/{sso,login}/cache/*", MovedBy: "AWS_LOGIN_CACHE_DIRECTORY=.aws/login/cache", Role: Login, Kind: "aws-sso-token"},
	{Tool: "AWS", Path: ".aws/{cli,boto}/cache/*", Role: Cache, Kind: "aws-session-token"},
	{Tool: "gcloud", Path: "gcloud/{credentials,access_tokens}.db*", MovedBy: "CLOUDSDK_CONFIG=.config/gcloud", Role: Login},
	{Tool: "gcloud", Path: "gcloud/legacy_credentials/**", Role: Login},
	{Tool: "gcloud", Path: "application_default_credentials.json", MovedBy: "GOOGLE_APPLICATION_CREDENTIALS=application_default_credentials.json", Role: Login},
	{Tool: "az", Path: ".azure/{msal_token_cache,service_principal_entries,accessTokens}.json", MovedBy: "AZURE_CONFIG_DIR=.azure", Role: Login, Secrets: "client_assertion", Kind: "azure-token"},
	{Tool: "az", Path: ".azure/{msal_token_cache,service_principal_entries}.bin", Role: Login, Sealed: true},
	{Tool: "kubectl", Path: ".kube/config", MovedBy: "KUBECONFIG=.kube/config", Role: Login, Format: formats.YAML, Secrets: "user/token user/password", Kind: "kubernetes-token"},
	{Tool: "Kubernetes", Path: "serviceaccount/**/token", Role: Login, Bare: "token", Kind: "kubernetes-token"},
	{Tool: "Docker", Path: ".docker/config.json", MovedBy: "DOCKER_CONFIG=.docker", Role: Login, Kind: "registry-login"},
	{Tool: "Podman", Path: "containers/auth.json", MovedBy: "REGISTRY_AUTH_FILE=containers/auth.json", Role: Login, Kind: "registry-login"},
	{Tool: "gh", Path: "gh/hosts.yml", MovedBy: "GH_CONFIG_DIR=.config/gh", Role: Login},
	{Tool: "git", Path: ".git-credentials", Role: Login},
	{Tool: "git", Path: "git/credentials", Role: Login},
	{Tool: "git", Path: "{.gitconfig,.git/config}", MovedBy: "GIT_CONFIG_GLOBAL=.gitconfig", Role: Config, Format: formats.INI},
	{Tool: "npm", Path: "{.npmrc,npmrc}", MovedBy: "NPM_CONFIG_USERCONFIG=.npmrc npm_config_userconfig=.npmrc", Role: Login, Format: formats.INI},
	{Tool: "PyPI", Path: ".pypirc", Role: Login, Format: formats.INI, Secrets: "password"},
	{Tool: "netrc", Path: "{.netrc,_netrc}", MovedBy: "NETRC=.netrc", Role: Login, Format: formats.Netrc},
	{Tool: "PostgreSQL", Path: ".pgpass", MovedBy: "PGPASSFILE=.pgpass", Role: Login, Format: formats.Pgpass},
	{Tool: MySQL, Path: ".my.cnf", Role: Login, Format: formats.INI, Secrets: "password"},
	{Tool: MySQL, Path: ".mylogin.cnf", MovedBy: "MYSQL_TEST_LOGIN_FILE=.mylogin.cnf", Role: Login, Format: formats.INI, Secrets: "password", Sealed: true},
	{Tool: "Terraform", Path: "credentials.tfrc.json", Role: Login},
	{Tool: "Terraform", Path: "{.terraformrc,.tofurc}", MovedBy: "TF_CLI_CONFIG_FILE=.terraformrc", Role: Login, Format: formats.HCL},
	{Tool: "Hugging Face", Path: "huggingface/token", MovedBy: "HF_HOME=.cache/huggingface HF_TOKEN_PATH=.cache/huggingface/token", Role: Login, Bare: "HF_TOKEN"},
	{Tool: "Hugging Face", Path: "huggingface/stored_tokens", Role: Login, Format: formats.INI},
	{Tool: "SSH", Path: ".ssh/*", Role: Login},
	{Tool: "SSH", Path: "ssh/ssh_host_*_key", Role: Config},
	{Path: "*.{p12,pfx}", Role: Login, Sealed: true},

	// What hands a key to a program at its next start.
	{Tool: "systemd", Path: "/usr/lib/systemd/{system,user}/**", Role: Config},
	{Tool: "systemd", Path: "/usr/local/lib/systemd/**", Role: Config},
	{Tool: "systemd", Path: "/lib/systemd/system/**", Role: Config},
	{Tool: "systemd", Path: "/usr/lib/credstore/**", Role: Config, Bare: "*"},
	{Tool: "systemd", Path: "/usr/lib/credstore.encrypted/**", Role: Config, Sealed: true},
	{Tool: "systemd", Path: "credstore/**", Role: Config, Bare: "*"},
	{Tool: "systemd", Path: "credstore.encrypted/**", Role: Config, Sealed: true},
	{Tool: "systemd", Path: "run/credentials/*/*", MovedBy: "CREDENTIALS_DIRECTORY=run/credentials/unit", Role: Config, Bare: "*"},
	{Tool: "launchd", Path: "/Library/{LaunchAgents,LaunchDaemons}/**", Role: Config},
	{Tool: "cron", Path: "/var/spool/cron/**", Role: Config, Format: formats.Crontab},
	{Tool: "cron", Path: "/usr/lib/cron/tabs/**", Role: Config, Format: formats.Crontab},
	{Tool: "pm2", Path: ".pm2/dump.pm2", MovedBy: "PM2_HOME=.pm2", Role: Config, Format: formats.JSON},
	{Tool: "Docker", Path: "/var/lib/docker/containers/*/config.v2.json", Role: Config},
	{Tool: "Docker", Path: "/var/snap/docker/common/var-lib-docker/containers/*/config.v2.json", Role: Config},
	{Tool: "Docker", Path: "containers/*/config.v2.json", Role: Config},
	{Tool: "Podman", Path: "/var/lib/containers/storage/*-containers/*/userdata/config.json", Role: Config},
	{Tool: "Compose", Path: "run/secrets/*", Role: Config, Bare: "*"},
	{Tool: "shell", Path: ".bash_history", MovedBy: "HISTFILE=.bash_history", Role: History, Format: formats.History},
}
