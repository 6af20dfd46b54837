package inventory

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/scan"
)

// folderOf writes pairs of a name and a content.
func folderOf(t testing.TB, files ...string) string {
	dir := filepath.Join(t.TempDir(), "inventory")
	err := os.Mkdir(dir, 0o700)
	for file := range slices.Chunk(files, 2) {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(filepath.Join(dir, file[0])), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func loadText(t testing.TB, text string) (*declarations, error) {
	return parse(filepath.Join(folderOf(t, "inv.yaml", text), "inv.yaml"))
}

func parse(path string) (*declarations, error) {
	inv, err := Load(path)
	if err != nil {
		return nil, err
	}
	return &inv.parsed, nil
}

func mustLoad(t testing.TB, text string) *declarations {
	t.Helper()
	inv, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func version1(t testing.TB) string {
	data, err := os.ReadFile("testdata/version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestVersion1LoadsWhole(t *testing.T) {
	inv := mustLoad(t, version1(t))
	var guide declared.Guide
	inv.guide(&guide)
	if !slices.Equal(guide.Fingerprints, []string{"aaaaaaaaaaaaaaab", "1234567890123e45", "0000000000000012"}) || len(guide.Names) != 3 ||
		len(inv.customRules()) != 1 || !slices.Equal(guide.DopplerScopes, []string{"bot/prd"}) || !slices.Equal(guide.Readers, []string{"agent"}) {
		t.Errorf("the saved inventory gives the guide %+v and %d rules, want 3 fingerprints, 3 names, bot/prd, the reader agent and 1 rule", guide, len(inv.Rules))
	}
	if bot := inv.Agents[0]; bot.Keys[0].Expires != "2027-06-30" || !bot.Probes[1].Harmless || inv.Doppler.APIHost == "" || len(inv.Ignore) != 2 {
		t.Errorf("got %+v", inv)
	}
}

func TestAFileAsPeopleSaveItLoadsTheSame(t *testing.T) {
	clean := version1(t)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want, _ := json.Marshal(mustLoad(t, clean))
	for name, text := range map[string]string{
		"Windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": wide, "blank lines": strings.ReplaceAll(clean, "\n", "  \n\n"),
		"letter case": strings.NewReplacer("action: keep", "Action: Keep", "api_host", "API-Host", "aaaaaaab", "AAAAAAAB", "ss: true", "ss: Yes", "bot.service", "bot").Replace(clean),
		"dates":       strings.NewReplacer("2027-06-30", "30 June 2027", "2027-03-31", "3/31/2027").Replace(clean),
		"no lists":    strings.ReplaceAll(clean, "[/home/agent/bot/.env]", "/home/agent/bot/.env"),
		"markers":     "---\n" + clean + "---\n",
	} {
		if got, _ := json.Marshal(mustLoad(t, text)); string(got) != string(want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestABadInventoryIsRefusedWithItsLineAndTheFix(t *testing.T) {
	token := mint.GitHub()
	const keys, probe = "version: 1\nkeys:\n", "version: 1\nagents:\n- name: a\n  probes:\n  - {name: p, "
	for text, want := range map[string]string{
		probe + "tool: t}":                                                              `5: probe "p" needs "expect:"`,
		probe + "tool: t, command: [c]}":                                                `5: probe "p" needs exactly one of`,
		probe + "tool: t, expect: {}}":                                                  `5: this "expect" checks no content`,
		probe + "tool: t, expect: " + token + "}":                                       `5: "expect" must be "denied"`,
		probe + "tool: t, expect: {contains: ''}}":                                      `5: "contains" is empty`,
		probe + "tool: t, expect: {pattern: '.*'}}":                                     `5: the pattern must not match empty text`,
		probe + "tool: t, expect: {path: '$[" + token + "'}}":                           `5: "path" is not a JSONPath`,
		probe + "tool: t, expect: denied, timeout: 30}":                                 `5: "timeout" must be a length of time with its unit`,
		probe + "tool: t, expect: denied}\n  keys: [{name: A, action: move, probe: p}]": `6: probe "p" expects a denial`,
		probe + "http: {url: '//elsewhere/'}, expect: denied}":                          `5: the url must be a path`,
		probe + "command: ask the agent}":                                               `5: commands are not run through a shell`,
		probe + "tool: t, headers: {A: b}, expect: denied}\ngateway: {command: [g]}":    `5: probe "p" runs a command, which gets no headers`,
		"version: 1\ngateway: {url: 'https://bot:" + token + "@gateway.example'}":       `2: the gateway's url contains a user name or password`,
		"version: 1\napproval:\nagents: []":                                             `2: "approval" is empty`,
		"version: 1\napproval: {required: 0, people: [{name: a, key: k}]}":              `2: "required" must be between 1`,
		"version: 1\nissuers: {vault: {url: 'http://vault.example'}}":                   `2: the url of vault must use https://`,
		"version: 1\nissuers: {datadog: {url: 'https://datadog.example'}}":              `2: unknown field "datadog"`,
		"version: 1\ngateway: {url: 'http://gateway.example/" + token + "'}":            `2: the gateway's url must use https://`,
		"version: 1\ngateway: {denials: [{status: 503}]}":                               `2: this item of "denials" would also match a success or an outage`,

		"":                           `1: the file is empty`,
		"agents: []":                 `1: no version; add "version: 1"`,
		"version: 2\nnovel: 1":       `1: this keysweep reads version 1 of the format, not 2; upgrade`,
		"version: 1\nagent: []":      `2: unknown field "agent" in the file; did you mean "agents"?`,
		"version: 1\n" + token + ":": `2: unknown field (not shown)`,
		"version: 1\nversion: 1":     `2: "version" is given twice, first on line 1`,
		"version: 1\nkeys: " + token: `2: "keys" must be a list`,
		"version: " + token:          `1: "version" must be a whole number`,
		"version: 1\n\tkeys: []":     `2: not valid YAML`,
		"version: *" + token:         `1: not valid YAML`,
		"version: 1\nagents:\n- name: a\n- name: a":                                   `4: agent "a" is also declared at`,
		"version: 1\nagents:\n- name: a\n  keys: [{name: A, action: move, probe: p}]": `4: this agent has no probe "p"`,
		"version: 1\nignore:\n- {path: /a}":                                           `3: this is ignored without a reason`,
		"version: 1\nignore:\n- {reason: r}":                                          `3: this ignores nothing`,
		"version: 1\nignore:\n- {path: /a, reason: r, expires: 01/02/2027}":           `3: "expires" could be 2027-02-01 or 2027-01-02`,
		"version: 1\nrules:\n- {kind: a, pattern: '(" + token + "'}":                  `3: the pattern is not a regular expression`,
		keys + "- {name: A, action: keep, kind: jwt}":                                 `3: key "A" is kept without a reason; add "reason:"`,
		keys + "- {name: A, action: keep, reason: r}":                                 `3: key "A" is kept, but nothing says which value`,
		keys + "- name: A\n  action: delete\n  fingerprint: 12":                       `5: a fingerprint is 16 hex digits`,
		keys + "- {name: A=" + token + ", action: delete}":                            `3: this name seems to contain a key's value`,
		keys + "- {name: A, action: remove}":                                          `3: key "A" needs "action:" with one of`,
		keys + "- {name: A, action: delete}\n- {name: A, action: move}":               `4: key "A" is also declared at`,
		keys + "- {name: A, action: delete, in: [~/.env]}":                            `3: a path must start with "/"`,
		keys + "- {name: A, action: delete, fingerprint: " + token + "}":              `3: a fingerprint is 16 hex digits`,
	} {
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), "inv.yaml:"+want) || fixture.Leaked(err.Error(), token) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestAFolderOfTeamsFilesIsOneInventory(t *testing.T) {
	const a, b = "version: 1\ngateway: {url: \"https://x\"}\nagents: [{name: a}]", "version: 1\nagents: [{name: b}]"
	inv, err := Load(folderOf(t, "a.yaml", a, "team/b.YML", b, "README.md", "no: [", ".a.yaml", a))
	if err != nil || !slices.Equal(declared.SettingsOf(inv).AgentNames(), []string{"a", "b"}) {
		t.Fatalf("the folder gives %+v and the error %v, want the agents a and b", inv, err)
	}
	if _, err = Load(folderOf(t, "a.yaml", a, "b.yaml", a)); err == nil || !strings.Contains(err.Error(), `b.yaml:2: "gateway" is also set at`) {
		t.Errorf("got %v", err)
	}
	if _, err = Load(folderOf(t)); err == nil {
		t.Error("an empty folder loaded")
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(version1(f))
	f.Add("version: 1\nkeys: [&a {name: A, action: delete}, {<<: *a, name: B}, ~]")
	f.Fuzz(func(t *testing.T, text string) {
		if inv, err := loadText(t, text); err == nil && len(inv.diff(&scan.Result{}, &ledger.Ledger{}, DiffOptions{}).Keys) != len(inv.entries()) {
			t.Error("an entry has no row")
		}
	})
}
