package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// ProbeTable writes the outcomes of probes for a terminal, and counts them.
func ProbeTable(w io.Writer, probes []inventory.Probe, options TableOptions) error {
	p := &page{TableOptions: options}
	if err := p.probes(probes); err != nil {
		return err
	}
	p.paragraph("", bold, strings.Join(countResults(probes), ", "))
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) probes(probes []inventory.Probe) error {
	if p.FindingsOnly {
		probes = slices.DeleteFunc(slices.Clone(probes), func(probe inventory.Probe) bool {
			return probe.Result == inventory.Pass || probe.Result == inventory.Skipped
		})
	}
	if len(probes) == 0 {
		return nil
	}
	var cells [][]string
	for _, probe := range probes {
		name, latency := probe.Name, fmt.Sprintf("%d ms", probe.LatencyMS)
		if probe.Anonymous {
			name += " (no identity)"
		}
		if probe.Result == inventory.Skipped || probe.Result == inventory.Unproved {
			latency = "-"
		}
		cells = append(cells, []string{display.Escape(probe.Agent), display.Escape(name), display.Escape(string(probe.Result)), latency, "-"})
	}
	lines, err := align([]string{"AGENT", "PROBE", "RESULT", "LATENCY", "CAUSE"}, cells)
	if err != nil {
		return err
	}
	p.WriteString(p.paint(bold, lines[0]) + "\n")
	styles := map[inventory.ProbeResult]string{inventory.Pass: green, inventory.Fail: red, inventory.Unproved: yellow, inventory.Skipped: faint}
	for i, probe := range probes {
		lead, cause := strings.TrimSuffix(lines[i+1], "-"), display.Escape(probe.Cause)
		if display.Width(lead+cause) <= p.width() {
			p.WriteString(p.paint(styles[probe.Result], lead) + cause + "\n")
			continue
		}
		p.WriteString(p.paint(styles[probe.Result], strings.TrimRight(lead, " ")) + "\n")
		p.paragraph(indent, plain, probe.Cause)
	}
	p.WriteString("\n")
	return nil
}

func countResults(probes []inventory.Probe) (counts []string) {
	count := map[inventory.ProbeResult]int{}
	for _, probe := range probes {
		count[probe.Result]++
	}
	for _, result := range []inventory.ProbeResult{inventory.Fail, inventory.Unproved, inventory.Pass, inventory.Skipped} {
		word := map[inventory.ProbeResult]string{inventory.Fail: "failed", inventory.Pass: "passed", inventory.Unproved: "unproved", inventory.Skipped: "skipped"}[result]
		if count[result] > 0 && len(counts) == 0 {
			counts = append(counts, display.Count(count[result], "probe")+" "+word)
		} else if count[result] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count[result], word))
		}
	}
	return counts
}
