package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// TableOptions say how a table is laid out.
type TableOptions struct {
	// Width is the number of columns. With zero, no line is wrapped.
	Width int
	Color bool
	// All lists every place and gap, where a few would stand for the rest.
	All bool
	// FindingsOnly leaves out the keys that are in order, and what was ignored.
	FindingsOnly bool
	// KeysOnly leaves out the agents, their access, the gaps, what was ignored and the summary.
	KeysOnly bool
	// Command is the command line that made the report, for the advice at its end.
	Command string
	// InitCommand, if set, is the one that would draft an inventory from the same sweep.
	InitCommand string
	// TriageCommand, if set, is the one that would ask about the open points. It is advised before InitCommand.
	TriageCommand string
	// Settler, if set, gives each open row its command.
	Settler Settler
	// Privileged says that the sweep ran as root.
	Privileged bool
}

const (
	// wide is the width from which the declaration gets columns of its own.
	wide         = 120
	listedPlaces = 6
	indent       = "    "
)

// table puts what has changed first.
func (p *page) table(w io.Writer, changes []section) error {
	if p.sections(changes); p.FindingsOnly {
		p.rows = slices.DeleteFunc(slices.Clone(p.rows), func(row inventory.Row) bool { return !row.Status.IsFinding() })
	}
	if len(p.rows) > 0 {
		if err := p.keys(func(i int, line string) { p.details(p.rows[i], line) }); err != nil {
			return err
		}
	}
	if err := p.probes(p.report.Probes); err != nil {
		return err
	}
	if !p.KeysOnly {
		p.agents()
		p.access()
		p.gaps()
		p.ignored()
		p.summary()
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// A column's cells are cut to its width, if that is not zero.
type column struct {
	title string
	width int
	cell  func(inventory.Row) string
}

func (p *page) declarationInColumns() bool { return p.report.Inventory != "" && p.width() >= wide }

func (p *page) readersInColumn() bool {
	return p.width() >= wide && slices.ContainsFunc(p.rows, func(row inventory.Row) bool { return p.readers(row) != "" })
}

func (p *page) columns() []column {
	const statusAndFingerprint, gap, actionWidth = 30, 2, 6
	longest := func(c column, most int) int {
		width := len(c.title)
		for _, row := range p.rows {
			width = max(width, display.Width(display.Escape(c.cell(row))))
		}
		return min(width, most)
	}
	name := column{title: "KEY", cell: func(row inventory.Row) string { return row.Name }}
	kind := column{title: "KIND", cell: func(row inventory.Row) string { return row.Kind }}
	room := p.width() - statusAndFingerprint - gap
	var declaration []column
	if p.declarationInColumns() {
		agent := column{title: "AGENT", cell: func(row inventory.Row) string { return row.Agent }}
		agent.width = longest(agent, 20)
		declaration = []column{agent, {"ACTION", 0, func(row inventory.Row) string { return row.Action }}}
		room -= agent.width + actionWidth + 2*gap
	}
	if p.readersInColumn() {
		readers := column{title: "READABLE BY", cell: p.readers}
		readers.width = longest(readers, 20)
		declaration, room = append(declaration, readers), room-readers.width-gap
	}
	kind.width = longest(kind, max(room/2, room-longest(name, room)))
	name.width = longest(name, min(room-kind.width, 48))
	return append([]column{
		{"STATUS", 0, func(row inventory.Row) string { return string(row.Status) }},
		{"FINGERPRINT", 0, func(row inventory.Row) string { return row.Fingerprint }},
		name, kind,
	}, declaration...)
}

// keys has under write what goes below each row.
func (p *page) keys(under func(i int, line string)) error {
	var titles []string
	cells := make([][]string, len(p.rows))
	for _, c := range p.columns() {
		titles = append(titles, c.title)
		for i, row := range p.rows {
			cells[i] = append(cells[i], display.Shorten(display.Escape(cmp.Or(c.cell(row), "-")), cmp.Or(c.width, wide)))
		}
	}
	lines, err := align(titles, cells)
	if err != nil {
		return err
	}
	p.WriteString(p.paint(bold, lines[0]) + "\n")
	for i, row := range p.rows {
		rest := strings.TrimPrefix(lines[i+1], string(row.Status))
		p.WriteString(p.paint(styleOf(row.Status), display.Escape(string(row.Status))) + p.paint(bold, rest) + "\n")
		under(i, rest)
	}
	p.WriteString("\n")
	return nil
}

func styleOf(status inventory.Status) string {
	switch {
	case status == inventory.Pending || status == inventory.Unseen || status == inventory.Ignored:
		return yellow
	case status.IsFinding():
		return red
	}
	return green
}

// details writes what goes under a row, whose cells were written as line.
func (p *page) details(row inventory.Row, line string) {
	fits := func(cell string) bool { return strings.Contains(line, display.Escape(cell)) }
	claims := fleet.ClaimsOf(fleet.Holding{Row: &row}, p.today)
	facts := []string{"", "", lifeOf(row, p.report.Started)}
	if len(claims) == 1 {
		facts[0] = p.declaration(claims[0])
	} else {
		for _, c := range claims {
			p.paragraph(indent, plain, describeClaim(c, p.today)+"; "+string(c.Status))
		}
	}
	if readers := p.readers(row); readers != "" && (!p.readersInColumn() || !fits(readers)) {
		facts[1] = "readable by " + readers
	}
	if facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }); len(facts) > 0 {
		p.paragraph(indent, plain, strings.Join(facts, "; "))
	}
	p.rights(row.Rights)
	if online := row.Online; online != nil && online.Issuer != "" {
		p.paragraph(indent, plain, describeOnline(online))
	}
	if !fits(row.Kind) {
		p.paragraph(indent, plain, "kind "+row.Kind)
	}
	if !fits(row.Name) && !slices.ContainsFunc(row.Sightings, func(s inventory.Sighting) bool { return strings.Contains(s.Field, row.Name) }) {
		p.paragraph(indent, plain, "name "+row.Name)
	}
	// The places that are wrong are the ones to see.
	sightings := slices.Concat(filter(row.Sightings, true), filter(row.Sightings, false))
	shown := sightings[:p.listed(len(sightings), listedPlaces)]
	hidden := row.Count - len(shown)
	for _, s := range shown {
		if s.Misplaced {
			p.paragraph("  ! ", yellow, place(s.Sighting, row.Name, fits(row.Name)))
		} else {
			p.paragraph(indent, plain, place(s.Sighting, row.Name, fits(row.Name)))
		}
	}
	if hidden > 0 {
		p.paragraph(indent, faint, fmt.Sprintf("and %s%s", display.Count(hidden, "more place"), allHint(len(shown) < len(sightings))))
	}
	if !row.Since.IsZero() && row.Status != inventory.Reappeared {
		p.paragraph(indent, faint, "Since "+row.Since.UTC().Format(display.DateAndTime)+".")
	}
	for _, note := range row.Notes {
		p.paragraph(indent, faint, note)
	}
	for _, source := range row.RevivedBy {
		p.paragraph(indent, faint, "It can come back from "+source+".")
	}
	p.settle(func(s Settler) string { return s.ForKey(row) })
}

func allHint(helps bool) string {
	if helps {
		return " (--all lists them)"
	}
	return ""
}

func filter(sightings []inventory.Sighting, misplaced bool) []inventory.Sighting {
	return slices.DeleteFunc(slices.Clone(sightings), func(s inventory.Sighting) bool { return s.Misplaced != misplaced })
}

// declaration words a key's only claim, less what the columns show.
func (p *page) declaration(c *fleet.Claim) string {
	whose := cmp.Or(c.Agent, "the host")
	what := whose + ": " + actionOf(c.Action)
	switch {
	case c.Action == "" && c.Agent == "":
		return ""
	case p.declarationInColumns():
		what = after("reason: ", c.Reason)
	case c.Reason != "":
		what += " (" + c.Reason + ")"
	}
	return joined("; ", what, reviewOf(c, p.today))
}
