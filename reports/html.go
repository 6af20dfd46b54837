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

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// To save pictures of the page, docs/fleet.png among them, run:
//
//	go test -tags thirdparty ./reports -run Setting -screenshots DIR

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// What a page holds as markup. Its script has every key and place besides.
const (
	pageKeys         = 1000
	pageItems        = 300
	pageOpenMachines = 8
)

// An htmlPage is what the template shows. It sets all text through "text", which writes as escapes what a browser would hide or reorder.
type htmlPage struct {
	Verdict                                inventory.Verdict
	Subject, Headline, Date, Caveat, Clean string
	Many                                   bool
	Policy                                 string
	Style                                  template.CSS
	Chart                                  chart
	Machines, MoreMachines                 []machineView
	Keys                                   []keyView
	// BlankKey is the row that the script copies.
	BlankKey                        keyView
	KeysInAll                       int
	Matrix                          matrix
	Kept, Changes, Agents, Coverage []sectionView
}

type machineView struct {
	Name, Left, Swept string
	Verdict           inventory.Verdict
}

type sectionView struct {
	Title string
	// Lines are shown, Folded open with a click, and Rest are left out.
	Lines, Folded []string
	Rest          int
}

// writeHTML writes one file, whose policy forbids every request and any script but its own.
func writeHTML(w io.Writer, f *fleet.Fleet) error {
	page := htmlPage{
		Verdict: f.Verdict, Subject: subjectOf(f), Headline: headline(f), Date: dateOf(f), Caveat: caveatOf(f), Many: isMany(f),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", source(pageStyle), source(pageScript)),
		Style:  template.CSS(pageStyle), Chart: chartOf(f), KeysInAll: len(f.Keys), Matrix: matrixOf(f),
		Kept: viewSections(keptSections(f)), Changes: viewSections(changeSections(f)), Agents: viewSections(agentSections(f)), Coverage: viewSections(coverageSections(f)),
	}
	var machines []machineView
	var clean []string
	for _, h := range f.Hosts {
		if h.Verdict == inventory.Clean {
			clean = append(clean, h.Name+map[bool]string{true: " (in part)"}[isPartial(h.Report)])
		}
		machines = append(machines, machineView{h.Name, leftOn(h), sweptAt(h), h.Verdict})
	}
	page.Machines, _ = first(machines[:len(machines)-len(clean)], pageOpenMachines)
	page.Clean = someOf(clean, listedItems)
	page.MoreMachines, page.Keys = machines[len(page.Machines):], viewKeys(f)
	parsed, err := template.New("page").Option("missingkey=zero").Funcs(template.FuncMap{"text": display.Escape}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = parsed.Execute(out, page)
	// The data is too large to hand to the template whole. In JSON from this library, "<" is an escape.
	_, _ = out.WriteString(`<script type="application/json" id="data">`)
	err = errors.Join(err, writeKeyData(out, f))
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
		var lines []string
		for _, it := range items {
			lines = append(lines, it.line(listedGaps))
		}
		open, _ := first(lines, listedGaps)
		views = append(views, sectionView{s.Title, open, lines[len(open):], rest})
	}
	return views
}
