package access

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const kubeconfig = "users:\n- name: a\n  user:\n    exec:\n      command: /usr/bin/aws\n      args: [--key, <GH>]\n"

func TestKubeExec(t *testing.T) {
	const config = home + "/.kube/config"
	tell(t, []story{
		{name: "a token", files: files{config: "users:\n- name: exec\n  user: {token: <JWT>}\n"}},
		{name: "exec", files: files{config: kubeconfig}, want: lines("kube-exec " + config + ":5 pid 0: logs in to a cluster by running aws")},
		{name: "an anchor", files: files{config: "x: &x {command: kubelogin}\nusers: [{user: {exec: *x}}]\n"}, want: lines("kube-exec …kubelogin")},
		{name: "a list, with JSON", env: lines("KUBECONFIG=/none::k.json"), files: files{"/srv/app/k.json": `{"users": [{"user": {"auth-provider": {"name": "oidc", "config": {"id-token": "<JWT>"}}}}]}`},
			want: lines("kube-exec /srv/app/k.json:1 pid 100: …auth-provider oidc")},
		{name: "another home", env: lines("HOME=/srv"), files: files{"/srv/.kube/config": kubeconfig}, want: lines("kube-exec /srv/.kube/config:5 pid 100…")},
		{name: "broken", files: files{config: "users: [<GH>"}, want: lines("gap " + config + ": not valid yaml")},
	})
}

func TestGitHelpers(t *testing.T) {
	const global, repository = home + "/.gitconfig", "/srv/.git/config"
	const cache, reset = "[credential]\n\thelper = cache --timeout 5\n", "[credential]\n\thelper =\n"
	tell(t, []story{
		{name: "the system's", files: files{"/etc/gitconfig": cache}, want: lines("credential-helper /etc/gitconfig:2 pid 0: git gets logins by running git-credential-cache")},
		{name: "store", files: files{global: "[credential]\nhelper = store --file ~/x\nusername = me\n[alias]\nhelper = x\n"}},
		{name: "reset", files: files{"/etc/gitconfig": cache, home + "/.config/git/config": cache, global: reset}},
		{name: "reset with quotes and a comment", files: files{global: cache + "helper = \"\" # none\n"}},
		{name: "reset for one host", files: files{"/etc/gitconfig": cache, global: "[credential \"https://<GH>@github.com\"]\nhelper = \nhelper = !/usr/bin/gh auth git-credential\n"},
			want: lines("credential-helper /etc/gitconfig:2 …", "credential-helper "+global+":3 …running gh")},
		{name: "beside the section, over lines", files: files{global: "\n# a \\\n[Credential] Helper = lib\\\nsecret\n"}, want: lines("credential-helper " + global + ":3 …git-credential-libsecret")},
		{name: "a snippet", files: files{global: "[credential]\nhelper = \"!f() { echo password=<PASSWORD>; }; f\"\n"}, want: lines("credential-helper …running a command")},
		{name: "includes", files: files{global: "[include]\npath = ~/a\n[includeIf \"gitdir:~/w/\"]\npath = b\n", home + "/a": cache, home + "/b": reset}, want: lines("credential-helper " + home + "/a:2 …")},
		{name: "an include loop", files: files{global: "[include]\npath = .gitconfig\npath = .gitconfig\n"}, want: lines("gap " + global + ": too many includes")},
		{name: "the repository's", env: []string{}, files: files{repository: cache}, want: lines("credential-helper " + repository + ":2 pid 100: …")},
		{name: "a repository's reset stays in it", env: []string{}, files: files{global: cache, repository: reset}, want: lines("credential-helper " + global + "…")},
		{name: "a linked work tree", env: []string{}, files: files{"/srv/app/.git": "gitdir: ../.git/worktrees/app\n", "/srv/.git/worktrees/app/commondir": "../..\n", repository: cache},
			want: lines("credential-helper " + repository + ":2 …")},
		{name: "variables", env: lines("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=manager"), want: lines("credential-helper GIT_CONFIG_COUNT:0 pid 100: …manager")},
	})
}

func TestOtherHelpers(t *testing.T) {
	tell(t, []story{
		{name: "Docker without one", files: files{home + "/.docker/config.json": `{"auths": {}, "credsStore": ""}`}},
		{name: "Docker", files: files{home + "/.docker/config.json": `{"CredsStore": "pass", "credHelpers": {"a": "ecr-login", "b": "ecr-login"}}`},
			want: lines("credential-helper …docker-credential-ecr-login", "credential-helper …docker-credential-pass")},
		{name: "AWS", env: lines("AWS_CONFIG_FILE=/srv/aws"), files: files{"/srv/aws": "[profile a]\nCredential_Process = aws-vault export <GH>\n#credential_process = x\n"},
			want: lines("credential-helper /srv/aws:2 pid 100: AWS gets credentials by running aws-vault (credential_process)")},
		{name: "Vault", files: files{home + "/.vault": "token_helper = \"/opt/keeper\"\n"}, want: lines("credential-helper …keeper (token_helper)")},
		{name: "Claude Code", env: []string{}, files: files{
			"/etc/claude-code/managed-settings.d/a.json": `{"awsAuthRefresh": "aws sso login"}`,
			home + "/.claude/settings.json":              `{"apiKeyHelper": "echo <ANTHROPIC>"}`,
			"/srv/app/.mcp.json":                         `{"mcpServers": {"a": {"headersHelper": "~/bin/headers.sh"}}}`,
		}, want: lines("credential-helper /etc/…aws (awsAuthRefresh)", "credential-helper /home/…echo (apiKeyHelper)", "credential-helper /srv/…headers.sh (headersHelper)")},
		{name: "on the command line", prepare: func(m *machine) { m.process().Argv = lines("claude", "--settings", `{"apiKeyHelper": "op read x"}`) },
			want: lines("credential-helper --settings:1 pid 100: …op (apiKeyHelper)")},
	})
}

func TestOnlyAProgramIsNamed(t *testing.T) {
	for command, want := range map[string]string{
		"gke-gcloud-auth-plugin": "gke-gcloud-auth-plugin", "aws-iam-authenticator token": "aws-iam-authenticator", "saml2aws": "saml2aws",
		`"/opt/my tools/get" x`: "get", "$HOME/bin/key.sh": "key.sh", "git-credential-osxkeychain": "git-credential-osxkeychain",
		"KEY=word get": "a command", "$(cat x)": "a command", "echo;word": "a command", `"echo word"`: "a command", "": "a command",
		mint.GitHub(): "a command", mint.SlackBot(): "a command", "a" + mint.UUID()[1:]: "a command", mint.Opaque(30) + "/abc": "a command",
	} {
		if got := programOf(command); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestKeyrings(t *testing.T) {
	const hosts, keyring = home + "/.config/gh/hosts.yml", home + "/.local/share/keyrings/login.keyring"
	binary := func(items string) func(*machine) {
		return func(m *machine) {
			m.Write(keyring, "GnomeKeyring\n\r\x00\n\x00\x00\x00\x00\x00\x00\x00\x05login"+strings.Repeat("\r\n", 26)+"\x00\x00\x00"+items)
			m.chmod(keyring, 0o644)
		}
	}
	tell(t, []story{
		{name: "gh", files: files{hosts: "github.com:\n  users:\n    me:\n  user: me\nghe.example.com:\n  user: me\n  oauth_token: <GH>\n"},
			want: lines("keyring-login " + hosts + ":4 pid 0: gh is logged in, with its secret in the OS keyring")},
		{name: "gh logged out", files: files{hosts: "{}\n"}},
		{name: "Doppler", files: files{home + "/.doppler/.doppler.yaml": "scoped:\n  /:\n    token: secret-<UUID>\n  /srv:\n    token: <DOPPLER>\n"}, want: lines("keyring-login …:3 pid 0: Doppler…")},
		{name: "Codex", files: files{home + "/.codex/config.toml": "cli_auth_credentials_store = \"keyring\"\nmcp_oauth_credentials_store = \"file\"\n"}, want: lines("keyring-login …:1 pid 0: Codex…")},
		{name: "Infisical", files: files{home + "/.infisical/infisical-config.json": `{"loggedInUserEmail": "a@example.com"}`}, want: lines("keyring-login …Infisical…")},
		{name: "Infisical with files", files: files{home + "/.infisical/infisical-config.json": `{"loggedInUserEmail": "a@example.com", "vaultBackendType": "file"}`}},
		{name: "Copilot", files: files{home + "/.copilot/config.json": `{"logged_in_users": [{"host": "h", "login": "me"}]}`}, want: lines("keyring-login …Copilot…")},
		{name: "an empty keyring", prepare: binary("\x00")},
		{name: "a keyring in use", prepare: binary("\x01"), want: lines("keyring-login " + keyring + ":0 …")},
		{name: "empty stores", files: files{keyring: "[keyring]\ndisplay-name=login\n", home + "/.password-store/.gpg-id": "me"}},
		{name: "other stores", files: files{home + "/.local/share/kwalletd/kdewallet.kwl": "x", home + "/.password-store/work/db.gpg": "x"},
			want: lines("keyring-login …KWallet…", "keyring-login "+home+"/.password-store:0 …")},
	})
}
