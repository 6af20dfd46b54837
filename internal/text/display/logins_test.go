package display

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

func TestALoginIsLeftOut(t *testing.T) {
	for name, c := range map[string]struct{ before, login, after string }{
		"npm's setting":           {"//", "ci:otter", "@host/:_authToken"},
		"a scope after it":        {"//", "ci:otter", "@host/@scope/:_authToken"},
		"cut at an equals sign":   {"//", "ci:otter", ""},
		"one letter":              {"https://", "ci:x", "@host"},
		"only digits":             {"https://", "ci:1234", "@host:8443/a"},
		"a user alone":            {"url.https://", "otter", "@host/.insteadOf"},
		"no user":                 {"redis://", ":otter", "@host"},
		"no password":             {"https://", "otter:", "@host"},
		"an address as the user":  {"https://", "jo@corp.example:otter", "@host"},
		"an at sign":              {"https://", "ci:ot@ter", "@host"},
		"a slash":                 {"https://", "ci:ot/ter", "@host/a"},
		"a slash first":           {"https://", "ci:/otter", "@host/a"},
		"a slash last":            {"https://", "ci:otter/", "@host/a"},
		"an at sign and a slash":  {"https://", "ci:o@tt/er", "@host/a"},
		"spaces":                  {`url "https://`, "ci:an old otter", `@host"`},
		"no scheme":               {"auths.", "ci:otter", "@host.example.auth"},
		"no scheme, and dots":     {"", "ci:ot.t:er", "@10.0.0.1:5000"},
		"a host with digits":      {"", "ci:otter", "@123456.registry.example"},
		"a host in Consul":        {"", "ci:otter", "@db.service.consul"},
		"a Go data source":        {"", "ci:otter", "@tcp(host)/db"},
		"a folder":                {"/srv/mirror/", "ci:otter", "@host/.env"},
		"a URL made into folders": {"/srv/mirror/https:/", "otter", "@host/.env"},
		"a URL made into a name":  {"/srv/https%3A%2F%2F", "ci%3Aotter", "%40host%2Fa"},
	} {
		text, want := c.before+c.login+c.after, c.before+secret.Redacted+c.after
		if got := withoutLogins(text); got != want {
			t.Errorf("%s: %q gives %q, want %q", name, text, got, want)
		}
		if again := WithoutRandomRuns(want); again != want || WithoutRandomRuns(text) != want {
			t.Errorf("%s: WithoutRandomRuns gives %q and then %q, want %q", name, WithoutRandomRuns(text), again, want)
		}
	}
}

func TestAFloodOfLoginsIsLeftOutToItsEnd(t *testing.T) {
	if got := withoutLogins(strings.Repeat("x//ci:otter/@", 10_000)); strings.Contains(got, "otter") || strings.Count(got, secret.Redacted) != classify.MaxLogins {
		t.Errorf("got %.500q, want %d markers and no password", got, classify.MaxLogins)
	}
}

func TestWhatHasNoLoginStaysAsItIs(t *testing.T) {
	for text := range strings.FieldsSeq(`
		/app/node_modules/@scope/pkg/.env /app/node_modules/.pnpm/@scope+pkg@1.2.3/.env /root/go/pkg/mod/example.com/a@v1.2.3/.env
		/etc/systemd/system/user@1000.service.d/a.conf dbus-:1.2-org.example@0.service sshd@0-10.0.0.1:22-10.0.0.2:5000.service
		/home/jo@corp.example/.env /home/jo/.ssh/git@host:22 /srv/10:30/jo@host/.env /cache/npm:pkg@1.2.3/.env image:1.2@sha256:abc
		//host/:_authToken //host:4873/@scope/:_authToken @scope:registry jsr:@scope/pkg git@host:team/repo.git
		https://host:8443/users/jo@corp.example https://[::1]:8443/pkg@next file:///jo@corp.example/a https%3A%2F%2Fhost%2F%40scope`) {
		if got := withoutLogins(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
