package reports

import (
	"math"
	"strings"
	"time"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// ANSI styles.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "33"
)

// A page collects the lines of a table, so that there is one write to fail.
type page struct {
	TableOptions
	report *inventory.Report
	// rows are those of its keys that are listed.
	rows []inventory.Row
	// today decides what is overdue.
	today time.Time
	strings.Builder
}

const narrowest = 60

func (p *page) width() int {
	if p.Width == 0 {
		return math.MaxInt32
	}
	return max(p.Width, narrowest)
}

func (p *page) paint(style, text string) string {
	if !p.Color || style == plain {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// paragraph writes text after lead, wrapped. All that is not in the table's cells is escaped here.
func (p *page) paragraph(lead, style, text string) {
	hang := 0
	if strings.Trim(lead, " !") == "" {
		hang = 2
	}
	for _, line := range display.Wrap(display.Escape(text), p.width()-len(lead), hang) {
		p.WriteString(lead + p.paint(style, line) + "\n")
		lead = strings.Repeat(" ", len(lead)+hang)
		hang = 0
	}
}

// listed returns how many of n items are written when at most limit should be.
func (p *page) listed(n, limit int) int {
	if p.All || n <= limit+1 {
		return n
	}
	return limit
}

// align returns the header and one line for each row.
func align(titles []string, cells [][]string) ([]string, error) {
	var out strings.Builder
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithHeaderAlignment(tw.AlignLeft),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	table.Header(titles)
	if err := table.Bulk(cells); err != nil {
		return nil, err
	}
	err := table.Render()
	lines := strings.Split(out.String(), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines, err
}
