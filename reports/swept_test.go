package reports

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file makes reports by sweeping made-up machines, which share a fingerprint key.

type machine struct {
	*fixture.Host
	t       testing.TB
	options scan.Options
	inv     *inventory.Inventory
}

// inDays is a review date.
func inDays(n int) string { return dayOf(time.Now().AddDate(0, 0, n)) }

// newMachine has the accounts agent and deploy. files are pairs of a name and its content.
func newMachine(t testing.TB, name, declared string, files ...string) *machine {
	m, folder := &machine{Host: fixture.New(t), t: t}, t.TempDir()
	m.options = scan.Options{Root: m.Root, StateDir: filepath.Join(folder, "state"), FingerprintKey: bytes.Repeat([]byte{1}, 32)}
	m.Write("/etc/hostname", name)
	for i := 0; i < len(files); i += 2 {
		m.Write(files[i], files[i+1])
	}
	file := filepath.Join(folder, "inventory.yaml")
	must(t, os.WriteFile(file, []byte("version: 1\n"+declared), 0o600))
	var err error
	m.inv, err = inventory.Load(file)
	must(t, err)
	return m
}

func (m *machine) sweep() *inventory.Report {
	sweep, err := m.inv.Sweep(m.t.Context(), m.options)
	must(m.t, err)
	must(m.t, sweep.Record())
	must(m.t, sweep.Refresh())
	report := sweep.Diff(inventory.DiffOptions{})
	report.Inventory, report.Coverage.Root = "/etc/keysweep/inventory.yaml", ""
	return report
}

// refuse records that the issuer has refused each key that was removed under a name.
func (m *machine) refuse(name string, at time.Time) {
	store, err := ledger.Open(m.options.StateDir, m.options.FingerprintKey)
	must(m.t, err)
	must(m.t, store.Update(func(l *ledger.Ledger) {
		for _, key := range l.Keys {
			if key.Name == name {
				key.Revoked = at
			}
		}
	}))
}

func merged(t testing.TB, options LoadOptions, reports ...*inventory.Report) *Fleet {
	t.Helper()
	f, err := Load([]string{saveAll(t, reports...)}, options)
	must(t, err)
	return f
}

// expectTexts takes a text that starts with "!" for one that must not be there.
func expectTexts(t testing.TB, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(got, text) == unwanted {
			t.Errorf("%s: want %q in:\n%s", what, want, got)
		}
	}
}

func keeps(agent, user, owner, name, reason string, days int) string {
	return fmt.Sprintf("  - {name: %s, user: %s, owner: %s, keys: [{name: %s, action: keep, kind: slack-bot-token, reason: %s, expires: %s}]}\n", agent, user, owner, name, reason, inDays(days))
}

// twoKeepers has two agents that keep one token. That of pager is overdue.
func twoKeepers(t testing.TB) *inventory.Report {
	token := mint.SlackBot()
	return newMachine(t, "alpha", "agents:\n"+keeps("helpdesk", "agent", "support", "SLACK_BOT_TOKEN", "answers customers", 200)+keeps("pager", "deploy", "oncall", "ALERTS_TOKEN", "posts alerts", -3),
		"/home/agent/.env", "SLACK_BOT_TOKEN="+token, "/home/deploy/.env", "ALERTS_TOKEN="+token).sweep()
}

// twoDeclarations has one agent's token kept on alpha, and to be deleted on beta.
func twoDeclarations(t testing.TB) *Fleet {
	token := mint.SlackBot()
	return merged(t, LoadOptions{},
		newMachine(t, "alpha", "agents:\n"+keeps("bot", "agent", "support", "SLACK_BOT_TOKEN", "answers customers", 200), "/home/agent/.env", "SLACK_BOT_TOKEN="+token).sweep(),
		newMachine(t, "beta", "agents: [{name: bot, user: agent, owner: lab, keys: [{name: OLD_TOKEN, action: delete, reason: left from a trial}]}]", "/home/agent/.env", "OLD_TOKEN="+token).sweep())
}

// keeper has a token to review in some days, and with stray a copy of it in a history.
func keeper(t testing.TB, days int, stray bool) *inventory.Report {
	token := mint.SlackBot()
	m := newMachine(t, "alpha", "agents:\n"+keeps("bot", "agent", "support", "SLACK_BOT_TOKEN", "answers customers", days), "/home/agent/.env", "SLACK_BOT_TOKEN="+token)
	if stray {
		m.Write("/home/agent/.bash_history", "echo "+token+"\n")
	}
	return m.sweep()
}

// borrower has an agent, coder, that declares nothing. It holds a copy of bot's key, and an undeclared one that bot has too.
func borrower(t testing.TB) *inventory.Report {
	kept, rogue := mint.SlackBot(), "\nROGUE_TOKEN="+mint.GitHub()
	report := newMachine(t, "alpha", "agents:\n"+keeps("bot", "agent", "support", "SLACK_BOT_TOKEN", "answers customers", 200)+"  - {name: coder, user: deploy}\n",
		"/home/agent/.env", "SLACK_BOT_TOKEN="+kept+rogue, "/home/deploy/.env", "BORROWED_TOKEN="+kept+rogue).sweep()
	for i := range report.Keys { // only root could give the files to their accounts
		report.Keys[i].ReadableBy = []string{"agent", "deploy"}
	}
	return report
}

const deletesGitHub = "agents: [{name: bot, user: agent, keys: [{name: GITHUB_TOKEN, action: delete}]}]"

var refusedAt = time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC)

// removed is a machine that has held each of the tokens in turn, and has none now.
func removed(t testing.TB, name string, tokens ...string) *machine {
	m := newMachine(t, name, deletesGitHub)
	for _, token := range tokens {
		m.Write("/home/agent/.env", "GITHUB_TOKEN="+token)
		m.sweep()
	}
	m.Write("/home/agent/.env", "")
	return m
}

// revokedOnAlpha has a token that is removed from alpha and beta. Only alpha has asked its issuer.
func revokedOnAlpha(t testing.TB) *Fleet {
	token := mint.GitHub()
	alpha := removed(t, "alpha", token)
	alpha.refuse("GITHUB_TOKEN", refusedAt)
	return merged(t, LoadOptions{}, alpha.sweep(), removed(t, "beta", token).sweep())
}

// silentBeta compares two sets of reports, which have the same file for beta. On alpha one key is
// resolved, one undeclared key has gone, one is new, one is unchanged and one is ignored.
func silentBeta(t testing.TB) *Fleet {
	const declared = `agents: [{name: bot, user: agent, keys: [{name: GITHUB_TOKEN, action: delete}, {name: DD_API_KEY, action: move}]}]
ignore: [{path: /srv/fixtures/**, reason: test data}]`
	stays := "DD_API_KEY=" + mint.Hex(32) + "\n"
	alpha := newMachine(t, "alpha", declared, "/home/agent/.env", stays+"GITHUB_TOKEN="+mint.GitHub()+"\nFORGOTTEN_TOKEN="+mint.SlackBot(), "/srv/fixtures/.env", "SAMPLE_TOKEN="+mint.GitHub())
	beta := newMachine(t, "beta", deletesGitHub, "/home/agent/.env", "GITHUB_TOKEN="+mint.GitHub()).sweep()
	earlier := saveAll(t, alpha.sweep(), beta)
	alpha.Write("/home/agent/.env", stays+"FRESH_TOKEN="+mint.SlackBot())
	return merged(t, LoadOptions{Since: []string{earlier}}, alpha.sweep(), beta)
}
