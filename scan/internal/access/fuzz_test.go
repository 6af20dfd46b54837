package access

import (
	"slices"
	"testing"
)

func FuzzConfigs(f *testing.F) {
	names := []string{
		"/etc/doas.conf", "/etc/group", home + "/.ssh/config", home + "/.gitconfig", home + "/.kube/config", home + "/.aws/config",
		home + "/.docker/config.json", home + "/.doppler/.doppler.yaml", home + "/.vault", home + "/.codex/config.toml", home + "/.claude/settings.json",
	}
	for which, text := range []string{
		"permit nopass setenv { A } :ops as root cmd id args -u\n", "ops:x:70010:agent\n", "Host *\n IdentityAgent ~/a\nInclude b*\n",
		"[credential \"https://a\"]\nhelper = !gh auth\n[includeIf \"gitdir:~/\"]\npath = a\n", "users: [{name: a, user: {exec: {command: aws}}}]",
		"[profile a]\ncredential_process = a b\n", `{"credsStore": "pass", "credHelpers": {"a": "b"}}`, "scoped: {/: {token: secret-a}}",
		`token_helper = "/a"`, `cli_auth_credentials_store = "keyring"`, `{"apiKeyHelper": "a b"}`,
	} {
		f.Add(uint8(which), text)
	}
	m := newMachine(f, files{"/etc/sudoers": "agent ALL = (ALL) NOPASSWD: ALL\n"})
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		own := machine{Host: m.For(t), Subject: m.Subject, t: t}
		name := names[int(which)%len(names)]
		own.Write(name, text)
		defer own.Write(name, "")
		// Whatever one file says, it hides no access that another gives.
		if ways, gaps := own.find(t.Context()); !slices.ContainsFunc(ways, func(way Access) bool { return way.Path == "/etc/sudoers" }) {
			t.Errorf("got %+v and %+v", ways, gaps)
		}
	})
}
