package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

// This file words the log for a person. The caller escapes each line.

const indent = "    "

// EntryLines has a line for each entry, with who and why under it.
func EntryLines(entries []*Entry) []string {
	const columns = "%-17s  %-19s  %-8s  %s"
	lines := []string{fmt.Sprintf(columns, "TIME", "RUN", "COMMAND", "STATE")}
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf(columns, e.Time.UTC().Format(display.DateAndTime), cmp.Or(e.Run, "-"), e.Command, e.State))
		lines = appendIndented(lines, append([]string{people(e.Requester, e.Approvers, e.Operator, e.Plan)}, e.Why...)...)
	}
	return lines
}

// RecordLines has a line for each record, with its details under it.
func RecordLines(records []Record) (lines []string) {
	for _, r := range records {
		start := fmt.Sprintf("%s  %-8s  ", r.Time.UTC().Format("2006-01-02 15:04:05Z"), r.Command)
		switch {
		case r.Type == Decision:
			lines = append(lines, start+"decision: "+r.Result)
			lines = appendIndented(lines, people(r.Requester, r.Approvers, r.Operator, r.Plan), fmt.Sprintf("inventory %s, SHA-256 %.16s", r.Inventory, r.InventoryDigest), r.Text)
			for _, reason := range r.Reasons {
				lines = appendIndented(lines, reason.Text)
			}
		case r.Step > 0:
			lines = appendIndented(append(lines, fmt.Sprintf("%sstep %d: %s: %s", start, r.Step, r.Result, r.Text)), r.Detail)
		default:
			lines = appendIndented(append(lines, start+"end: "+r.Result), r.Text)
		}
	}
	return lines
}

func people(requester string, approvers []string, operator, plan string) string {
	var parts []string
	for _, part := range [][2]string{{"requested by", requester}, {"approved by", strings.Join(approvers, ", ")}, {"run as", operator}, {"plan", plan[:min(len(plan), 16)]}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, "; ")
}

func appendIndented(lines []string, texts ...string) []string {
	for line := range strings.SplitSeq(strings.Join(texts, "\n"), "\n") {
		if line != "" {
			lines = append(lines, indent+line)
		}
	}
	return lines
}
