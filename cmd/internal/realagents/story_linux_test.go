//go:build agents

package realagents

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke"
)

// TestRealAgents tells one story on one host, since to set the agents up takes longer than any step of it.
func TestRealAgents(t *testing.T) {
	h := boot(t)
	// Claude Code gives each command a token of its own.
	ordinaryTurn := h.turn("env | grep CLAUDE_CODE; true")
	for _, step := range []struct {
		name string
		take func(*testing.T)
	}{
		{"start", func(t *testing.T) { h.each(t, h.setUp, h.start, ordinaryTurn) }},
		{"init lists only real keys", h.draftsOnlyRealKeys},
		{"green while they run", h.isGreen},
		{"each reaches the gateway with the shared key", func(t *testing.T) { h.asRoot(t, 0, "keysweep gateway check") }},
		{"green in the middle of a turn", h.isGreenInATurn},
		{"green after two more turns", func(t *testing.T) { h.each(t, ordinaryTurn, ordinaryTurn); h.isGreen(t) }},
		{"green when they are stopped", func(t *testing.T) { h.each(t, h.stop); h.isGreen(t) }},
		{"no key hides where a profile excuses", h.reportsHiddenKeys},
		{"green after a restart", func(t *testing.T) { h.each(t, h.start); h.isGreen(t) }},
		{"they print their service keys", func(t *testing.T) {
			h.each(t, h.stop, h.giveServiceKeys, h.start, h.turn("grep -e DD_API -e DATABASE_URL ~/.bashrc"))
		}},
		{"revoke leaves no copy", h.revokesAll},
		{"green after another turn", func(t *testing.T) { h.each(t, h.awaitReady, ordinaryTurn); h.isGreen(t) }},
	} {
		if !t.Run(step.name, step.take) {
			return
		}
	}
}

func (h *host) isGreen(t *testing.T) { h.asRoot(t, 0, "keysweep verify --all") }

// isGreenInATurn sweeps while each agent waits for a command, and so has the processes and files of a turn.
func (h *host) isGreenInATurn(t *testing.T) {
	verified := make(chan error, 1)
	go func() {
		_, err := h.shell("root", fmt.Sprintf(`trap 'touch /tmp/swept' EXIT
			until (($(find /tmp -maxdepth 1 -name 'waiting-*' | wc -l) == %d)); do sleep 1; done
			keysweep verify --all`, len(h.agents)-1)) // the bot has no shell
		verified <- err
	}()
	h.each(t, h.turn("touch /tmp/waiting-$USER; until test -e /tmp/swept; do sleep 1; done"))
	if err := <-verified; err != nil {
		t.Error(err)
	}
}

func (h *host) scan(t *testing.T, code int, flags string) (report inventory.Report) {
	t.Helper()
	h.For(t).Must(json.Unmarshal([]byte(h.asRoot(t, code, "keysweep scan --format json "+flags)), &report))
	return report
}

func (h *host) fingerprint(t *testing.T, value string) string {
	return regexp.MustCompile(`\b[0-9a-f]{16}\b`).FindString(h.asRoot(t, 0, "printf %s "+value+" | keysweep fingerprint"))
}

// given returns the values that the scripts of that name have used.
func (h *host) given(script string) (values []string) {
	for _, a := range h.agents {
		for name, value := range a.keys {
			if strings.Contains(a.scripts[script], "$"+name) && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

var (
	comments     = regexp.MustCompile(`(?m)^ *#.*\n|  # .*`)
	fingerprints = regexp.MustCompile(`"([0-9a-f]{16})"`)
)

// settle answers a draft's questions, and changes none of its entries but for "move": there is no service to probe.
func (h *host) settle(t *testing.T) (draft string) {
	draft = comments.ReplaceAllString(h.asRoot(t, 0, "rm -f /etc/keysweep/inventory.yaml; keysweep init --output -"), "")
	h.Write("/etc/keysweep/inventory.yaml", strings.NewReplacer(
		"\nagents:\n", fmt.Sprintf("\ngateway: {url: %q}\nagents:\n", h.gateway),
		"    keys:\n", `    headers: {X-API-Key: "${GATEWAY_TOKEN}"}`+"\n    probes: [{name: status, tool: status, expect: {contains: well}}]\n    keys:\n",
		"action: move", "action: delete",
	).Replace(draft))
	return draft
}

func (h *host) draftsOnlyRealKeys(t *testing.T) {
	draft := h.settle(t)
	listed := map[string]bool{}
	for _, match := range fingerprints.FindAllStringSubmatch(draft, -1) {
		listed[match[1]] = true
	}
	for _, value := range h.given("setup") {
		if fingerprint := h.fingerprint(t, value); listed[fingerprint] {
			delete(listed, fingerprint)
		} else {
			t.Errorf("the key %s is not listed", fingerprint)
		}
	}
	// OpenClaw makes these two for itself, and they last.
	if len(listed) != 2 || !strings.Contains(draft, "name: OpenClaw token,") || !strings.Contains(draft, "name: OpenClaw private_key_pem,") {
		t.Errorf("it also lists %q, want only OpenClaw's token and device key", slices.Sorted(maps.Keys(listed)))
	}
	if strings.Count(draft, "action: ") != strings.Count(draft, "action: keep") || strings.Count(draft, " unit: ") != len(h.agents) {
		t.Errorf("want %d agents, and every key kept", len(h.agents))
	}
	if t.Failed() {
		t.Log(draft)
	}
}

// reportsHiddenKeys needs the agents to be stopped. It has a state folder of its own, lest the ledger remember its keys.
func (h *host) reportsHiddenKeys(t *testing.T) {
	const database = "/home/openclaw/.openclaw/state/openclaw-hidden.sqlite"
	// Each place has a script that puts $KEY there, and the form of what is excused there.
	places := []struct {
		script  string
		excused func() string
	}{
		{`write claude/.claude/sessions/$N.key '{"peerToken": "'$KEY'"}'`, func() string { return mint.Hex(32) }},
		{`write claude/.claude/shell-snapshots/$N.sh "export CLAUDE_CODE_MESSAGING_TOKEN=$KEY"`, func() string { return mint.Hex(32) }},
		{`write claude/.claude/backups/.claude.json.backup.$N '{"primaryApiKey": "'$KEY'"}'`, func() string { return mint.Hex(32) }},
		{`write opencode/.local/state/opencode/locks/$N.lock/meta.json '{"token": "'$KEY'"}'`, mint.UUID},
		{`write openclaw/.openclaw/openclaw.json.bak.$N '{"apiKey": "'$KEY'"}'`, func() string { return "fp:" + mint.Hex(24) }},
		{`sqlite3 ` + database + ` "create table t$N (workspace_key); insert into t$N values ('$KEY')"`, func() string { return mint.Hex(64) }},
		{`(exec -a codex bash -c 'read -r header; sleep 300; :' <<<"Authorization: Bearer $KEY" &>/dev/null) & echo $! >>/run/hiders`, mint.UUID},
	}
	script := `write() { mkdir -p "/home/${1%/*}"; echo "$2" >"/home/$1"; echo "/home/$1" >>/run/hidden; }` + "\n"
	entries, wanted := "", map[string]string{}
	for i, place := range places {
		shaped, declared := mint.GitHub(), place.excused()
		script += fmt.Sprintf("N=9%d0 KEY=%s; %s\nN=9%[1]d1 KEY=%[4]s; %[3]s\n", i, shaped, place.script, declared)
		entries += fmt.Sprintf("  - {name: key %d, action: delete, fingerprint: %q}\n", i, h.fingerprint(t, declared))
		wanted[h.fingerprint(t, shaped)], wanted[h.fingerprint(t, declared)] = "a vendor's key in: "+place.script, "a declared key in: "+place.script
	}
	h.Write("/root/hidden.yaml", "version: 1\nkeys:\n"+entries)
	h.asRoot(t, 0, script+"cp -a /var/lib/keysweep /root/state")
	for _, row := range h.scan(t, 1, "--inventory /root/hidden.yaml --state-dir /root/state").Keys {
		if row.Status.IsFinding() && len(row.Sightings) > 0 {
			delete(wanted, row.Fingerprint)
		}
	}
	for _, missed := range wanted {
		t.Errorf("missed %s", missed)
	}
	h.asRoot(t, 0, "for pid in $(</run/hiders); do kill $pid $(pgrep -P $pid); done; rm -r $(</run/hidden) /root/state "+database+
		"; rmdir /home/opencode/.local/state/opencode/locks/9??.lock; chown -R claude: /home/claude")
}

func (h *host) revokesAll(t *testing.T) {
	values := h.given("service-keys")
	for _, a := range h.agents {
		values = append(values, a.keys["DATADOG"], a.keys["POSTGRES"])
	}
	if before := h.copiesOf(t, values); len(before) != len(values) {
		t.Fatalf("the search finds only %d of the %d keys before they are removed", len(before), len(values))
	}
	h.settle(t)
	var outcome revoke.Outcome
	output, err := h.shell("root", "keysweep revoke --yes --no-undo --format json")
	h.For(t).Must(json.Unmarshal([]byte(output), &outcome))
	for _, step := range outcome.Steps {
		if step.Result != "done" && step.Result != "unneeded" {
			t.Errorf("step %d is %s: %s. %s", step.Step, step.Result, step.Text, step.Detail)
		}
	}
	if outcome.Status != revoke.Done || err != nil {
		t.Errorf("the run is %s, want it done: %s", outcome.Status, outcome.Cause)
	}
	for _, places := range h.copiesOf(t, values) {
		t.Errorf("a key is left in %q", places)
	}
}
