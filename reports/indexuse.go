package reports

import (
	"fmt"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/scan"
)

var indexStates = map[string]string{
	"new":      "made by this sweep, so no earlier read was relied on",
	"outdated": "made anew for another build or other rules, so no earlier read was relied on",
	"damaged":  "damaged and made anew, so no earlier read was relied on",
}

// describeIndex says how much of what a sweep covers it has read itself.
func describeIndex(c scan.Coverage, swept time.Time) string {
	use := c.Index
	text := indexStates[use.State]
	if text == "" {
		text = fmt.Sprintf("%s (%s) read now, and %s (%s) unchanged; the oldest read was %s before",
			display.Count(c.Files-use.UnchangedFiles, "file"), display.Size(c.Bytes-use.UnchangedBytes),
			display.Count(use.UnchangedFiles, "file"), display.Size(use.UnchangedBytes), age(swept.Sub(use.OldestRead)))
	}
	if use.NotSaved != "" {
		text += "; it was not saved: " + use.NotSaved
	}
	return text
}

func age(d time.Duration) string {
	if d < 2*time.Hour {
		return display.Count(int(d.Minutes()), "minute")
	}
	return display.Count(int(d.Hours()), "hour")
}
