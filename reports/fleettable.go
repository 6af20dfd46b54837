package reports

import (
	"cmp"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

const (
	listedMachines = 50
	listedKeys     = 500
	listedItems    = 30
)

// fleetTable writes the machines, and then one row for each key across them.
func (p *page) fleetTable(w io.Writer, f *fleet.Fleet) error {
	p.sections(changeSections(f))
	if err := p.fleetKeys(f); err != nil {
		return err
	}
	p.sections(reviewSections(f))
	p.sections(borrowedSections(f))
	p.sections(agentSections(f))
	p.sections(gatewaySections(f))
	p.sections(coverageSections(f))
	if err := p.machines(f.Hosts); err != nil {
		return err
	}
	p.labelled("Verdict", verdictStyles[f.Verdict], string(f.Verdict)+": "+headline(f))
	p.labelled("When", plain, dateOf(f))
	p.labelled("Note", yellow, caveatOf(f))
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) machines(hosts []*fleet.Host) error {
	shown, rest := first(hosts, p.listed(len(hosts), listedMachines))
	var cells [][]string
	for _, h := range shown {
		cells = append(cells, []string{string(h.Verdict), display.Shorten(display.Escape(h.Name), max(p.width()-32, 20)), string(h.State)})
	}
	lines, err := align([]string{"VERDICT", "MACHINE", "REPORT"}, cells)
	if err != nil {
		return err
	}
	p.WriteString(p.paint(bold, lines[0]) + "\n")
	for i, h := range shown {
		p.WriteString(p.paint(verdictStyles[h.Verdict], lines[i+1]) + "\n")
		p.paragraph(indent, faint, joined("; ", leftOn(h), after("swept ", sweptAt(h))))
	}
	p.more(rest, "more machine")
	p.WriteString("\n")
	return nil
}

func (p *page) more(rest int, noun string) {
	if rest > 0 {
		p.paragraph(indent, faint, "and "+display.Count(rest, noun)+allHint(true))
	}
}

func (p *page) fleetKeys(f *fleet.Fleet) error {
	keys, rest := someKeys(f.Keys, p.listed(len(f.Keys), listedKeys))
	if len(keys) == 0 {
		return nil
	}
	p.report = &inventory.Report{}
	for _, key := range keys {
		row := *key.Row
		row.Agent, row.Sightings = someOf(key.Agents(), listedPlaces), nil
		p.rows, p.report.Inventory = append(p.rows, row), cmp.Or(p.report.Inventory, key.Holdings[0].Host.Report.Inventory)
	}
	err := p.keys(func(i int, _ string) {
		key := keys[i]
		if len(f.KeyIDs) > 1 && key.KeyID != "" {
			p.paragraph(indent, faint, "under fingerprint key "+key.KeyID)
		}
		entries := key.ByEntry()
		p.someLines(len(entries), listedPlaces, "more declaration", func(i int) {
			entry, lead := entries[i], indent
			if len(entries) > 1 {
				p.paragraph(indent, plain, describeClaim(entry.Claims[0], p.today))
				lead += indent
			} else if declaration := p.declaration(entry.Claims[0]); declaration != "" {
				p.paragraph(indent, plain, declaration)
			}
			for _, part := range spreadOf(entry, p.listed(len(entry.Holdings), listedPlaces)) {
				p.paragraph(lead, plain, part)
			}
		})
		if revocation := revocationAcross(key); revocation != "" {
			p.paragraph(indent, plain, revocation)
		}
		// The places are the value's, and must not seem to be those of its last entry.
		places, lead := sharedPlaces(key), map[bool]string{true: indent, false: indent + indent}[len(entries) > 1]
		p.someLines(len(places), listedPlaces, "more place", func(i int) { p.paragraph(lead, faint, places[i].line(p.listed(len(places[i].Hosts), 3))) })
	})
	if len(rest) > 0 {
		p.more(len(rest), "more key")
		p.WriteString("\n")
	}
	return err
}

// sharedPlaces names a place's machines only where the key is on several.
func sharedPlaces(key *fleet.Key) []*item {
	var places section
	for _, h := range key.Holdings {
		host := h.Host
		if len(key.Holdings) == 1 {
			host = nil
		}
		for _, text := range placesOf(h.Row, len(h.Sightings)) {
			places.add(text, host)
		}
	}
	return places.Items
}

func (p *page) sections(sections []section) {
	for _, s := range sections {
		p.paragraph("", bold, strings.ToUpper(s.Title))
		p.someLines(len(s.Items), listedItems, "more line", func(i int) {
			p.paragraph(indent, plain, s.Items[i].line(p.listed(len(s.Items[i].Hosts), listedPlaces)))
		})
		p.WriteString("\n")
	}
}
