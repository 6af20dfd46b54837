package reports

import (
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A chart has a bar of the machines and one of all keys.
type chart struct {
	Sentence       string
	Machines, Keys bar
}

type bar struct {
	Name     string
	Total    int
	Segments []segment
}

type segment struct {
	badge
	Count int
	// X, Middle and Width are percentages.
	X, Middle, Width string
	// Roomy says that its count fits in it.
	Roomy bool
}

func newBar(name string, kinds []badge, counts []int) bar {
	b, done := bar{Name: name}, 0
	for _, n := range counts {
		b.Total += n
	}
	// One key among thousands must still be seen.
	const least = 0.8
	used := float64(len(slices.DeleteFunc(slices.Clone(counts), func(n int) bool { return n == 0 })))
	percent := func(p float64) string { return fmt.Sprintf("%.2f%%", p) }
	for i, n := range counts {
		if n > 0 {
			unit := (100 - least*used) / float64(b.Total)
			x, width := float64(done)*unit+least*float64(len(b.Segments)), float64(n)*unit+least
			b.Segments = append(b.Segments, segment{kinds[i], n, percent(x), percent(x + width/2), percent(width), width > 2*float64(2+len(fmt.Sprint(n)))})
			done += n
		}
	}
	return b
}

// doneFirst fills a bar from the left as work is done.
func doneFirst(name string, p progress) bar {
	kinds, counts := slices.Clone(looks[:]), p.counts[:]
	slices.Reverse(kinds)
	slices.Reverse(counts)
	return newBar(name, kinds, counts)
}

func chartOf(f *fleet.Fleet) chart {
	all, verdicts := progressOf(f), countVerdicts(f)
	return chart{Sentence: all.sentence(), Keys: doneFirst("All keys", all), Machines: newBar("Machines",
		[]badge{{"revoked", "✓", "clean"}, {"unknown", "~", "incomplete"}, {"wrong", "!", "with findings"}},
		[]int{verdicts[inventory.Clean], verdicts[inventory.Incomplete], verdicts[inventory.Findings]})}
}
