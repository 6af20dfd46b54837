package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file words what was not read, alike for every format. Nothing in it is escaped yet.

func describeGap(gap scan.Gap) string {
	where := gap.Path
	if gap.PID != 0 {
		where = strings.TrimSpace(fmt.Sprintf("pid %d %s", gap.PID, cmp.Or(gap.Path, gap.Unit)))
	}
	if gap.Of == scan.GapOfAgents {
		gap.Reason += " (this affects the search for agents and their access, not for keys)"
	}
	if where == "" {
		return gap.Reason
	}
	return where + ": " + gap.Reason
}

// gapAdvice is empty if no gap has a place by which it could be accepted.
func gapAdvice(gaps []scan.Gap) string {
	if slices.ContainsFunc(gaps, func(gap scan.Gap) bool { return gap.Path != "" || gap.Unit != "" }) {
		return gapcode.HowToAccept
	}
	return ""
}

func describeSkipped(skip inventory.SkippedPath) string {
	readers := "no agent can read it"
	if len(skip.ReadableBy) > 0 {
		readers = "readable by " + strings.Join(skip.ReadableBy, ", ") + ", so a key there would be usable and missed"
	}
	return fmt.Sprintf("%s is skipped by the inventory (%s); %s", skip.Path, skip.Reason, readers)
}

func leftOutOf(r *inventory.Report) (lines []string) {
	for _, skip := range r.Skip {
		lines = append(lines, describeSkipped(skip))
	}
	if lines = append(lines, r.Coverage.NotCovered...); r.Agent != "" {
		lines = append(lines, "everything except the keys of agent "+r.Agent)
	}
	for _, skip := range r.Coverage.Skipped {
		lines = append(lines, skip.What)
	}
	return lines
}
