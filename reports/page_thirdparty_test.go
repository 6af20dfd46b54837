//go:build thirdparty

package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const (
	rows     = "#view tbody tr"
	names    = `[...document.querySelectorAll("#view .name")].map(n => n.textContent).join(" ")`
	controls = `[...document.querySelectorAll("#filters input, #filters select")].map(c => c.value).filter(Boolean).join("|")`
)

func TestThePageAnswersAReviewer(t *testing.T) {
	shared := startBrowser(t)
	shared.emulate(1200, "", "light")
	for name, story := range map[string]func(*testing.T, *browser){
		"two agents keep one token": func(t *testing.T, b *browser) {
			b.visit(fleetOf(twoKeepers(t)), "view=agent&name=helpdesk")
			b.sees(rows, "answers customers", inDays(200), "expected kept, as declared", "!posts alerts", "!overdue")
			b.follow("SLACK_BOT_TOKEN")
			b.follow("pager")
			b.sees(rows, "ALERTS_TOKEN", "posts alerts", inDays(-3)+" 3 days overdue", "expired past its review date", "!answers customers")
			b.follow("Summary")
			b.sees("#reviews tbody", "oncall 3 days overdue", "!support")
		},
		"two machines declare one value differently": func(t *testing.T, b *browser) {
			b.visit(twoDeclarations(t), "view=machine&name=alpha")
			b.sees("#view", "SLACK_BOT_TOKEN", "Yes: keep answers customers", "!trial", "!pending")
			b.goTo("view=machine&name=beta")
			b.sees("#view", "Keys to deal with", "OLD_TOKEN", "No: delete left from a trial", "/home/agent/.env:1", "!customers")
			b.goTo("view=keys&machine=alpha")
			b.sees(rows, "answers customers", "!trial")
		},
		"an agent holds keys that are listed under another": func(t *testing.T, b *browser) {
			b.visit(fleetOf(borrower(t)), "view=agent&name=coder")
			b.sees("#view", "2 not its own that it can read", "ROGUE_TOKEN", "misplaced: /home/deploy/.env:1", "!None is declared or was found")
		},
		"a sweep was for another agent": func(t *testing.T, b *browser) {
			report := twoKeepers(t)
			report.Agent = "pager"
			b.visit(fleetOf(report), "view=agent&name=helpdesk")
			b.sees("#view", "Not all of its keys")
			b.goTo("view=agent&name=pager")
			b.sees("#view", "!Not all of its keys")
		},
		"a misplaced key is past its date": func(t *testing.T, b *browser) {
			b.visit(fleetOf(keeper(t, -1, true)), "view=keys&review=overdue")
			b.sees(rows, "misplaced", "1 day overdue")
			b.follow("Summary")
			b.sees("#findings tbody tr", "misplaced", "review 1 day overdue")
		},
		"a date has passed since the sweep": func(t *testing.T, b *browser) {
			b.visit(merged(t, LoadOptions{Now: time.Now().AddDate(0, 0, 7)}, keeper(t, 5, false)), "view=agent&name=bot")
			b.sees(rows, "expected", "2 days overdue")
			b.sees("header", "Clean:", "1 overdue", "as of "+inDays(7))
		},
		"revoked on one machine and removed on another": func(t *testing.T, b *browser) {
			b.visit(revokedOnAlpha(t), "view=machine&name=beta")
			b.sees(rows, "revoked, as seen on alpha at 2026-12-01 09:30Z", "!not revoked")
			b.follow("GITHUB_TOKEN")
			b.sees("#view", "2026-12-01 09:30Z revoked: its issuer rejects it, as seen on alpha", "!not revoked")
		},
		"one file is in both sets": func(t *testing.T, b *browser) {
			b.visit(silentBeta(t), "view=summary")
			b.expect(`document.querySelector("section").id`, "totals")
			b.sees("#totals", "1 new", "0 back", "2 resolved", "1 unchanged", "no new report or cannot be compared: 1")
			b.follow("1 new")
			b.expect(names, "FRESH_TOKEN")
			b.goTo("view=machine&name=beta")
			b.sees("#view", "no new report")
		},
		"a search for a key that is gone, ignored or has a second name": func(t *testing.T, b *browser) {
			b.visit(silentBeta(t), "view=keys")
			for words, want := range map[string]string{"github_token alpha": "gone", "forgotten": "gone", "sample_token": "ignored"} {
				b.search(words)
				b.sees(rows, strings.ToUpper(strings.Fields(words)[0]), want, "!\n")
			}
			b.visit(fleetOf(twoKeepers(t)), "view=keys&agent=helpdesk")
			b.search("alerts_token")
			b.expect(names, "SLACK_BOT_TOKEN")
		},
		"filter, follow a link and go back": func(t *testing.T, b *browser) {
			b.visit(sampleFleet(t), "view=keys")
			b.choose("status", "any finding")
			b.choose("sort", "key")
			b.search("token")
			filtered := func() {
				b.expect(controls, "token|any finding|key")
				b.expect(names, "GATEWAY_TOKEN GITHUB_TOKEN token")
			}
			filtered()
			b.follow("agent-01")
			b.sees("#view h2", "Machine agent-01")
			b.follow("Keys")
			b.expect(controls, "")
			b.travel("history.back()")
			b.travel("history.back()")
			filtered()
			b.do(chromedp.Reload())
			filtered()
			b.goTo("view=keys&agent=nobody")
			b.expect(controls+"+"+names, "nobody")
		},
		"a gateway audit is among the reports": func(t *testing.T, b *browser) {
			f, err := Load([]string{saveAll(t, keeper(t, 100, false)), saveAudit(t, failingAudit("bot"))}, LoadOptions{})
			must(t, err)
			b.visit(f, "view=summary")
			b.sees("header, #findings", "Findings:", "Gateway audit: 1 finding", "list_issues", "its last 7 calls failed")
			b.follow("Gateway")
			b.sees("#gateway tbody tr", "bot list_issues dana lee 12 1 7")
			b.follow("bot")
			b.sees("#view", "its last 7 calls failed", "12 allowed, 1 denied, 7 failed; asked by dana, approved by lee")
		},
		"an agent's access, servers and probes": func(t *testing.T, b *browser) {
			report := keeper(t, 100, false)
			report.Agents = []scan.Agent{{Name: "bot", Declared: true, User: "agent", Servers: []scan.Server{{Name: "notion", URL: "https://mcp.example.test"}}}}
			report.Access = []inventory.Access{{Kind: "sudo", Agent: "bot", Detail: "may run any command"}}
			report.Probes = []inventory.Probe{{Agent: "bot", Name: "issues", Result: inventory.Fail, Cause: "timed out"}}
			report.Coverage.Index = &scan.IndexUse{UnchangedFiles: 2, OldestRead: report.Started.Add(-5 * time.Hour)}
			b.visit(fleetOf(report), "view=agent&name=bot")
			b.sees("#view", "may run any command", "notion (https://mcp.example.test)", "fail: issues")
			b.follow("alpha")
			b.sees("#view", "Other findings ! not accepted: sudo", "fail: issues", "2 files (", "unchanged; the oldest read was 5 hours before")
		},
	} {
		t.Run(name, func(t *testing.T) { story(t, &browser{t, shared.ctx}) })
	}
}

func TestThePageInEachSetting(t *testing.T) {
	b, page := startBrowser(t), render(t, showcase(t), "html")
	const light, dark = "rgb(255, 255, 255)", "rgb(20, 24, 29)"
	for _, setting := range []struct {
		name, media, scheme, paper string
		width                      int64
		scripts                    bool
	}{
		{"desktop", "", "light", light, 1200, true}, {"dark", "", "dark", dark, 1200, true}, {"phone", "", "light", light, 360, true},
		{"no-scripts", "", "light", light, 1200, false}, {"print", "print", "dark", light, 720, false},
	} {
		b.emulate(setting.width, setting.media, setting.scheme)
		b.open(page, setting.scripts)
		b.sees("h1", "Findings: a fleet of 6 machines")
		b.sees("#findings", "GITHUB_TOKEN")
		b.expect(`getComputedStyle(document.body).backgroundColor`, setting.paper)
		b.expect(`document.querySelector("nav").checkVisibility()`, fmt.Sprint(setting.scripts))
		look := func(view string) {
			b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
			b.save(setting.name+"-"+view+".png", chromedp.FullScreenshot(100))
		}
		if look("summary"); setting.name == "desktop" {
			b.do(chromedp.EmulateViewport(setting.width, 1470))
			b.save("fleet.png", chromedp.CaptureScreenshot())
		}
		if setting.scripts {
			for _, step := range [][2]string{{"infra-agent", "agent"}, {"agent-01", "machine"}, {"SLACK_BOT_TOKEN", "key"}, {"Keys", "keys"}, {"Agents", "agents"}, {"Machines", "machines"}, {"Gateway", "gateway"}, {"Changes", "changes"}} {
				b.follow(step[0])
				b.expect("document.body.dataset.view", step[1])
				look(step[1])
			}
		}
	}
}

func TestPrintingGivesASummaryUnlessAllIsAskedFor(t *testing.T) {
	b := startBrowser(t)
	b.emulate(1200, "", "light")
	sheets := func(name string) int {
		pdf, err := chromedp.Run(b.ctx, chromedp.PrintToPDF())
		must(t, err)
		b.save(name, chromedp.PrintToPDF())
		return bytes.Count(pdf, []byte("/Type /Page\n"))
	}
	f, err := Load([]string{largeFleet(t, 500)}, LoadOptions{})
	must(t, err)
	digest, _ := f.merged.Digest()
	for _, scripts := range []bool{false, true} {
		b.open(render(t, f, "html"), scripts)
		b.sees("#sign-off", "500 machines: agent-0000", "Findings.", "Swept 2026-12-25", "made "+inDays(0), digest)
		if n := sheets("500.pdf"); n < 1 || n > 4 {
			t.Errorf("500 machines print on %d sheets, want 1 to 4", n)
		}
	}
	b.open(render(t, showcase(t), "html"), true)
	summary := sheets("summary.pdf")
	b.follow("Add the full tables of machines and keys")
	b.sees("#machines, #view, #sign-off", "agent-04", "All keys", "Digest")
	if full := sheets("full.pdf"); full <= summary {
		t.Errorf("the full tables print on %d sheets, and the summary on %d", full, summary)
	}
}

func TestNamesAreOnlyTextInThePage(t *testing.T) {
	b := startBrowser(t)
	b.emulate(360, "", "light")
	shape := func(text string, scripts bool) (elements string) {
		b.open(render(t, hostileFleet(t, text), "html"), scripts)
		for _, link := range []string{"", `#agents a`, `#machines tbody a`, `#view .name`, `nav a[href="#view=keys"]`} {
			if link != "" && scripts {
				b.eval(fmt.Sprintf(`document.querySelector(%q).click()`, link))
				b.sees("#view", "!Not found")
			}
			b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
			b.expect(`document.querySelectorAll("img, a:not([href^='#view=']), script").length`, "2")
			// Sorted, as the order of the rows goes by their names.
			elements += b.eval(`[...document.querySelectorAll("body :not(#matrix *)")].map(e => e.tagName + e.getAttributeNames()).sort()`)
		}
		return elements
	}
	for _, scripts := range []bool{false, true} {
		want := shape("plain", scripts)
		for _, hostile := range slices.Concat(hostileTexts[:4], []string{strings.Repeat("long", 100)}) {
			if got := shape(hostile, scripts); got != want {
				t.Errorf("with %q the elements are\n%s, want\n%s", hostile, got, want)
			}
		}
	}
	shape(hostileTexts[0], true)
	b.expect(`document.querySelector("#view .name").textContent`, hostileTexts[0])
	for _, address := range []string{"view=constructor", "view=keys&sort=constructor&rows=x&q=%3Cimg%3E", "view=agent", "view=key&id=%"} {
		b.goTo(address)
		b.expect(`document.querySelectorAll("img").length`, "0")
	}
}

func TestALargeFleetShowsAScreenOfKeysAndSearchesAll(t *testing.T) {
	f, err := Load([]string{largeFleet(t, 60)}, LoadOptions{})
	must(t, err)
	b := startBrowser(t)
	b.visit(f, "view=keys")
	b.eval(`document.querySelector(".more").click()`)
	b.expect(`document.querySelectorAll("#view tbody tr").length`, fmt.Sprint(3*screenRows))
	b.search(f.merged.Keys[len(f.merged.Keys)-1].Fingerprint)
	b.expect(names, "SLACK_BOT_TOKEN")
}

func TestTheFirstScreenHasEachMachinesFindings(t *testing.T) {
	b := startBrowser(t)
	b.visit(floodedFleet(t), "view=keys")
	b.expect(names+`.includes("BURIED")`, "true")
}

func BenchmarkPage(b *testing.B) {
	for _, machines := range []int{500, 2000} {
		f, err := Load([]string{largeFleet(b, machines)}, LoadOptions{})
		must(b, err)
		browser, page := startBrowser(b), render(b, f, "html")
		b.Run(fmt.Sprint(machines, "/open"), func(b *testing.B) {
			browser.measure(b, func() { browser.open(page, true) })
			b.ReportMetric(float64(len(page))/1e6, "MB")
		})
		for _, view := range [][2]string{{"agent", "view=agent&name=bot"}, {"machine", "view=machine&name=agent-0019"}, {"search", "view=keys&q=github+agent-01"}, {"sort", "view=keys&sort=key"}} {
			b.Run(fmt.Sprint(machines, "/", view[0]), func(b *testing.B) {
				browser.measure(b, func() { browser.eval(fmt.Sprintf(`(go("#%s", true), document.body.offsetHeight)`, view[1])) })
			})
		}
	}
}

func TestTheGatewayAuditsOwnPage(t *testing.T) {
	b := startBrowser(t)
	var page strings.Builder
	must(t, WriteAudit(&page, failingAudit(hostileTexts[0]), "html", TableOptions{}))
	for _, width := range []int64{1200, 360} {
		b.emulate(width, "", "light")
		b.open(page.String(), true)
		b.sees("main", "findings: 1 finding", "its last 7 calls failed", hostileTexts[0])
		b.expect(`document.querySelectorAll("img, a, script").length`, "0")
		b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		b.save(fmt.Sprint("audit-", width, ".png"), chromedp.FullScreenshot(100))
	}
}
