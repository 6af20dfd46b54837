package reports

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// To save pictures of the page, docs/fleet.png among them, run:
//
//	go test -tags thirdparty ./reports -run 'Setting|Print' -screenshots DIR

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/data.js
	dataScript string
	//go:embed page/parts.js
	partsScript string
	//go:embed page/views.js
	viewsScript string
	//go:embed page/address.js
	addressScript string
)

// pageItems is how many lines of a list are markup. The script has them all, under their machines.
const pageItems = 300

// An htmlPage is what the template shows: the summary, which needs no script. It sets all
// text through "text", which writes as escapes what a browser would hide or reorder.
type htmlPage struct {
	Verdict                                inventory.Verdict
	Subject, Headline, Date, Today, Caveat string
	Many                                   bool
	Policy                                 string
	Style                                  template.CSS
	Chart                                  chart
	Findings, FoldedFindings               []*finding
	MoreFindings                           int
	Owners                                 []ownerView
	Overdue, Due, MoreReviews, ReviewDays  int
	Agents                                 []*agentView
	Machines                               []machineView
	Matrix                                 matrix
	// Compared is nil without earlier reports.
	Compared                                  *fleet.Changes
	Since                                     string
	Kept, Changes, Keyless, Gateway, Coverage []sectionView
	Calls                                     []logaudit.Calls
	MoreCalls                                 int
	SignOff                                   signOff
}

type machineView struct {
	Name, Left, Swept string
	Verdict           inventory.Verdict
}

type sectionView struct {
	Title string
	// Lines are shown, Folded open with a click, and Rest are left out.
	Lines, Folded []lineView
	Rest          int
}

type lineView struct {
	Text, Key string
	Machines  machineLinks
	// Everywhere says that it holds for each machine that reported.
	Everywhere bool
}

func pageOf(f *fleet.Fleet) htmlPage {
	reviews := reviewsOf(f)
	page := htmlPage{
		Verdict: f.Verdict, Subject: subjectOf(f), Headline: headline(f), Date: dateOf(f), Today: dayOf(f.Made), Caveat: caveatOf(f), Many: isMany(f),
		Style: template.CSS(pageStyle), Chart: chartOf(f), Agents: viewAgents(f, reviews), Matrix: matrixOf(f), ReviewDays: reviewDays, SignOff: signOffOf(f),
		Kept: viewSections(keptSections(f)), Keyless: viewSections(agentSections(f)), Coverage: viewSections(sweepSections(f)),
	}
	if page.Compared = f.Changes; f.Changes != nil {
		page.Since, page.Changes = when(f.Changes.Since), viewSections(changeSections(f))
	}
	page.Gateway = viewSections(gatewaySections(f))
	page.Calls, page.MoreCalls = gatewayCalls(f)
	findings, more := findingsOf(f)
	page.Findings, _ = first(findings, pageOpenFindings)
	page.FoldedFindings, page.MoreFindings = findings[len(page.Findings):], more
	page.Owners, page.MoreReviews = viewReviews(reviews)
	for _, r := range reviews {
		if r.Overdue {
			page.Overdue++
		}
	}
	page.Due = len(reviews) - page.Overdue
	for _, h := range f.Hosts {
		page.Machines = append(page.Machines, machineView{h.Name, leftOn(h), sweptAt(h), h.Verdict})
	}
	return page
}

// writeHTML writes one file, whose policy forbids every request and any script but its own.
func writeHTML(w io.Writer, f *fleet.Fleet) error {
	page, pageScript := pageOf(f), dataScript+partsScript+viewsScript+addressScript
	page.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", source(pageStyle), source(pageScript))
	parsed, err := template.New("page").Option("missingkey=zero").Funcs(template.FuncMap{"text": display.Escape, "when": when}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = parsed.Execute(out, page)
	// The data is too large to hand to the template whole. In JSON from this library, "<" is an escape.
	_, _ = out.WriteString(`<script type="application/json" id="data">`)
	err = errors.Join(err, writePageData(out, f))
	_, _ = out.WriteString("</script>\n<script>" + pageScript + "</script>\n</body>\n</html>\n")
	return errors.Join(err, out.Flush())
}

// source names inline text in a content security policy. A browser hashes it with LF line ends, whatever a checkout has made of them.
func source(text string) string {
	digest := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

func viewSections(sections []section) (views []sectionView) {
	for _, s := range sections {
		items, rest := first(s.Items, pageItems)
		var lines []lineView
		for _, it := range items {
			lines = append(lines, lineView{it.Text, it.key, linksTo(it.Hosts), it.everywhere})
		}
		open, _ := first(lines, listedGaps)
		views = append(views, sectionView{s.Title, open, lines[len(open):], rest})
	}
	return views
}
