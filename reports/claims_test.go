package reports

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

// expectFormats has the texts to look for in each format.
func expectFormats(t *testing.T, f *Fleet, wanted map[string][]string) {
	t.Helper()
	for format, texts := range wanted {
		expectTexts(t, format, render(t, f, format), texts...)
	}
}

func TestTwoAgentsThatKeepOneTokenEachHaveTheirOwnEntry(t *testing.T) {
	report := twoKeepers(t)
	var claims []string
	for _, c := range report.Keys[0].Claims {
		claims = append(claims, fmt.Sprintf("%s %s %s %s %s %s %t", c.Agent, c.Owner, c.Name, c.Reason, c.Expires, c.Status, c.Overdue))
	}
	want := []string{"helpdesk support SLACK_BOT_TOKEN answers customers " + inDays(200) + " expected false", "pager oncall ALERTS_TOKEN posts alerts " + inDays(-3) + " expired true"}
	if len(report.Keys) != 1 || !slices.Equal(claims, want) {
		t.Fatalf("%d rows with the claims %q, want one with %q", len(report.Keys), claims, want)
	}
	for _, f := range []*Fleet{fleetOf(report), merged(t, LoadOptions{}, report)} {
		expectFormats(t, f, map[string][]string{
			"table":    {"helpdesk: keep, as SLACK_BOT_TOKEN (answers customers); review by " + inDays(200), "pager: keep, as ALERTS_TOKEN (posts alerts); review by " + inDays(-3) + ", overdue"},
			"markdown": {"| support | answers customers | " + inDays(200) + " |", "| oncall | posts alerts | " + inDays(-3) + ", **overdue** |", "- oncall: `ALERTS_TOKEN` of pager, 3 days overdue"},
			"csv":      {"helpdesk,SLACK_BOT_TOKEN,expected,", ",support,answers customers," + inDays(200), "pager,ALERTS_TOKEN,expired,", ",oncall,posts alerts," + inDays(-3)},
			"sarif":    {"of pager is expired", "!helpdesk"},
			"json":     {`"answers customers"`, `"posts alerts"`},
		})
	}
}

func TestEachMachineKeepsItsOwnEntryForAValue(t *testing.T) {
	expectFormats(t, twoDeclarations(t), map[string][]string{
		"table":    {"bot: delete, as OLD_TOKEN (left from a trial)\n        pending on beta\n", "(answers customers); review by " + inDays(200) + "\n        expected on alpha\n"},
		"markdown": {"| delete | lab | left from a trial |  | pending on beta<br>", "| keep | support | answers customers | " + inDays(200) + " | expected on alpha<br>"},
		"csv":      {"bot,OLD_TOKEN,pending,delete", "bot,SLACK_BOT_TOKEN,expected,keep"},
	})
}

func TestAMisplacedKeyIsAlsoOverdue(t *testing.T) {
	expectFormats(t, fleetOf(keeper(t, -1, true)), map[string][]string{
		"table": {"misplaced", "overdue as of " + inDays(0)}, "markdown": {"**misplaced**", "**overdue**"}, "csv": {",misplaced,", ",yes,\n"},
		"sarif": {`"ruleId":"misplaced"`, `"ruleId":"overdue"`}, "json": {`"status": "misplaced"`, `"overdue": true`},
	})
}

func TestASavedReportIsOverdueAsOfTheDayOfRendering(t *testing.T) {
	file := filepath.Join(saveAll(t, keeper(t, 5, false)), "0000.json")
	for days, overdue := range map[int]string{5: "!", 6: ""} {
		f, err := Load([]string{file}, LoadOptions{Now: time.Now().AddDate(0, 0, days)})
		must(t, err)
		if f.Verdict() != inventory.Clean {
			t.Errorf("after %d days the verdict is %s, want clean", days, f.Verdict())
		}
		expectFormats(t, f, map[string][]string{
			"table": {"expected", overdue + "overdue as of " + inDays(days)}, "markdown": {"as of " + inDays(days), overdue + "**overdue**"}, "csv": {",expected,", overdue + ",yes,\n"},
			"sarif": {overdue + `"ruleId":"overdue"`, `!"ruleId":"expired"`}, "json": {`"status": "expected"`, "!overdue"},
		})
	}
}

func TestAKeyThatIsRevokedOnOneMachineIsRevoked(t *testing.T) {
	expectFormats(t, revokedOnAlpha(t), map[string][]string{
		"table": {"revoked, as seen on alpha at 2026-12-01 09:30Z", "!not revoked"}, "markdown": {"revoked, as seen on alpha at 2026-12-01 09:30Z", "!not revoked", "2 of 2 gone, 2 revoked"},
		"csv": {"!not revoked", "!,,\n"}, "json": {`"revoked":{"time":"2026-12-01T09:30:00Z","host":"alpha"}`},
	})
}

func TestARefusalSpeaksOnlyForItsOwnValue(t *testing.T) {
	token := mint.GitHub()
	alpha := removed(t, "alpha", token)
	alpha.refuse("GITHUB_TOKEN", refusedAt)
	live := newMachine(t, "beta", deletesGitHub, "/home/agent/.env", "GITHUB_TOKEN="+token).sweep()
	live.Keys[0].Online = &inventory.Online{Issuer: "github", State: "live"}
	otherKey, guessable := removed(t, "beta", token).sweep(), removed(t, "beta", token).sweep()
	otherKey.KeyID, guessable.Keys[0].Guessable = "other", true
	released := removed(t, "beta", token, mint.GitHub()).sweep()
	released.Keys[0].Claims = nil
	expectFormats(t, merged(t, LoadOptions{}, alpha.sweep(), released), map[string][]string{"csv": {"this fingerprint is revoked, as seen on alpha", "not revoked"}})
	for name, beta := range map[string]*inventory.Report{
		"an earlier release's report hides its second value": released,
		"it has had a second value":                          removed(t, "beta", token, mint.GitHub()).sweep(), "it is told later that the key is live": live,
		"it has another fingerprint key": otherKey, "the value is guessable": guessable,
	} {
		for c := range merged(t, LoadOptions{}, alpha.sweep(), beta).merged.Claims() {
			if c.Host.Name == "beta" && c.Revocation == "revoked" {
				t.Errorf("beta's key is called revoked, though %s", name)
			}
		}
	}
}

func TestTheSameFileInBothSetsIsNoNewReport(t *testing.T) {
	const totals = "1 new, 0 back, 2 resolved, 1 unchanged"
	expectFormats(t, silentBeta(t), map[string][]string{
		"table": {totals, "beta: no new report"}, "markdown": {totals, "beta: no new report"}, "csv": {"not-compared,beta,"},
		"json": {`"totals":{"new":1,"back":0,"resolved":2,"unchanged":1,"other":0}`, `{"host":"beta","reason":"no new report`},
	})
	file := filepath.Join(saveAll(t, keeper(t, 100, false)), "0000.json")
	f, err := Load([]string{file}, LoadOptions{Since: []string{file}})
	must(t, err)
	expectFormats(t, f, map[string][]string{"table": {"No new report", "!unchanged\n"}})
}

func TestOnlyTheClaimThatChangedIsSaidTo(t *testing.T) {
	before, now := twoKeepers(t), twoKeepers(t)
	now.Keys[0].Fingerprint, now.Keys[0].Claims[0].Status, now.Keys[0].Status = before.Keys[0].Fingerprint, inventory.Misplaced, inventory.Misplaced
	expectFormats(t, merged(t, LoadOptions{Since: []string{saveAll(t, before)}}, now), map[string][]string{
		"table": {"of helpdesk: was expected, now misplaced", "!of pager: was", "0 resolved, 0 unchanged, 1 changed otherwise"},
	})
}

func TestTwoAgentsThatRemoveOneTokenEachHaveItsHistory(t *testing.T) {
	token := mint.GitHub()
	m := newMachine(t, "alpha", "agents: [{name: bot, user: agent, keys: [{name: GITHUB_TOKEN, action: delete}]}, {name: ci, user: deploy, keys: [{name: GH_TOKEN, action: move}]}]",
		"/home/agent/.env", "GITHUB_TOKEN="+token, "/home/deploy/.env", "GH_TOKEN="+token)
	m.sweep()
	m.Write("/home/agent/.env", "")
	m.Write("/home/deploy/.env", "")
	m.refuse("GITHUB_TOKEN", refusedAt)
	var got []string
	for c := range fleetOf(m.sweep()).merged.Claims() {
		got = append(got, fmt.Sprint(c.Agent, " ", c.Status, " ", c.Revocation, " ", !c.Removed.IsZero()))
	}
	if want := []string{"bot gone revoked true", "ci gone revoked true"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestAReleasedReportMergesWithANewOne(t *testing.T) {
	// Such a report names a second keeper, and has neither its reason nor its date.
	released := twoKeepers(t)
	released.Host, released.Keys[0].Claims = "released", nil
	f, err := Load([]string{"testdata/report-1.json", saveAll(t, released, twoKeepers(t))}, LoadOptions{})
	must(t, err)
	for range 2 { // the second time through the merged report
		var claims []string
		for c := range f.merged.Claims() {
			if c.Agent == "helpdesk" || c.Name == "SLACK_BOT_TOKEN" {
				claims = append(claims, fmt.Sprint(c.Host.Name, ": ", reasonOf(c)))
			}
		}
		want := []string{"agent-01: connects to Slack", "alpha: answers customers", "released: its reason and review date are not in this report, which an earlier release saved"}
		if slices.Sort(claims); !slices.Equal(claims, want) {
			t.Errorf("the claims are %q, want %q", claims, want)
		}
		for _, format := range Formats() {
			expectTexts(t, format, render(t, f, format), "agent-01", "released")
		}
		file := filepath.Join(t.TempDir(), "merged.json")
		must(t, os.WriteFile(file, []byte(render(t, f, "json")), 0o600))
		f, err = Load([]string{file}, LoadOptions{})
		must(t, err)
	}
}

func TestNoClaimHidesTheFindingOfItsRow(t *testing.T) {
	report := keeper(t, 100, false)
	report.Keys[0].Status = "of-a-newer-release"
	for _, format := range Formats() {
		expectTexts(t, format, render(t, merged(t, LoadOptions{}, report), format), "of-a-newer-release")
	}
}

func TestWhichReviewsAreListed(t *testing.T) {
	for days, want := range map[int]string{-1: "1 day overdue", 0: "due today", 30: "due in 30 days", 31: "!Reviews"} {
		expectTexts(t, fmt.Sprint("a review in ", days, " days"), render(t, fleetOf(keeper(t, days, false)), "markdown"), want)
	}
}

func TestTheSummaryJoinsMachinesButNotTheKeysOfOne(t *testing.T) {
	two := func(name string) *inventory.Report {
		return newMachine(t, name, "agents: []", "/srv/a/.env", "API_TOKEN="+mint.GitHub(), "/srv/b/.env", "API_TOKEN="+mint.GitHub()).sweep()
	}
	findings, _ := findingsOf(merged(t, LoadOptions{}, two("alpha"), two("beta")).merged)
	var got []string
	for _, finding := range findings {
		got = append(got, fmt.Sprint(finding.Place, finding.Machines.Names))
	}
	if want := []string{"on alpha: /srv/a/.env:1[alpha beta]", "on alpha: /srv/b/.env:1[alpha beta]"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestTheDigestIsThatOfTheFiles(t *testing.T) {
	report := keeper(t, 100, false)
	saved := render(t, fleetOf(report), "json")
	file := filepath.Join(t.TempDir(), "alpha.json")
	must(t, os.WriteFile(file, []byte(saved), 0o600))
	_, released := version1(t)
	digestOf := func(files ...string) string {
		for i, content := range files {
			files[i] = fmt.Sprintf("%x\n", sha256.Sum256([]byte(content)))
		}
		slices.Sort(files)
		return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(files, ""))))
	}
	f, err := Load([]string{file, "testdata/report-1.json"}, LoadOptions{})
	must(t, err)
	expectTexts(t, "two files", render(t, f, "html"), digestOf(saved, string(released)))
	expectTexts(t, "a sweep", render(t, fleetOf(report), "html"), digestOf(saved))
}

func TestSARIFHasWhatCodeScanningNeeds(t *testing.T) {
	report, _ := version1(t)
	twice := &report.Keys[0]
	twice.Sightings = append(twice.Sightings, twice.Sightings[0])
	report.Probes = []inventory.Probe{{Agent: "bot", Name: "github", Result: inventory.Fail}}
	type text struct{ Text string }
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct{ ShortDescription, FullDescription, Help text }
				}
			}
			Results []struct {
				PartialFingerprints map[string]string
				Locations           []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	must(t, json.Unmarshal([]byte(render(t, merged(t, LoadOptions{Hosts: []string{"agent-01", "away"}}, report), "sarif")), &log))
	for i, rule := range log.Runs[0].Tool.Driver.Rules {
		if rule.ShortDescription.Text == "" || rule.FullDescription.Text == "" || rule.Help.Text == "" {
			t.Errorf("rule %d lacks a text: %+v", i, rule)
		}
	}
	hashes, places := map[string]bool{"": true}, ""
	for _, result := range log.Runs[0].Results {
		hash, at := result.PartialFingerprints["primaryLocationLineHash"], result.Locations[0].PhysicalLocation
		if hashes[hash] || at.Region.StartLine < 1 {
			t.Errorf("%+v has no line, or no hash of its own", result)
		}
		hashes[hash], places = true, places+fmt.Sprint(" ", at.ArtifactLocation.URI, ":", at.Region.StartLine)
	}
	expectTexts(t, "the places", places, " file:///proc/python3/environ:1", "daaa.json:1", " file:///home/agent/.claude.json:5", " machines/away:1", report.Inventory+":1", "!file:///:")
}

func TestAnAgentThatHoldsOthersKeysIsNotShownToHaveNone(t *testing.T) {
	const says = "coder can read "
	expectFormats(t, merged(t, LoadOptions{}, borrower(t)), map[string][]string{
		"table":    {says + "SLACK_BOT_TOKEN (misplaced, listed under bot)", says + "ROGUE_TOKEN (unexpected, listed under bot)", "!bot can read"},
		"markdown": {says + "`ROGUE_TOKEN`"}, "html": {"can read 2 not its own", "!none found"},
	})
}

func TestAStrangeKeyDoesNotCountForAMissingOne(t *testing.T) {
	report := newMachine(t, "alpha", "agents:\n"+keeps("bot", "agent", "support", "SLACK_BOT_TOKEN", "answers customers", 200), "/home/agent/.env", "GITHUB_TOKEN="+mint.GitHub()).sweep()
	expectFormats(t, fleetOf(report), map[string][]string{"markdown": {"Should be there: 0 of 1 found. Should not be there: 1 found."}})
}

func TestAnEntryThatTheEarlierReportLacksGetsNoOthersStatus(t *testing.T) {
	now := twoKeepers(t)
	released := *now
	released.Started, released.Keys = now.Started.Add(-time.Hour), slices.Clone(now.Keys)
	released.Keys[0].Claims, released.Keys[0].AlsoDeclared = nil, nil
	expectFormats(t, merged(t, LoadOptions{Since: []string{saveAll(t, &released)}}, now), map[string][]string{
		"table": {"of helpdesk: now expected; the earlier report does not list this entry", "!was expired"},
	})
}

func TestAnAgentsAcceptedAccessCanBeOverdueToo(t *testing.T) {
	report := keeper(t, 100, false)
	report.Access = []inventory.Access{{Kind: "sudo", Agent: "bot", Accepted: true, Reason: "deploys", Expires: inDays(5)}}
	expectFormats(t, merged(t, LoadOptions{Now: time.Now().AddDate(0, 0, 7)}, report), map[string][]string{"html": {">1 overdue<", "!none overdue", inDays(5) + ", 2 days overdue"}})
}

func TestASweepForOneAgentDoesNotSpeakForAnother(t *testing.T) {
	report := twoKeepers(t)
	report.Agent = "pager"
	for _, format := range []string{"markdown", "html"} {
		if got := render(t, fleetOf(report), format); !strings.Contains(got, "Not all of its keys: the sweep was only for agent pager.") || format == "markdown" && strings.Count(got, "Not all") != 1 {
			t.Errorf("%s must say of helpdesk alone that it was swept in part:\n%s", format, got)
		}
	}
}
