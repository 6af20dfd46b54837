// Package reports renders a key table for people and for programs. Write renders one machine's
// report, and Load merges saved ones. Text from the audited machine stays text in every format.
package reports

import (
	"io"

	"github.com/keysweep/keysweep/inventory"
)

// Formats lists what Write takes.
func Formats() []string { return []string{"table", "json", "markdown", "csv", "sarif", "html"} }

// Write renders a report in one of the Formats.
func Write(w io.Writer, report *inventory.Report, format string, options TableOptions) error {
	return fleetOf(report).Write(w, format, options)
}
