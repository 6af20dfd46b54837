package inventory

import (
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

var declaredBot = scan.Agent{Name: "bot", Declared: true, User: "agent"}

func TestWhatAnAcceptanceCovers(t *testing.T) {
	sudo := scan.Access{Kind: "sudo", Agent: "bot", User: "agent", Path: "/etc/sudoers.d/bot", Programs: []string{"systemctl", "journalctl"}}
	for item, want := range map[string]Verdict{
		"kind: SUDO": Clean, "kind: sudo, path: /etc/sudoers.d/*": Clean, "kind: sudo, programs: [/bin/systemctl, journalctl]": Clean,
		"kind: sudo, expires: 2027-06-30": Clean, "kind: sudo, expires: 2027-06-29": Findings,
		"kind: root": Findings, "kind: sudo, path: /etc/sudoers": Findings, "kind: sudo, programs: systemctl": Findings,
	} {
		declared := "agents: [{name: bot, user: agent, accept: [{reason: r, " + item + "}]}, {name: other, user: deploy, accept: [{kind: sudo, reason: r}]}]"
		report := diff(t, declared, scan.Result{Agents: []scan.Agent{declaredBot}, Access: []scan.Access{sudo}}, "")
		if report.Verdict != want || len(report.Access) != 1 || report.Access[0].Accepted != (want == Clean) {
			t.Errorf("%s: %s, %+v", item, report.Verdict, report.Access)
		}
	}
}

func TestAnUndeclaredAgentIsAFindingUntilItIsIgnored(t *testing.T) {
	stray := scan.Agent{Runtime: "codex", User: "deploy", Unit: "x.service", Paths: []string{"/opt/old/.env"}}
	running := stray
	running.PIDs = []int{30}
	for _, c := range []struct {
		ignore, only string
		agent        scan.Agent
		want         Verdict
	}{
		{"path: /srv", "", stray, Findings}, {"path: /opt/old", "", stray, Clean}, {"path: /opt/old", "", running, Findings},
		{"unit: x", "", running, Clean}, {"unit: x, expires: 2020-01-01", "", running, Findings}, {"path: /srv", "bot", stray, Clean},
	} {
		result := scan.Result{Agents: []scan.Agent{declaredBot, c.agent}, Access: []scan.Access{{Kind: "sudo", User: "deploy"}}}
		report := diff(t, bot("")+"ignore: [{reason: r, "+c.ignore+"}]", result, c.only)
		if listed := c.want == Findings; report.Verdict != c.want || len(report.Access) > 0 != listed || len(report.Ignored[0].Agents) > 0 != (!listed && c.only == "") {
			t.Errorf("%+v: %s, %+v, %+v", c, report.Verdict, report.Access, report.Ignored)
		}
	}
	if report := new(declarations).diff(&scan.Result{Agents: []scan.Agent{stray}}, &ledger.Ledger{}, DiffOptions{}); report.Verdict != Clean || len(report.Agents) != 1 {
		t.Errorf("with no inventory: %+v", report)
	}
}

func TestAnAgentThatIsHereWithNoKnownAccountIsAGap(t *testing.T) {
	const kept = ", keys: [{name: A, action: keep, reason: r, fingerprint: '#1', in: /home/agent/.env}]"
	unknown := scan.Agent{Name: "bot", Declared: true, Runtime: scan.RuntimeUnknown}
	stopped := scan.Agent{Name: "bot", Declared: true, Runtime: "codex"}
	running := scan.Agent{Name: "bot", Declared: true, Runtime: "codex", PIDs: []int{11}}
	for _, c := range []struct {
		fields string
		seen   scan.Agent
		want   Verdict
	}{
		{"user: misspelt" + kept, unknown, Incomplete}, {"user: agent" + kept, unknown, Clean}, {"user: elsewhere", unknown, Clean},
		{"user: ldap, unit: x", stopped, Incomplete}, {"user: ldap, unit: x", running, Clean},
	} {
		result := scan.Result{Agents: []scan.Agent{c.seen}}
		if strings.HasSuffix(c.fields, kept) {
			result.Keys = []scan.Key{key(1, "jwt", dotenv("A"))}
		}
		if report := diff(t, "agents: [{name: bot, "+c.fields+"}]", result, ""); report.Verdict != c.want || len(report.KeyGaps()) > 0 {
			t.Errorf("%+v: %s, %+v", c, report.Verdict, report.Gaps)
		}
	}
}

func TestNotesSayWhyAnAgentHasNotItsAccount(t *testing.T) {
	result := scan.Result{Agents: []scan.Agent{{Runtime: "codex", User: "root", Unit: "bot.service"}, {Name: "bare", Declared: true}}}
	const declared = "agents: [{name: bot, user: agent, unit: bot}, {name: bare}]"
	if narrowed := diff(t, declared, result, "bot"); narrowed.Verdict != Findings {
		t.Errorf("for that agent alone: %+v", narrowed)
	}
	notes := diff(t, declared, result, "").Notes
	if len(notes) != 2 || !strings.Contains(notes[0], `runs as "root"`) || !strings.Contains(notes[1], "did not check") {
		t.Errorf("%q", notes)
	}
}

func TestWhichServersAreDirect(t *testing.T) {
	const byURL, byCommand = "url: https://apps.example/gateway/mcp", "command: [/opt/bin/docker, mcp, gateway, run]"
	for _, c := range []struct {
		gateway string
		server  scan.Server
		direct  bool
	}{
		{byURL, scan.Server{URL: "https://APPS.example:443/gateway/mcp/"}, false},
		{byURL, scan.Server{URL: "https://apps.example/gateway/github/mcp"}, false},
		{byURL, scan.Server{URL: "https://apps.example/github/mcp"}, true},
		{byURL, scan.Server{URL: "https://apps.example/gateway/../github"}, true},
		{byURL, scan.Server{URL: "https://apps.example.evil.example/gateway/mcp"}, true},
		{byURL, scan.Server{Name: "gateway", Command: "npx gateway"}, true},
		{byCommand, scan.Server{Command: "docker mcp"}, false},
		{byCommand, scan.Server{Command: "docker github-mcp"}, true},
	} {
		agent := declaredBot
		agent.Servers = []scan.Server{c.server}
		if report := diff(t, bot("")+"gateway: {"+c.gateway+"}", scan.Result{Agents: []scan.Agent{agent}}, ""); len(report.Agents[0].Servers) == 1 != c.direct {
			t.Errorf("%+v", c)
		}
	}
}

func TestWhatAnAgentCanReadComesFirst(t *testing.T) {
	readable := with(file("/etc/z", "config", "Z"), func(s *scan.Sighting) { s.ReadableBy = []string{"agent"} })
	report := diff(t, bot(""), scan.Result{Keys: []scan.Key{key(1, "doppler-token", file("/etc/a", "login", "A")), key(2, "jwt", readable)}}, "")
	if statuses(report) != "unexpected:2 unexpected:1" || !slices.Equal(report.Keys[0].ReadableBy, []string{"agent"}) {
		t.Errorf("%+v", report.Keys)
	}
}

func TestAGapOfAgentsHidesNoKey(t *testing.T) {
	report := diff(t, bot("{name: OLD, action: delete}"), scan.Result{Gaps: []scan.Gap{{Path: "/etc/nsswitch.conf", Of: scan.GapOfAgents}}}, "")
	if statuses(report) != "gone:-" || report.Verdict != Incomplete {
		t.Errorf("%s, %s", statuses(report), report.Verdict)
	}
}

func TestWhatAKeptDopplerTokenMayFetch(t *testing.T) {
	inv := mustLoad(t, "version: 1\n"+bot(`{name: DOPPLER_TOKEN, action: keep, reason: r, kind: doppler-service-token, also_fetches: ["log_*", "OLD_*"]},
		{name: OLD_PENDING, action: move}`))
	token := key(1, "doppler-service-token", dotenv("DOPPLER_TOKEN"))
	history := &ledger.Ledger{Names: []*ledger.Name{{Declaration: ledger.Declaration{Agent: "bot", Name: "OLD_REMOVED", Action: remove}, Removed: today}}}
	result := &scan.Result{Keys: []scan.Key{token}, Readers: map[string]string{"agent": "agent"}, Coverage: scan.Coverage{Whole: true, Memory: true}}
	for _, c := range []struct{ asked, names, want, excess string }{
		{"", "", "clean expected unverified", ""},
		{RightsAsDeclared, "DOPPLER_TOKEN LOG_LEVEL", "clean expected as-declared", ""},
		{RightsNotProved, "LOG_LEVEL", "incomplete expected not-proved", ""},
		{RightsNotProved, "NEW", "findings excessive excessive", "NEW, which is not declared"},
		{RightsAsDeclared, "other/prd/LOG_LEVEL", "findings excessive excessive", "not declared"},
		{RightsAsDeclared, "OLD_PENDING", "findings excessive excessive", "still in Doppler"},
		{RightsAsDeclared, "OLD_REMOVED", "findings excessive excessive", "back in Doppler"},
	} {
		options := DiffOptions{Now: today, Rights: map[string]Rights{}}
		if c.asked != "" {
			options.Rights[token.Fingerprint] = Rights{Verdict: c.asked, Names: strings.Fields(c.names)}
		}
		report := inv.diff(result, history, options)
		row := report.Keys[0]
		if got := string(report.Verdict) + " " + string(row.Status) + " " + row.Rights.Verdict; got != c.want || !strings.Contains(strings.Join(row.Rights.Excess, ""), c.excess) {
			t.Errorf("%+v: %s, %v", c, got, row.Rights.Excess)
		}
	}
}

func TestMistakesAboutAccessAreNamed(t *testing.T) {
	const kept = "keys: [{name: K, action: keep, reason: r, kind: jwt, "
	for fields, want := range map[string]string{
		"accept: [{kind: sudo}]": "without a reason", "accept: [{kind: docker, reason: r}]": "one of root, sudo",
		"accept: [{kind: root, reason: r, programs: a}]": "applies only to", "forbid_programs: kubectl, aws": "unknown field",
		`forbid_programs: "kubectl aws"`: "each program", kept + "access: read-only}]": `add "cluster`,
		kept + "access: admin, cluster: {}}]": "access: read-only", kept + "access: Read Only, cluster: {url: https://k.example}}]": "namespaces",
		kept + "access: read-only, cluster: {url: http://k.example, namespaces: a}}]": "cluster's url",
		"keys: [{name: K, action: delete, also_fetches: A}]":                          "is not kept",
	} {
		if _, err := loadText(t, "version: 1\nagents: [{name: bot, "+fields+"}]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", fields, err, want)
		}
	}
}
