package scan

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/testkit/certtest"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestWhichAgentsAreDeclared(t *testing.T) {
	h := fixture.New(t)
	h.Write("/home/agent/.claude.json", "{}")
	h.Write("/home/deploy/.codex/config.toml", "")
	h.Write("/etc/systemd/system/flows.service", "[Service]\nUser=agent\nExecStart=/usr/bin/n8n\n")
	for want, known := range map[string][]declared.KnownAgent{
		"/claude-code /codex /n8n":           nil,
		"/codex a/claude-code a/n8n":         {{Name: "a", User: "agent"}},
		"/codex b/claude-code b/n8n":         {{Name: "b", Unit: "flows.service"}},
		"/claude-code /n8n g/codex":          {{Name: "g", User: "deploy", Unit: "flows.service"}},
		"/claude-code /codex /n8n h/unknown": {{Name: "h", User: "misspelt", Unit: "flows.service"}},
		"/codex /n8n c/claude-code":          {{Name: "c", User: "70001", Unit: "other.service"}},
		"/claude-code /codex /n8n d/unknown": {{Name: "d", User: "misspelt"}},
		"/claude-code /codex /n8n e/unknown": {{Name: "e"}},
		"f/claude-code f/n8n nameless/codex": {{Name: "f", User: "agent"}, {Name: "nameless"}},
	} {
		var got []string
		for _, agent := range sweepHost(t, h, func(o *Options) { declared.GuideOf(o).Agents = known }).Agents {
			if got = append(got, agent.Name+"/"+agent.Runtime); agent.Declared != (agent.Name != "") {
				t.Errorf("%+v", agent)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%+v: got %v, want %s", known, got, want)
		}
	}
}

func TestAccessAndReadersOfAnAgentThatNobodyDeclared(t *testing.T) {
	h := fixture.New(t)
	token := h.Plant("/home/agent/.env", "GITHUB_TOKEN=<GH>")[0]
	closed := h.Plant("/home/deploy/.env", "GITHUB_TOKEN=<GH>")[0]
	h.Must(os.Chmod(h.Path("/home/deploy"), 0o700))
	h.Write("/home/agent/.claude.json", fmt.Sprintf(`{"mcpServers": {%q: {"url": "https://x.example/%[1]s"}}}`, token))
	h.Write("/etc/sudoers", "agent ALL=(root) NOPASSWD: /bin/systemctl\ndeploy ALL=(ALL) ALL\n")
	result := sweepHost(t, h)
	result.only(token, closed)
	if len(result.Access) != 1 || result.Access[0].User != "agent" || !slices.Equal(result.Access[0].Programs, []string{"systemctl"}) {
		t.Errorf("access: %+v", result.Access)
	}
	if open, shut := result.at(token, "/home/agent/.env"), result.at(closed, "/home/deploy/.env"); !slices.Equal(open.ReadableBy, []string{"agent"}) || len(shut.ReadableBy) > 0 {
		t.Errorf("readable by %v and %v", open.ReadableBy, shut.ReadableBy)
	}
	if narrowed := sweepHost(t, h, func(o *Options) { o.Paths = []string{"/home"} }); len(narrowed.Agents)+len(narrowed.Access) > 0 {
		t.Errorf("a sweep of paths has %+v", narrowed.Agents)
	}
}

func TestAUnitThatLosesItsUserIsSeenToRunAsRoot(t *testing.T) {
	h := fixture.New(t)
	h.Write("/etc/passwd", "root:x:0:0::/root:/bin/sh\nagent:x:70001:70001::/home/agent:/bin/sh\n")
	h.Write("/etc/systemd/system/bot.service", "[Service]\nExecStart=/usr/bin/n8n\n")
	result := sweepHost(t, h, func(o *Options) {
		declared.GuideOf(o).Agents = []declared.KnownAgent{{Name: "bot", User: "agent", Unit: "bot.service"}}
	})
	if len(result.Access) != 1 || result.Access[0].Kind != "root" {
		t.Errorf("access: %+v", result.Access)
	}
}

func TestAStoppedAgentWhoseAccountIsNotKnownIsAGap(t *testing.T) {
	h := fixture.New(t)
	h.Write("/etc/systemd/system/bot.service", "[Service]\nUser=ldap\nExecStart=/usr/bin/n8n\n")
	if gaps := sweepHost(t, h).Gaps; len(gaps) != 1 || gaps[0].Of != GapOfAgents || gaps[0].Unit != "bot.service" {
		t.Errorf("gaps: %+v", gaps)
	}
}

func TestAGroupThatOnlyItsUnitGivesLetsAnAgentRead(t *testing.T) {
	h := fixture.New(t)
	token := h.Plant("/etc/monitor/.env", "GITHUB_TOKEN=<GH>")[0]
	h.Must(os.Chmod(h.Path("/etc/monitor/.env"), 0o640))
	for setting, want := range map[string][]string{"": nil, fmt.Sprint("SupplementaryGroups=", os.Getegid()): {"agent"}} {
		h.Write("/etc/systemd/system/bot.service", "[Service]\nUser=agent\nExecStart=/usr/bin/bot\n"+setting)
		result := sweepHost(t, h, func(o *Options) {
			declared.GuideOf(o).Agents, declared.GuideOf(o).Readers = []declared.KnownAgent{{Name: "bot", User: "agent", Unit: "bot.service"}}, []string{"agent"}
		})
		if got := result.at(token, "/etc/monitor/.env").ReadableBy; !slices.Equal(got, want) {
			t.Errorf("with %q it is readable by %v", setting, got)
		}
	}
}

func TestAForbiddenProgramOfAnAgentWithNoAccount(t *testing.T) {
	h := fixture.New(t)
	h.Must(os.Chmod(h.Root, 0o755))
	h.Must(os.WriteFile(h.Path("/usr/bin/kubectl"), nil, 0o755))
	h.Write("/etc/sudoers", "ALL ALL=(ALL) ALL\n")
	result := sweepHost(t, h, func(o *Options) {
		declared.GuideOf(o).Agents = []declared.KnownAgent{{Name: "bot", Forbidden: []string{"kubectl", "aws"}}}
	})
	if len(result.Access) != 1 || result.Access[0].Path != "/usr/bin/kubectl" {
		t.Errorf("access: %+v", result.Access)
	}
}

func TestExpiryComesFromTheLoginOrTheCertificate(t *testing.T) {
	h, end := fixture.New(t), time.Date(2031, 2, 3, 0, 0, 0, 0, time.UTC)
	login := h.Plant("/home/agent/.claude/.credentials.json", fmt.Sprintf(`{"claudeAiOauth": {"accessToken": "<OPAQUE>", "expiresAt": %d}}`, end.UnixMilli()))[0]
	silent := h.Plant("/home/agent/.env", "GITHUB_TOKEN=<GH>")[0]
	pair := certtest.New(certtest.Options{Expires: end})
	h.Write("/home/agent/tls/client.key", pair.KeyPEM())
	h.Write("/home/agent/tls/client.crt", pair.CertificatePEM())
	result := sweepHost(t, h)
	for value, want := range map[string]time.Time{login: end, strings.TrimSpace(pair.KeyPEM()): end, silent: {}} {
		if key := result.key(value); !key.ValidUntil.Equal(want) || key.Fingerprint == "" {
			t.Errorf("%v is valid until %v, want %v", key.Kinds, key.ValidUntil, want)
		}
	}
}
