package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const listedGaps = 10

func (p *page) gaps() {
	gaps := p.report.Gaps
	if len(gaps) == 0 {
		return
	}
	p.paragraph("", bold, map[bool]string{true: "GAPS (places that could not be read; a key may be in any of them)", false: "GAPS"}[len(p.report.KeyGaps()) > 0])
	p.someLines(len(gaps), listedGaps, "more gap", func(i int) { p.paragraph(indent, yellow, describeGap(gaps[i])) })
	if advice := gapAdvice(gaps); advice != "" {
		p.paragraph(indent, faint, advice)
	}
	p.WriteString("\n")
}

func describeIgnored(item inventory.IgnoreItem) string {
	effect := display.Count(len(item.Keys), "key") + ", " + display.Count(len(item.Gaps), "gap")
	if item.Expired {
		effect = "expired on " + item.Expires + ", so it no longer applies"
	} else if item.Expires != "" {
		effect += ", until " + item.Expires
	}
	return fmt.Sprintf("%s (%s): %s", joined(" ", map[bool]string{true: "the gaps of"}[item.Only != ""], item.Fingerprint, item.Path, item.Unit), item.Reason, effect)
}

func (p *page) ignored() {
	if len(p.report.Ignored) == 0 || p.FindingsOnly {
		return
	}
	p.paragraph("", bold, "IGNORED")
	for _, item := range p.report.Ignored {
		p.paragraph(indent, plain, describeIgnored(item))
		for _, key := range item.Keys[:p.listed(len(item.Keys), listedPlaces)] {
			for _, s := range key.Sightings[:p.listed(len(key.Sightings), 1)] {
				p.paragraph(indent+indent, faint, key.Fingerprint+"  "+place(s, "", true))
			}
		}
		for _, agent := range item.Agents {
			p.paragraph(indent+indent, faint, "agent "+describeAgent(agent))
		}
		for _, gap := range item.Gaps[:p.listed(len(item.Gaps), listedPlaces)] {
			p.paragraph(indent+indent, faint, describeGap(gap))
		}
	}
	p.WriteString("\n")
}

var verdictStyles = map[inventory.Verdict]string{inventory.Clean: green, inventory.Incomplete: yellow, inventory.Findings: red}

func (p *page) labelled(label, style, text string) {
	if text != "" {
		p.paragraph(fmt.Sprintf("%-13s", label), style, text)
	}
}

func describeRead(r *inventory.Report) string {
	c := r.Coverage
	processes := display.Count(c.Processes, "process")
	if c.MemoryBytes > 0 {
		processes += fmt.Sprintf(" (%s of memory)", display.Size(c.MemoryBytes))
	}
	return fmt.Sprintf("%s (%s) and %s in %.1f s", display.Count(c.Files, "file"), display.Size(c.Bytes), processes, r.Seconds)
}

func (p *page) summary() {
	r, c := p.report, p.report.Coverage
	item := p.labelled
	item("Verdict", verdictStyles[r.Verdict], fmt.Sprintf("%s on %s: %s", r.Verdict, cmp.Or(r.Host, c.Root, "this machine"), p.tally()))
	if p.Command == "" {
		item("Swept", plain, when(r.Started))
	}
	item("Inventory", plain, cmp.Or(r.Inventory, "none, so every key is unexpected"))
	item("Agent", plain, r.Agent)
	item("Read", plain, describeRead(r))
	if c.Index != nil {
		item("Index", plain, describeIndex(c, r.Started))
	}
	item("Root", plain, c.Root)
	item("Folders", plain, p.some(c.Folders, 2*listedGaps))
	var skipped []string
	for _, skip := range c.Skipped {
		detail := fmt.Sprint(skip.Count)
		if p.All && len(skip.Paths) > 0 {
			detail += ", such as " + strings.Join(skip.Paths, ", ")
		}
		skipped = append(skipped, fmt.Sprintf("%s (%s)", skip.What, detail))
	}
	item("Skipped", plain, strings.Join(skipped, "; "))
	for _, skip := range r.Skip {
		item("Not read", map[bool]string{true: yellow, false: plain}[len(skip.ReadableBy) > 0], describeSkipped(skip))
	}
	item("Not covered", plain, strings.Join(c.NotCovered, "; "))
	for _, note := range r.Notes {
		item("Note", yellow, note)
	}
	advice, command := p.next()
	if p.Command == "" { // a saved report does not say how it was made
		advice = strings.TrimSuffix(strings.TrimSuffix(advice, " Then:"), ":")
	}
	item("Next", plain, advice)
	// Wrapping would keep the command from being pasted.
	if command != "" && p.Command != "" {
		p.WriteString(strings.Repeat(" ", 13) + p.paint(bold, display.Escape(command)) + "\n")
	}
}

func (p *page) some(names []string, limit int) string {
	shown := p.listed(len(names), limit)
	if shown < len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], " "), len(names)-shown)
	}
	return strings.Join(names, " ")
}

// tally counts the rows by status. They come sorted by it.
func (p *page) tally() string {
	var parts []string
	for rows := p.report.Keys; len(rows) > 0; {
		n := slices.IndexFunc(rows, func(row inventory.Row) bool { return row.Status != rows[0].Status })
		if n < 0 {
			n = len(rows)
		}
		parts, rows = append(parts, fmt.Sprintf("%d %s", n, rows[0].Status)), rows[n:]
	}
	if len(parts) == 0 {
		parts = []string{"no keys"}
	}
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, display.Count(n, noun)+rest)
		}
	}
	add(len(p.report.UndeclaredAgents()), "undeclared agent", "")
	add(p.openAccess(), "way", " of access without a key")
	add(p.unprovedRights(), "key", " with rights not proved")
	add(len(p.report.Gaps), "gap", "")
	return strings.Join(append(parts, countResults(p.report.Probes)...), ", ")
}

func (p *page) openAccess() int {
	return len(slices.DeleteFunc(slices.Clone(p.report.Access), func(a inventory.Access) bool { return a.Accepted }))
}

func (p *page) unprovedRights() (n int) {
	for _, row := range p.report.Keys {
		if row.Rights != nil && row.Rights.Verdict == inventory.RightsNotProved {
			n++
		}
	}
	return n
}

var remedies = map[inventory.Status]string{
	inventory.Reappeared: "find what brought each reappeared key back, and remove it again",
	inventory.Mismatched: "compare each mismatched key with its inventory entry",
	inventory.Unexpected: "declare each unexpected key (keep, move or delete)",
	inventory.Pending:    `remove the pending keys, with "keysweep revoke" or by hand`,
	inventory.Misplaced:  `remove the copies marked "!", or allow them in the inventory`,
	inventory.Excessive:  "reduce each excessive key's rights to what is declared",
	inventory.Expired:    "review each expired key",
	inventory.Missing:    "restore each missing key or remove its entry",
}

func remedyFor(row *inventory.Row, status inventory.Status) string {
	if (status == inventory.Pending || status == inventory.Reappeared) && row.OnlyPacked() {
		return `remove the packed copies or revoke their keys, as "keysweep plan" describes`
	}
	return remedies[status]
}

func (p *page) next() (advice, command string) {
	r := p.report
	gapWith := func(code string) bool {
		return slices.ContainsFunc(r.Gaps, func(gap scan.Gap) bool { return gap.Code == code })
	}
	switch {
	case !p.Privileged && gapWith(gapcode.PermissionDenied):
		return "Close the gaps by sweeping as root:", "sudo " + p.Command
	case gapWith(gapcode.Timeout):
		return `Give the sweep more time, or list a large volume under "skip" in the inventory:`, p.Command + " --timeout 1h"
	case r.Verdict == inventory.Clean && !r.Coverage.Whole:
		return "Nothing to do in these paths. To sweep the whole machine, run this without paths.", ""
	case r.Verdict == inventory.Clean:
		return `Nothing to do. Run "keysweep schedule" to have this machine verified regularly.`, ""
	case r.Verdict == inventory.Incomplete && p.unprovedRights() > 0:
		return "Fix the cause shown for each key whose rights are not proved. Then:", p.Command
	case r.Verdict == inventory.Incomplete && len(r.Gaps) == 0:
		return "Follow the advice shown for each unproved probe. Then:", p.Command
	case r.Verdict == inventory.Incomplete:
		return `Make each gap readable, or accept it under "ignore" in an inventory, with "only: gaps". Then:`, p.Command
	case r.Inventory == "" && r.Coverage.Whole && p.TriageCommand != "":
		return "Answer the questions that write an inventory:", p.TriageCommand
	case r.Inventory == "" && r.Coverage.Whole && p.InitCommand != "":
		return "Draft an inventory, then edit it to say which keys stay:", p.InitCommand + " -o inventory.yaml"
	case r.Inventory == "":
		return `Say in an inventory which keys are to stay ("keysweep help inventory" shows how). Then:`, p.Command + " -i inventory.yaml"
	}
	var steps []string
	for _, row := range r.Keys {
		statuses := []inventory.Status{row.Status}
		if row.Rights != nil && row.Rights.Verdict == inventory.RightsExcessive { // a worse status can hide that
			statuses = append(statuses, inventory.Excessive)
		}
		for _, status := range statuses {
			if remedy := remedyFor(&row, status); remedy != "" && !slices.Contains(steps, remedy) {
				steps = append(steps, remedy)
			}
		}
	}
	if len(r.UndeclaredAgents()) > 0 {
		steps = append(steps, `declare each undeclared agent, with its "user", or remove it`)
	}
	if p.openAccess() > 0 {
		steps = append(steps, `remove each access without a key, or list it under its agent's "accept" with a reason`)
	}
	if slices.ContainsFunc(r.Probes, func(probe inventory.Probe) bool { return probe.Result == inventory.Fail }) {
		steps = append(steps, "fix the cause of each failed probe")
	}
	advice = strings.Join(steps, "; ")
	return "To do: " + advice + ". Then:", p.Command
}
