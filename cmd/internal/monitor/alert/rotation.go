package alert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file follows a key through the renaming and compressing of its file, which is neither news nor its end.

// rotated is the part of a path that logrotate, a compressor, journald or "git gc" changes.
var rotated = regexp.MustCompile(`(?:/objects/(?:pack|[0-9a-f]{2})/[^/]+|(?:@[^/]*)?\.journal~?|(?:[.-]\d+)*(?:\.log)?(?:[.-]\d+)*(?:\.(?:gz|zst|xz|bz2|lz4))?)$`)

// lineageOf is equal for the names that one file has over time, such as app.log and app.log.2.gz.
func lineageOf(place string) string {
	if !strings.HasPrefix(place, "/") {
		return place
	}
	return place[:rotated.FindStringIndex(place)[0]]
}

func lineagesOf(findings ...Finding) map[string]bool {
	lineages := map[string]bool{}
	for _, f := range findings {
		for _, place := range f.Places {
			lineages[lineageOf(place)] = true
		}
	}
	return lineages
}

// withoutHalfWritten leaves out the file that a reported log is being compressed into. It is damaged until that ends.
func withoutHalfWritten(gaps []scan.Gap, keys []Finding) []scan.Gap {
	if !slices.ContainsFunc(gaps, isDamaged) {
		return gaps
	}
	reported := lineagesOf(keys...)
	return slices.DeleteFunc(slices.Clone(gaps), func(gap scan.Gap) bool { return isDamaged(gap) && reported[lineageOf(gap.Path)] })
}

func isDamaged(gap scan.Gap) bool { return gap.Code == gapcode.Damaged }

// LosesSightOfKey reports whether a report would end a finding because its key is in none of its files any more.
// A sweep can miss a file that is moved to a folder which it has already read, so that takes a second one.
func (t *Tracker) LosesSightOfKey(report *inventory.Report) bool {
	here := map[string]bool{}
	for _, row := range report.Keys {
		here[row.Fingerprint] = here[row.Fingerprint] || len(row.Sightings) > 0
	}
	ended := Tracker{Open: t.Copy().Update(Run{Started: report.Started, Report: report}, "").Resolved}
	ended.Open = slices.DeleteFunc(ended.Open, func(f Finding) bool { return here[f.Fingerprint] })
	return len(ended.Files()) > 0
}
