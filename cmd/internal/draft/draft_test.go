package draft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

var testKey = mint.Bytes(secret.KeySize)

func sweep(t *testing.T, h *fixture.Host, inv *inventory.Inventory) *inventory.Report {
	seen, err := inv.Sweep(t.Context(), scan.Options{StateDir: t.TempDir(), FingerprintKey: testKey, Root: h.Root})
	h.Must(err)
	return seen.Diff(inventory.DiffOptions{})
}

func load(dir, text string) (*inventory.Inventory, error) {
	name := filepath.Join(dir, "draft.yaml")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return inventory.Load(name)
}

func TestEachKeyGetsItsProposal(t *testing.T) {
	h, want := fixture.New(t), map[string]string{}
	for _, c := range []struct{ file, template, outcomes string }{
		{"agent/bot [1]/.env", "SLACK_BOT_TOKEN=<SLACK>\nANTHROPIC_API_KEY=<ANTHROPIC>\nGATEWAY_TOKEN=<OPAQUE>", "keep keep keep"},
		{"agent/.bashrc", "export PAYMENT_GATEWAY_KEY=<OPAQUE>\nexport GITHUB_TOKEN=<GH>\nexport DOPPLER_TOKEN=<DOPPLER>", "move move delete"},
		{"agent/other/.env", "GITHUB_TOKEN=<GH>", "move"},
		{"agent/.bash_history", "export SLACK_BOT_TOKEN=<SLACK>\ncurl -H 'Authorization: Bearer <OPAQUE>'", "delete delete"},
		{"agent/.claude.json", `{"mcpServers": {"slack": {"command": "s", "env": {"TOKEN": "<SLACK>"}}, "gateway": {"headers": {"Authorization": "Bearer <OPAQUE>"}}}}`, "move keep"},
		{"agent/.claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "<OPAQUE>", "refreshToken": "<OPAQUE>"}}`, "keep keep"},
		{"agent/.openclaw/openclaw.json", `{"gateway": {"auth": {"token": "<HEX>"}}, "mcp": {"servers": {"gateway": {"headers": {"X-API-Key": "<OPAQUE>"}}}}}`, "keep keep"},
		{"agent/.kimi-code/config.toml", "[providers.a]\napi_key = '<OPAQUE>'\n[services.search]\napi_key = '<OPAQUE>'", "keep move"},
		{"agent/.kimi-code/server.token", "<OPAQUE>", "keep"},
		{"agent/.kimi-code/credentials/kimi-code.json", `{"refresh_token": "<OPAQUE>"}`, "keep"},
		{"agent/.kimi-code/credentials/mcp/linear.json", `{"refresh_token": "<OPAQUE>"}`, "move"},
		{"agent/.cline/data/settings/cline_mcp_settings.json", `{"mcpServers": {"gateway": {"transport": {"headers": {"X-API-Key": "<OPAQUE>"}}}}}`, "keep"},
		{"agent/.config/amp/settings.json", `{"amp.mcpServers": {"gateway": {"headers": {"X-API-Key": "<OPAQUE>"}}}}`, "keep"},
		{"deploy/.env", "SLACK_BOT_TOKEN=<SLACK>", "-"},
	} {
		for i, value := range h.Plant("/home/"+c.file, c.template) {
			want[value] = strings.Fields(c.outcomes)[i]
		}
	}
	h.Write("/etc/sudoers", "agent ALL=(ALL) ALL\n")
	drafted := Write(sweep(t, h, nil))
	inv, err := load(t.TempDir(), drafted.Text)
	h.Must(err)
	report, got := sweep(t, h, inv), map[string]string{}
	for _, row := range report.Keys {
		got[row.Fingerprint] = row.Action + " " + string(row.Status)
	}
	outcomes := map[string]string{"keep": "keep expected", "move": "move pending", "delete": "delete pending", "-": " unexpected"}
	for value, action := range want {
		if outcome := got[secret.Fingerprint(testKey, secret.New(value))]; outcome != outcomes[action] || fixture.Leaked(drafted.Text, value) {
			t.Errorf("a key is %q, want %q", outcome, outcomes[action])
		}
	}
	if t.Failed() || len(got) != len(want) || len(report.UndeclaredAgents()) > 0 || report.Access[0].Accepted || strings.Count(drafted.Text, "# "+mark) != drafted.Decisions {
		t.Fatalf("%v\n%s", got, drafted.Text)
	}

	settled := strings.NewReplacer("# - {kind", "- {kind", "# - {name", "- {name", `reason: ""`, "reason: needed").Replace(drafted.Text)
	inv, err = load(t.TempDir(), settled)
	h.Must(err)
	if report = sweep(t, h, inv); !report.Access[len(report.Access)-1].Accepted || report.Access[0].Kind != "direct-server" || report.Keys[0].Status == inventory.Unexpected {
		t.Errorf("uncommented: %+v\n%s", report.Keys[0], settled)
	}
}

func TestASharedKeyHasOnlyEachAgentsOwnFiles(t *testing.T) {
	h := fixture.New(t)
	config, _ := fixture.Fill(`{"mcpServers": {"gateway": {"headers": {"Authorization": "Bearer <OPAQUE>"}}}}`)
	h.Write("/home/agent/.claude.json", config)
	h.Write("/home/deploy/.claude.json", config)
	text := Write(sweep(t, h, nil)).Text
	inv, err := load(t.TempDir(), text)
	h.Must(err)
	if rows := sweep(t, h, inv).Keys; len(rows) != 1 || rows[0].Status != inventory.Expected ||
		!strings.Contains(text, "in: [/home/agent/.claude.json]") || !strings.Contains(text, "in: [/home/deploy/.claude.json]") {
		t.Errorf("got %+v from\n%s", rows, text)
	}
}

func TestAKeyThatEndsWithItsAgentIsOptional(t *testing.T) {
	env := scan.Sighting{Source: scan.SourceEnv, PID: 7, User: "agent"}
	in := func(name string) scan.Sighting {
		return scan.Sighting{Source: scan.SourceFile, Role: places.Config, Path: name, User: "agent"}
	}
	for _, c := range []struct {
		other    scan.Sighting
		optional bool
	}{{env, true}, {in("/run/credentials/bot.service/slack"), true}, {in("/home/agent/.env"), false}} {
		row := inventory.Row{Name: "SLACK_BOT_TOKEN", Kind: "slack-bot-token", Fingerprint: mint.Hex(16), Sightings: []inventory.Sighting{{Sighting: env}, {Sighting: c.other}}}
		text := Write(&inventory.Report{Agents: []scan.Agent{{User: "agent"}}, Keys: []inventory.Row{row}}).Text
		if _, err := load(t.TempDir(), text); err != nil || strings.Contains(text, "optional: true") != c.optional {
			t.Errorf("in %+v: want optional to be %t, got %v and\n%s", c.other, c.optional, err, text)
		}
	}
}

func TestAPathThatIsNoUTF8StillMatchesItsEntry(t *testing.T) {
	const name = "/home/agent/caf\xe9/.env"
	var written string
	if err := yaml.Unmarshal([]byte(yamledit.Scalar(glob(name))), &written); err != nil || !places.MatchesAny([]string{written}, name) {
		t.Errorf("%q, %v", written, err)
	}
}

func TestTheAdviceForAnAgentThatIsRootLeadsToAnExpectedKey(t *testing.T) {
	h := fixture.New(t)
	h.Write("/root/.claude.json", "{}")
	h.Plant("/etc/monitor/.env", "GITHUB_TOKEN=<GH>")
	text := Write(sweep(t, h, nil)).Text
	agents, hostKeys, _ := strings.Cut(text, "\nkeys:\n")
	moved := strings.NewReplacer("  # - {name", "      - {name", `reason: ""`, "reason: r").Replace(hostKeys)
	inv, err := load(t.TempDir(), agents+"\n    keys:\n"+moved)
	h.Must(err)
	if row := sweep(t, h, inv).Keys[0]; row.Status != inventory.Expected || !strings.Contains(text, "runs as root") {
		t.Errorf("%s, from\n%s", row.Status, text)
	}
}

func TestADraftLoadsWhateverTheNames(t *testing.T) {
	dir := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", " ", "null", "A", "a: b", "x\nkeys: []", "*a", "A=b", "\xff", "\u2028- x", "[redacted]", "{"}))
		draw := func() string { return text.Draw(t, "text") }
		report := &inventory.Report{Host: draw()}
		for range 2 {
			user := "u" + draw()
			report.Agents = append(report.Agents, scan.Agent{User: user, Unit: draw(), Dir: draw(), Servers: []scan.Server{{Name: draw()}}})
			report.Access = append(report.Access, inventory.Access{Kind: "sudo", User: user, Path: draw(), Detail: draw(), Programs: []string{draw()}})
			for _, kind := range []string{"slack-bot-token", "secret", "secret"} {
				s := scan.Sighting{Path: "/" + draw(), Field: draw(), Tool: draw(), Doppler: draw() + "/" + draw(), Role: "config", User: rapid.SampledFrom([]string{user, ""}).Draw(t, "user")}
				report.Keys = append(report.Keys, inventory.Row{Name: draw(), Kind: kind, Fingerprint: mint.Hex(16), Sightings: []inventory.Sighting{{Sighting: s}}})
			}
		}
		drafted := Write(report)
		if inv, err := load(dir, drafted.Text); err != nil || len(declared.SettingsOf(inv).Agents) != drafted.Agents {
			t.Fatalf("%v\n%s", err, drafted.Text)
		}
	})
}

func TestEachKeeperOfASharedKeyGetsOnlyItsOwnFiles(t *testing.T) {
	h := fixture.New(t)
	key := h.Plant("/home/agent/.env", "ANTHROPIC_API_KEY=<ANTHROPIC>\nGITHUB_TOKEN=<GH>")[0]
	h.Write("/home/deploy/.env", "ANTHROPIC_API_KEY="+key)
	h.Write("/home/agent/.claude.json", "{}")
	h.Write("/home/deploy/.claude.json", "{}")
	text := Write(sweep(t, h, nil)).Text
	inv, err := load(t.TempDir(), text)
	h.Must(err)
	for _, agent := range declared.SettingsOf(inv).Agents {
		if got, want := agent.Key("ANTHROPIC_API_KEY").In, "/home/"+agent.User+"/.env"; len(got) != 1 || got[0] != want {
			t.Errorf("%s keeps it in %q, want only %q:\n%s", agent.Name, got, want, text)
		}
	}
}

func TestANameThatTheAgentChoseWidensNoGlob(t *testing.T) {
	for _, name := range []string{"**", secret.Redacted, secret.Redacted + secret.Redacted, "\xff" + secret.Redacted, "\xff\xfe", "{a,x}", "[a-z]"} {
		path := "/home/" + name
		if got := LiteralGlob(path); !places.MatchesAny([]string{got}, path) || places.MatchesAny([]string{got}, "/home/x", "/home/other", "/home/x/y") {
			t.Errorf("the gap %q is accepted as %q, want that path alone", path, got)
		}
		if got := glob(path + "/.env"); !places.MatchesAny([]string{got}, path+"/.env") || places.MatchesAny([]string{got}, "/home/.env", "/home/x/y/.env") {
			t.Errorf("%q gives %q, want one folder", path, got)
		}
	}
}
