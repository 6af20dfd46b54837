package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// This file words machines alike for every format. Nothing in it is escaped yet.

// isMany reports whether it must be said which machine a thing is on.
func isMany(f *fleet.Fleet) bool {
	return len(f.Hosts) != 1 || len(f.Damaged) > 0 || f.Hosts[0].Report == nil
}

func subjectOf(f *fleet.Fleet) string {
	if isMany(f) {
		return "a fleet of " + display.Count(len(f.Hosts), "machine")
	}
	return f.Hosts[0].Name
}

func countVerdicts(f *fleet.Fleet) map[inventory.Verdict]int {
	counts := map[inventory.Verdict]int{}
	for _, h := range f.Hosts {
		counts[h.Verdict]++
	}
	return counts
}

// headline says in a sentence or two what the verdict rests on.
func headline(f *fleet.Fleet) string { return joined(" ", machinesHeadline(f), gatewayHeadline(f)) }

func machinesHeadline(f *fleet.Fleet) string {
	if !isMany(f) {
		h := f.Hosts[0]
		inOrder := "no key was found"
		if len(h.Report.Keys) > 0 {
			inOrder = "everything found matches the inventory"
		}
		return sentence(cmp.Or(leftOn(h), inOrder) + after("; swept ", scopeOf(h.Report)))
	}
	counts, states, partial := countVerdicts(f), map[fleet.State]int{}, 0
	for _, h := range f.Hosts {
		if states[h.State]++; h.Verdict == inventory.Clean && isPartial(h.Report) {
			partial++
		}
	}
	part := func(n int, format string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(format, n)
	}
	clean := fmt.Sprintf("%d of %s clean", counts[inventory.Clean], display.Count(len(f.Hosts), "machine")) + part(partial, " (%d swept only in part)")
	unheard := joined(", ", part(states[fleet.Missing], "%d missing"), part(states[fleet.Stale], "%d stale"), part(len(f.Damaged), "%d damaged"))
	return joined(", ", clean, part(counts[inventory.Findings], "%d with findings"), part(counts[inventory.Incomplete], "%d incomplete")) + after(". Reports: ", unheard) + "."
}

func describeLeft(left fleet.Remaining) []string {
	return []string{
		counted(left.Keys, "key", " to deal with"), counted(left.Agents, "undeclared agent", ""), counted(left.Access, "way", " of access without a key"),
		counted(left.FailedProbes, "failed probe", ""), counted(left.Unproved, "check", " not proved"), counted(left.Gaps, "gap", ""),
	}
}

// leftOn is empty for a machine that is in order.
func leftOn(h *fleet.Host) string {
	return joined("; ", joined(", ", describeLeft(h.Left)...), strings.Join(h.Problems, "; "))
}

func isPartial(r *inventory.Report) bool { return !r.Coverage.Whole || r.Agent != "" || readNothing(r) }

// readNothing is true of a root that was not mounted.
func readNothing(r *inventory.Report) bool { return r.Coverage.Root != "" && r.Coverage.Files == 0 }

// scopeOf is empty for a sweep of all that verify reads.
func scopeOf(r *inventory.Report) string {
	var extent, declaration string
	switch {
	case readNothing(r):
		extent = "without reading a file"
	case !r.Coverage.Whole:
		extent = "only in the given paths"
	case !r.Coverage.Memory:
		extent = "without process memory"
	}
	if r.Inventory == "" {
		declaration = "with no inventory"
	}
	return joined(", ", extent, after("only for agent ", r.Agent), declaration)
}

// sweptAt is empty for a machine with no report.
func sweptAt(h *fleet.Host) string {
	if h.Report == nil {
		return ""
	}
	return joined(", ", when(h.Report.Started), scopeOf(h.Report))
}

// dateOf says when what a document shows was so.
func dateOf(f *fleet.Fleet) string {
	reports := f.Reports()
	if len(reports) == 0 {
		return "Merged " + when(f.Made) + "."
	}
	byAge := func(a, b *fleet.Host) int { return a.Report.Started.Compare(b.Report.Started) }
	from, to := when(slices.MinFunc(reports, byAge).Report.Started), when(slices.MaxFunc(reports, byAge).Report.Started)
	if from != to {
		from += " to " + to
	}
	if f.MaxAge != 0 {
		return fmt.Sprintf("Swept %s. Reports older than %s at %s are stale.", from, display.Span(f.MaxAge), when(f.Made))
	}
	return "Swept " + from + "."
}
